"""The request and response models of the routes for reviewing. See `schemas`."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from hanvec.core.types import Relation
from hanvec.service.schemas import BaseRequest, NeighbourCount, Word
from hanvec.synonyms.explanation import Explanation
from hanvec.synonyms.review.queue_items import Change, QueueCounts, Section, Status
from hanvec.synonyms.review.records import Verdict

DownloadFormat = Literal["solr", "tsv"]


class VerdictRequest(BaseRequest):
    """Get the current verdict on the words a and b, or on the term a."""

    a: Word
    b: Word | None = None


class ReviewRequest(VerdictRequest):
    """A verdict on whether b is a synonym of a, or without b on the term a."""

    verdict: Verdict
    author: Annotated[str, StringConstraints(max_length=100)] = ""
    note: Annotated[str, StringConstraints(max_length=1000)] = ""
    revision: Annotated[str, StringConstraints(max_length=20)] | None = Field(
        None,
        description="The revision of the verdict that the client saw, or an empty string if it saw "
        "none. If the pair now has another verdict, nothing is saved",
    )


class _SelectionRequest(BaseRequest):
    threshold: float | None = Field(
        None, ge=-1, le=1e9, description="The minimum score of the export; by default its own"
    )


class QueueRequest(_SelectionRequest):
    """List the pairs that the export writes and then the near misses, or the discovered terms."""

    kind: Literal["pairs", "terms"] = "pairs"
    status: Status | None = None
    section: Section | None = None
    relation: Relation | None = None
    term: Word | None = Field(None, description="A part of either word")
    change: Change | None = None
    against: Word | None = Field(
        None, description="The served thesaurus that change refers to; by default the last build"
    )
    after: int = Field(-1, description="The position of the last item of the preceding page")
    n: int = Field(50, ge=0, le=1000)
    explain: bool = True


class PairsRequest(_SelectionRequest):
    """List every pair of q that has a verdict or is exported, and its top n neighbours."""

    q: Word
    n: NeighbourCount = 10


class DownloadRequest(_SelectionRequest):
    """Download the export of a thesaurus."""

    format: DownloadFormat = "solr"
    accepted_only: bool = False


@dataclass(frozen=True)
class CurrentVerdict:
    """A stored verdict. With "one-way", b is a synonym of a, but a is not one of b."""

    a: str
    b: str | None
    verdict: Verdict
    time: str
    author: str
    note: str
    revision: str


@dataclass(frozen=True)
class VerdictResponse:
    """`current` is null if the pair has never had a verdict."""

    current: CurrentVerdict | None


@dataclass(frozen=True)
class SaveResponse:
    """The outcome of a verdict, and the pair's verdict afterwards."""

    source: str | None
    a: str
    b: str | None
    verdict: Verdict
    status: Literal["saved", "unchanged", "conflict"]
    current: CurrentVerdict | None


@dataclass(frozen=True)
class OmittedTerm:
    """A term that the default export cannot write, and the analysers for which it can."""

    term: str
    analyzers: list[str]


@dataclass(frozen=True)
class QueueEntry:
    """A pair, or a term if b is null. The score and relation are computed without the verdict.

    `selected` says whether the export has it unless it is rejected, and `mutual` whether in both
    directions. `key` is the same for each order and spelling of the pair.
    """

    a: str
    b: str | None
    key: str
    position: int
    section: Section
    selected: bool
    mutual: bool
    change: Change | None
    score: float | None
    relation: Relation | None
    counts: list[int]
    omitted: list[OmittedTerm]
    current: CurrentVerdict | None
    why: Explanation | None


@dataclass(frozen=True)
class QueueResponse:
    """A page of the queue. `total` counts the filtered items, and `counts` the whole queue."""

    items: list[QueueEntry]
    total: int
    counts: QueueCounts
    threshold: float | None
    has_previous: bool


@dataclass(frozen=True)
class PairsResponse:
    """The pairs of a word. `known` says whether the thesaurus has an entry for it."""

    items: list[QueueEntry]
    known: bool
