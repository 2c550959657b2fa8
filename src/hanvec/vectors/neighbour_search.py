"""Ranking a model's rows by cosine, with the search method that suits the number of queries."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from hanvec.core.arrays import Float32Array, IndexArray, iter_slices
from hanvec.core.types import VectorKind
from hanvec.vectors.lexicon import Lexicon
from hanvec.vectors.protocols import Neighbour
from hanvec.vectors.search import find_nearest, find_nearest_to_query

if TYPE_CHECKING:
    from hanvec.vectors.quantised_index import QuantisedIndex

# This many unindexed searches take about as long as building the index.
_AUTO_INDEX_SEARCH_COUNT = 100
_MIN_WORD_COUNT_FOR_INDEX = 1 << 14
# For a larger batch of queries, a matrix product is faster than the index.
_MAX_QUERY_COUNT_FOR_INDEX = 32
_CANDIDATES_PER_BATCH = 1 << 10


class NeighbourSearch:
    """Searches `vectors`, whose rows have `norms` and the labels in `lexicon`."""

    def __init__(self, lexicon: Lexicon, vectors: Float32Array, norms: Float32Array) -> None:
        self._lexicon = lexicon
        # Indexing an `np.memmap` costs microseconds more than indexing a plain view of it.
        self._vectors = np.asarray(vectors)
        self._norms = np.asarray(norms)
        self._index: QuantisedIndex | None = None
        self._search_count = 0

    def build_index(self) -> None:
        """Build the index of the words, unless it exists or there are too few words."""
        if self._index is None and len(self._lexicon.names["word"]) >= _MIN_WORD_COUNT_FOR_INDEX:
            # Imported here because it loads Numba, which unindexed searches do not need.
            from hanvec.vectors.quantised_index import QuantisedIndex

            span = self._lexicon.slices["word"]
            self._index = QuantisedIndex(self._vectors[span], self._norms[span])

    def _find_candidates(
        self, kind: VectorKind, unit_queries: Float32Array, topn: int
    ) -> Iterable[IndexArray]:
        """Return, for each unit query, indices within `kind` that include its `topn` nearest.

        Each item is a matrix with the rows of one or more consecutive queries.
        """
        if self._index and kind == "word" and len(unit_queries) <= _MAX_QUERY_COUNT_FOR_INDEX:
            shortlists = self._index.find_shortlists(unit_queries, topn)
            if shortlists:
                return [shortlist[None] for shortlist in shortlists]
        span = self._lexicon.slices[kind]
        vectors, norms = self._vectors[span], self._norms[span]
        if len(unit_queries) == 1:
            return [find_nearest_to_query(vectors, norms, unit_queries[0], topn)[None]]
        candidates, _ = find_nearest(vectors, norms, unit_queries, topn)
        batch_size = max(1, _CANDIDATES_PER_BATCH // topn)
        return [candidates[batch] for batch in iter_slices(len(candidates), batch_size)]

    def _rank_candidates(
        self,
        kind: VectorKind,
        candidates: IndexArray,
        unit_queries: Float32Array,
        excluded_rows: Sequence[set[int | None]],
        topn: int,
    ) -> list[list[Neighbour]]:
        """Return the `topn` nearest in each query's row of `candidates`, without its excluded rows.

        Each row is scored separately, so its score is bit-identical for every search method.
        """
        names = self._lexicon.names[kind]
        row_offset = self._lexicon.slices[kind].start
        rows = candidates + row_offset
        dot_products = np.vecdot(self._vectors.take(rows, 0), unit_queries[:, None])
        negated_cosines = -dot_products / self._norms.take(rows)
        # Python sorts the few candidates of a query in less time than a call of `np.lexsort` takes.
        return [
            [
                Neighbour(names[row - row_offset], -key if key > -1 else 1.0)
                for key, row in sorted(zip(keys, query_rows, strict=True))[: topn + len(excluded)]
                if row not in excluded
            ][:topn]
            for keys, query_rows, excluded in zip(
                negated_cosines.tolist(), rows.tolist(), excluded_rows, strict=True
            )
        ]

    def find_neighbours(
        self,
        kind: VectorKind,
        unit_queries: Float32Array,
        excluded_rows: Sequence[set[int | None]],
        topn: int,
    ) -> list[list[Neighbour]]:
        """Return the `topn` names of `kind` nearest to each query, without its excluded rows."""
        self._search_count += 1
        if self._search_count == _AUTO_INDEX_SEARCH_COUNT:
            self.build_index()
        candidate_count = topn + max(map(len, excluded_rows), default=0)
        results: list[list[Neighbour]] = []
        for candidates in self._find_candidates(kind, unit_queries, candidate_count):
            batch = slice(len(results), len(results) + len(candidates))
            results += self._rank_candidates(
                kind, candidates, unit_queries[batch], excluded_rows[batch], topn
            )
        return results
