"""The interface that models and thesauri share."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Literal, NamedTuple, Protocol

from numpy.typing import NDArray

from hanvec.core.arrays import Float64Array
from hanvec.core.errors import SettingError
from hanvec.core.types import VectorKind
from hanvec.vectors.lexicon import Lexicon


class Neighbour(NamedTuple):
    """One result of a similarity query."""

    word: str
    score: float


class NeighbourTable(NamedTuple):
    """The neighbour lists of a source's frequent entries. Each field has one item per entry."""

    words: list[str]
    """Most frequent first. A word with several word classes has one entry for each."""
    counts: NDArray[Any]
    classes: list[str]
    """Empty if the source has no word classes."""
    neighbours: list[list[str]]
    """In descending order of score."""
    scores: list[list[float]]


class SimilaritySource(Protocol):
    """A source of word similarities. `Model` and `Thesaurus` implement it."""

    kind: ClassVar[str]
    lexicon: Lexicon
    settings: dict[str, Any]
    counts: NDArray[Any]
    """The corpus frequency of each entry, in descending order."""

    @property
    def entry_min_count(self) -> int | None:
        """The `min_count` of the stored neighbour lists, or None if none are stored."""

    def __len__(self) -> int: ...

    def __contains__(self, word: object) -> bool: ...

    def resolve_kind(
        self, query: str, kind: VectorKind | None = None
    ) -> VectorKind | Literal["composed"]:
        """Return whether `query` is a word, a character, a component or an unseen word."""

    def most_similar(
        self,
        query: str,
        /,
        *,
        topn: int = 10,
        kind: VectorKind = "word",
        query_kind: VectorKind | None = None,
    ) -> list[Neighbour]:
        """Return the `topn` entries of `kind` with the highest similarity to `query`."""

    def most_similar_each(
        self,
        queries: Iterable[str],
        /,
        topn: int = 10,
        *,
        kind: VectorKind = "word",
        query_kind: VectorKind | None = None,
    ) -> list[list[Neighbour]]:
        """Return the result of `most_similar` for each of `queries`."""

    def similarity(self, first: str, second: str) -> float:
        """Return the score of one pair; raise UnknownWordError if it has none."""

    def similarities(self, pairs: Iterable[tuple[str, str]]) -> list[float | None]:
        """Return the score of each pair, or None for a pair that has none."""

    def has_entry(self, name: str, kind: VectorKind) -> bool:
        """Return whether `name` is a stored entry of `kind`."""

    def compute_similarity_matrix(
        self, names: Sequence[str], kinds: Sequence[VectorKind | None]
    ) -> Float64Array:
        """Return the square matrix of scores of `names`, each looked up as its item of `kinds`."""

    def build_neighbour_table(self, min_count: int, topn: int) -> NeighbourTable:
        """Return up to `topn` neighbours of each entry whose count is at least `min_count`."""

    def warm_up(self) -> None:
        """Build the indexes and compile the kernels that the first query would wait for."""


def require_source_type[Source: SimilaritySource](
    source: SimilaritySource, source_type: type[Source], operation: str
) -> Source:
    """Return `source` as a `source_type`, for an operation that only that type supports.

    Args:
        source: A model or a thesaurus.
        source_type: The class that `operation` requires.
        operation: The subject of the error message, such as "--explain".

    Raises:
        SettingError: If `source` has another type.
    """
    if not isinstance(source, source_type):
        raise SettingError(
            f"{operation} requires a {source_type.kind}, but the source is a {source.kind}"
        )
    return source
