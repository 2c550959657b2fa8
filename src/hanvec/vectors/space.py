"""Lookup and similarity queries in the vector space of words, characters and components."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import count
from typing import Any, Literal, NamedTuple, cast

import numpy as np

from hanvec.core.arrays import Float32Array, Float64Array, iter_slices
from hanvec.core.errors import InputError, SettingError, UnknownWordError
from hanvec.core.types import VectorKind
from hanvec.core.validation import check_choice, check_range
from hanvec.numeric.linalg import compute_row_cosines, normalise_rows
from hanvec.text.normalisation import MAX_WORD_LENGTH
from hanvec.vectors.lexicon import Lexicon
from hanvec.vectors.neighbour_search import NeighbourSearch
from hanvec.vectors.oov import OovEncoder, PriorVocabulary
from hanvec.vectors.protocols import Neighbour
from hanvec.vectors.subwords import SubwordComposer

_MAX_TOPN = 2**31 - 1
_MIN_QUERY_NORM = 1e-6

Query = str | Float32Array


class Match(NamedTuple):
    """The result of looking up a query."""

    kind: VectorKind | Literal["composed"]
    row: int | None
    """The row index in the lexicon; None if `kind` is "composed"."""
    vector: Float32Array


class _QueryVector(NamedTuple):
    """The combination of the positive and negative queries of one search."""

    unit_vector: Float32Array
    excluded_rows: set[int | None]
    """The `Match.row` of each query. These rows are omitted from the results."""


def _as_query_list(queries: Any) -> Iterable[Query]:
    """Wrap a single string or vector in a list; return any other iterable unchanged."""
    is_single_query = isinstance(queries, str) or getattr(queries, "ndim", None) == 1
    return [queries] if is_single_query else cast(Iterable[Query], queries)


def _compute_norm(vector: Float32Array) -> float:
    """Return the norm of one vector, never zero, in a fifth of the time of `compute_norms`."""
    return math.sqrt(vector @ vector) or 1e-30


class VectorSpace:
    """The query methods of `Model`.

    Args:
        lexicon: The labels of the rows of `all_vectors`.
        all_vectors: One row for each word, then each character, then each component.
        all_norms: The norm of each row of `all_vectors`.
        composer: The subword vectors for out-of-vocabulary words.
        prior_vocabulary: A pretrained prior's vectors for out-of-vocabulary words, if any.
    """

    def __init__(
        self,
        lexicon: Lexicon,
        all_vectors: Float32Array,
        all_norms: Float32Array,
        composer: SubwordComposer,
        prior_vocabulary: PriorVocabulary | None = None,
    ) -> None:
        self.lexicon = lexicon
        self.words = lexicon.names["word"]
        self.characters = lexicon.names["char"]
        self.components = lexicon.names["component"]
        self.vectors = all_vectors[lexicon.slices["word"]]
        self.norms = all_norms[lexicon.slices["word"]]
        self.vector_size: int = all_vectors.shape[1]
        self._all_vectors = all_vectors
        self._oov_encoder = OovEncoder(lexicon, self.vectors, composer, prior_vocabulary)
        self._search = NeighbourSearch(lexicon, all_vectors, all_norms)

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        """Return whether `word` is in the trained vocabulary."""
        return isinstance(word, str) and self.lexicon.find_row(word, "word") is not None

    def __getitem__(self, query: str | Iterable[str]) -> Float32Array:
        """Return a copy of the vector that `lookup` finds.

        Args:
            query: One string, or several.

        Returns:
            A vector for one string; otherwise a matrix with one row for each string.

        Raises:
            InputError: If an item of `query` is not a string.
            UnknownWordError: If a string has no vector and none can be composed.
        """
        if isinstance(query, str):
            return self.lookup(query).vector
        return self._gather_vectors(list(query))

    def _gather_vectors(self, queries: list[str], fill_value: float | None = None) -> Float32Array:
        """Return one row for each of `queries`.

        A query with no vector gets a row of `fill_value`, or raises UnknownWordError if
        `fill_value` is None.
        """
        rows = [
            self.lexicon.find_row(query, "word") if isinstance(query, str) else None
            for query in queries
        ]
        # Row 0 is a placeholder for the queries that are not trained words.
        vectors = self._all_vectors[[row or 0 for row in rows]]
        for index, row in enumerate(rows):
            if row is not None:
                continue
            try:
                vectors[index] = self.lookup(queries[index]).vector
            except UnknownWordError:
                if fill_value is None:
                    raise
                vectors[index] = fill_value
        return vectors

    def _check_kind(self, kind: VectorKind) -> None:
        check_choice("kind", kind, VectorKind)
        if not self.lexicon.names[kind]:
            raise SettingError(f"this model was trained without {kind} vectors")

    def of_kind(self, kind: VectorKind) -> tuple[Sequence[str], Float32Array]:
        """Return the vocabulary and the vectors of one kind.

        Args:
            kind: "word", "char" or "component".

        Returns:
            The names, and a view of the model's matrix with one row for each name.

        Raises:
            SettingError: If `kind` is invalid, or the model has no vectors of that kind.
        """
        self._check_kind(kind)
        return self.lexicon.names[kind], self._all_vectors[self.lexicon.slices[kind]]

    @cached_property
    def _median_word_norm(self) -> np.float32:
        return np.float32(np.median(self.norms))

    def lookup(self, query: str, kind: VectorKind | None = None) -> Match:
        """Find the vector of `query`, composing one if it is an out-of-vocabulary word.

        Args:
            query: A word, character or component.
            kind: The only kind to search. None tries word, then character, then component.
                A vector is composed only if `kind` is None or "word".

        Returns:
            The matched kind or "composed", the row index, and a copy of the vector. A composed
            vector is scaled to the median norm of the word vectors.

        Raises:
            InputError: If `query` is not a string.
            SettingError: If `kind` is invalid.
            UnknownWordError: If `query` has no vector and none can be composed.
        """
        check_choice("kind", kind, VectorKind, optional=True)
        if not isinstance(query, str):
            raise InputError(f"query must be a string, not {query!r:.40}")
        for candidate_kind in [kind] if kind else self.lexicon.names:
            if (row := self.lexicon.find_row(query, candidate_kind)) is not None:
                return Match(candidate_kind, row, np.array(self._all_vectors[row]))
        if kind not in (None, "word"):
            raise UnknownWordError(f"{query!r:.40} is not a {kind} of this model")
        (unit_vector,) = self._oov_encoder.encode_words([query])
        if unit_vector.any():
            return Match("composed", None, unit_vector * self._median_word_norm)
        if len(query) > MAX_WORD_LENGTH:
            raise UnknownWordError(
                f"query must be one word of at most {MAX_WORD_LENGTH} characters, "
                f"but it has {len(query):,}"
            )
        raise UnknownWordError(
            f"{query!r:.40} is not in the model, and has no known character or component "
            "to compose a vector from"
        )

    def look_up_words(self, words: Sequence[str]) -> tuple[list[int | None], Float32Array]:
        """Find the rows and the unit vectors of many words in one batch.

        Args:
            words: The words, which are resolved as by `lookup` with the kind "word".

        Returns:
            The row index of each word, or None if it is out of the vocabulary; and a matrix with
            the unit vector of each word, or zeros if none can be composed.
        """
        rows = self.lexicon.find_rows(words, "word")
        unit_vectors = normalise_rows(self.vectors[[row or 0 for row in rows]])
        indices = [index for index, row in enumerate(rows) if row is None]
        unit_vectors[indices] = self._oov_encoder.encode_words([words[index] for index in indices])
        return rows, unit_vectors

    def resolve_kind(
        self, query: str, kind: VectorKind | None = None
    ) -> VectorKind | Literal["composed"]:
        """Return the kind that `lookup` matches.

        Args:
            query: A word, character or component.
            kind: The only kind to search; None for all.

        Returns:
            "word", "char", "component", or "composed" for an out-of-vocabulary word.

        Raises:
            InputError: If `query` is not a string.
            SettingError: If `kind` is invalid.
            UnknownWordError: If `query` has no vector and none can be composed.
        """
        return self.lookup(query, kind).kind

    def has_entry(self, name: str, kind: VectorKind) -> bool:
        """Return whether `name` has a trained vector, as opposed to a composed one or none.

        Args:
            name: A word, character or component.
            kind: The kind to search.
        """
        return self.lexicon.find_row(name, kind) is not None

    def similarity(self, first: str, second: str) -> float:
        """Compute the cosine similarity of two queries.

        Args:
            first: A word, character or component, resolved as in `lookup`.
            second: The query to compare with `first`.

        Returns:
            A value from -1 to 1.

        Raises:
            UnknownWordError: If either query has no vector and none can be composed.
        """
        return float(compute_row_cosines(self[first], self[second]))

    def similarities(self, pairs: Iterable[tuple[str, str]]) -> list[float | None]:
        """Compute `similarity` for many pairs in one batch.

        Args:
            pairs: Pairs of words, characters or components.

        Returns:
            The cosine of each pair, or None for a pair in which a query has no vector.

        Raises:
            InputError: If a query is not a string.
        """
        id_by_query: defaultdict[str, int] = defaultdict(count().__next__)
        id_pairs = np.array(
            [(id_by_query[first], id_by_query[second]) for first, second in pairs], np.intp
        ).reshape(-1, 2)
        vectors = self._gather_vectors(list(id_by_query), fill_value=np.nan)
        cosines = np.empty(len(id_pairs), np.float32)
        for batch in iter_slices(len(id_pairs)):
            first_ids, second_ids = id_pairs[batch].T
            cosines[batch] = compute_row_cosines(vectors[first_ids], vectors[second_ids])
        return [None if math.isnan(cosine) else cosine for cosine in cosines.tolist()]

    def compute_similarity_matrix(
        self, names: Sequence[str], kinds: Sequence[VectorKind | None]
    ) -> Float64Array:
        """Compute the cosine of every pair of `names`.

        Args:
            names: Words, characters or components.
            kinds: For each name, the `kind` argument of `lookup`.

        Returns:
            A square matrix with one row and one column for each name.

        Raises:
            UnknownWordError: If a name has no vector and none can be composed.
        """
        unit_vectors = normalise_rows(
            np.array([match.vector for match in map(self.lookup, names, kinds)])
        )
        return (unit_vectors @ unit_vectors.T).astype(float)

    def warm_up(self) -> None:
        """Build the search index and compile its kernel."""
        self.make_index()
        self.most_similar(self.words[0])

    def make_index(self) -> None:
        """Build an index that makes word searches several times faster, with identical results.

        The 100th search calls this automatically. The index takes one byte per element of
        `vectors`. The call has no effect if the index exists or there are under 16,384 words.
        """
        self._search.build_index()

    def _resolve_query(self, query: Query, kind: VectorKind | None) -> Match:
        """Look up a string as `kind`, or validate a vector."""
        if isinstance(query, str):
            return self.lookup(query, kind)
        vector = np.asarray(query)
        if vector.shape != (self.vector_size,) or vector.dtype.kind not in "fiu":
            raise InputError(
                f"a query must be a string or a numeric vector of shape ({self.vector_size},), "
                f"but this one has shape {vector.shape} and dtype {vector.dtype}"
            )
        if not np.isfinite(vector).all():
            raise InputError("a query vector must be finite, but this one contains NaN or infinity")
        if not vector.any():
            raise InputError("a query vector must be nonzero, but every value of this one is 0")
        return Match("composed", None, vector.astype(np.float32))

    def _build_query_vector(
        self, positive: Any, negative: Any, query_kind: VectorKind | None
    ) -> _QueryVector:
        """Normalise the sum of the unit vectors of `positive` minus those of `negative`."""
        vector_sum = np.zeros(self.vector_size, np.float32)
        query_rows = set()
        for sign, queries in [(1, positive), (-1, negative)]:
            for query in _as_query_list(queries):
                _, row, vector = self._resolve_query(query, query_kind)
                vector_sum += vector * (sign / _compute_norm(vector))
                query_rows.add(row)
        norm = _compute_norm(vector_sum)
        if norm < _MIN_QUERY_NORM:
            raise InputError("positive and negative are both empty, or their vectors sum to zero")
        return _QueryVector(vector_sum / norm, query_rows)

    def most_similar(
        self,
        positive: Query | Iterable[Query] = (),
        negative: Query | Iterable[Query] = (),
        topn: int = 10,
        *,
        kind: VectorKind = "word",
        query_kind: VectorKind | None = None,
    ) -> list[Neighbour]:
        """Find the nearest neighbours of the sum of `positive` minus the sum of `negative`.

        Args:
            positive: One query or several, each a string or a vector. Their unit vectors are added.
            negative: One query or several, whose unit vectors are subtracted.
            topn: The maximum number of results.
            kind: The kind of the results: "word", "char" or "component".
            query_kind: The kind as which strings are looked up; None tries each, as in `lookup`.

        Returns:
            `(word, score)` tuples in descending order of cosine, excluding the queries.

        Raises:
            InputError: If a vector is invalid, there are no queries, or they sum to zero.
            SettingError: If `topn`, `kind` or `query_kind` is invalid, or the model has no vectors
                of `kind`.
            UnknownWordError: If a string has no vector and none can be composed.
        """
        check_range("topn", topn, 1, _MAX_TOPN)
        query = self._build_query_vector(positive, negative, query_kind)
        self._check_kind(kind)
        unit_queries = query.unit_vector[None]
        return self._search.find_neighbours(kind, unit_queries, [query.excluded_rows], topn)[0]

    def most_similar_each(
        self,
        queries: Iterable[Query],
        topn: int = 10,
        *,
        kind: VectorKind = "word",
        query_kind: VectorKind | None = None,
    ) -> list[list[Neighbour]]:
        """Run `most_similar` for each query, in one batch that is faster than a loop.

        Args:
            queries: Strings or vectors, each searched separately.
            topn: The maximum number of results for each query.
            kind: The kind of the results: "word", "char" or "component".
            query_kind: The kind as which strings are looked up; None tries each, as in `lookup`.

        Returns:
            For each query, the list that `most_similar` returns.

        Raises:
            InputError: If a vector is invalid.
            SettingError: If `topn`, `kind` or `query_kind` is invalid, or the model has no vectors
                of `kind`.
            UnknownWordError: If a string has no vector and none can be composed.
        """
        check_range("topn", topn, 1, _MAX_TOPN)
        query_vectors = [
            self._build_query_vector([query], (), query_kind) for query in _as_query_list(queries)
        ]
        unit_queries = np.array([query.unit_vector for query in query_vectors], np.float32)
        unit_queries = unit_queries.reshape(-1, self.vector_size)
        excluded_rows = [query.excluded_rows for query in query_vectors]
        self._check_kind(kind)
        return self._search.find_neighbours(kind, unit_queries, excluded_rows, topn)

    def analogy(self, a: str, b: str, c: str, topn: int = 10) -> list[Neighbour]:
        """Solve "`a` is to `b` as `c` is to what?" by finding the words nearest to b - a + c.

        Args:
            a: The first word of the example pair.
            b: The second word of the example pair.
            c: The first word of the pair to complete.
            topn: The maximum number of results.

        Returns:
            `(word, score)` tuples in descending order of cosine, excluding `a`, `b` and `c`.

        Raises:
            SettingError: If `topn` is invalid.
            UnknownWordError: If a word has no vector and none can be composed.
        """
        return self.most_similar([b, c], [a], topn)
