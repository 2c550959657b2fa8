"""The request and response models of the HTTP API.

Field names are JSON keys, and class docstrings are published in /openapi.json.
"""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from hanvec.core.types import Relation, VectorKind
from hanvec.synonyms.explanation import Explanation
from hanvec.text.characters import Character
from hanvec.text.normalisation import MAX_WORD_LENGTH

_MAX_NEIGHBOUR_COUNT = 200

Word = Annotated[str, StringConstraints(min_length=1, max_length=MAX_WORD_LENGTH)]
NeighbourCount = Annotated[int, Field(ge=1, le=_MAX_NEIGHBOUR_COUNT)]
ResolvedKind = VectorKind | Literal["composed"]


class BaseRequest(BaseModel):
    """The field that every request has. Unknown fields are a validation error."""

    model_config = ConfigDict(extra="forbid")

    source: Word | None = Field(
        None,
        description="The directory name of a source; by default the first that supports the route",
    )


class _QueryRequest(BaseRequest):
    q: Word
    query_kind: VectorKind | None = Field(
        None, description="The kind to look up q as; by default it is detected"
    )


class _PairRequest(BaseRequest):
    a: Word
    b: Word


class SimilarRequest(_QueryRequest):
    """Find the n words, characters or components that are nearest to q."""

    n: NeighbourCount = 10
    kind: VectorKind = "word"


class SimilarityRequest(_PairRequest):
    """Compute the similarity of the words a and b."""


class AnalogyRequest(_PairRequest):
    """Find the n words that are nearest to b - a + c."""

    c: Word
    n: NeighbourCount = 5


class VectorRequest(_QueryRequest):
    """Get the vector of a word, character or component. An unseen word gets a composed vector."""


class CharactersRequest(BaseRequest):
    """Get the radical and components of each Chinese character in q."""

    q: Word


class ExplainRequest(_PairRequest):
    """List the contexts, characters and radicals that the thesaurus words a and b share.

    A thesaurus of the synonym method adds their relation and example sentences.
    """


class SynonymsRequest(BaseRequest):
    """List the top n thesaurus synonyms of q with explanations, and its rejected synonyms."""

    q: Word
    n: NeighbourCount = 10


class MapRequest(_QueryRequest):
    """Compute a 2D layout of q and its n neighbours, in which similar labels are close together."""

    n: int = Field(30, ge=1, le=60)
    kind: VectorKind = "word"
    width: int = Field(720, ge=200, le=2000)


@dataclass(frozen=True)
class ScoredWord:
    """A neighbour and its similarity to the query."""

    word: str
    score: float


@dataclass(frozen=True)
class RelatedWord(ScoredWord):
    """A neighbour in a thesaurus of the synonym method. `relation` is what it is to the query."""

    relation: Relation | None


@dataclass(frozen=True)
class ExplainedSynonym(ScoredWord):
    """A synonym and its score. `why` lists what it has in common with the query."""

    why: Explanation


@dataclass(frozen=True)
class SimilarResponse:
    """The neighbours in descending order of score. `taken_as` is the kind of the query."""

    query: str
    taken_as: ResolvedKind
    neighbours: list[RelatedWord] | list[ScoredWord]


@dataclass(frozen=True)
class SimilarityResponse:
    """The similarity of a pair. `composed` lists the input words that have composed vectors."""

    score: float
    composed: list[str]


@dataclass(frozen=True)
class AnalogyResponse:
    """The answers to an analogy. `composed` lists the input words that have composed vectors."""

    neighbours: list[ScoredWord]
    composed: list[str]


@dataclass(frozen=True)
class VectorResponse:
    """The vector of a query. `taken_as` is the kind of the query."""

    query: str
    taken_as: ResolvedKind
    vector: list[float]


@dataclass(frozen=True)
class CharactersResponse:
    """One item for each Chinese character of the query that is in the character table."""

    characters: list[Character]


@dataclass(frozen=True)
class SynonymsResponse:
    """The synonyms of a word. `rejected` lists the words that a review rejects as its synonyms."""

    synonyms: list[ExplainedSynonym]
    rejected: list[str]


@dataclass(frozen=True)
class SourceSummary:
    """A served source. `words` is its word count, and `has` lists the kinds of its entries."""

    name: str
    kind: str
    words: int
    has: list[VectorKind]


@dataclass(frozen=True)
class ErrorResponse:
    """The one-line message of a failed request, or of a failed item of a batch.

    `code` identifies the kind of error, such as "unknown_word" or "invalid_field".
    """

    error: str
    code: str
