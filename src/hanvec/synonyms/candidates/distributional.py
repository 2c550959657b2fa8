"""Miners that propose each entry's nearest neighbours by a distributional similarity."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hanvec.core.arrays import Float32Array, Int64Array
from hanvec.numeric.linalg import normalise_rows
from hanvec.parallel.executor import LocalExecutor
from hanvec.synonyms.blend.pairs import compute_dot_products
from hanvec.synonyms.contexts.matrix import ContextMatrix
from hanvec.synonyms.contexts.top_k import find_top_k
from hanvec.synonyms.pair_keys import pack_pair_keys
from hanvec.vectors.search import find_nearest_other_rows

_NeighbourLists = tuple[NDArray[Any], Float32Array]


@dataclass(frozen=True, eq=False)
class NearestNeighbourMiner:
    """A CandidateMiner that pairs each entry with its top-k neighbours.

    The search runs once, on first use; `neighbour_ids` and `scores` expose its result.
    """

    name: str
    _search: Callable[[], _NeighbourLists]

    @cached_property
    def _top_k(self) -> _NeighbourLists:
        return self._search()

    @property
    def neighbour_ids(self) -> NDArray[Any]:
        """Shape (entries, k), in descending order of score; a short list is padded with -1."""
        return self._top_k[0]

    @property
    def scores(self) -> Float32Array:
        """The similarity of each of `neighbour_ids`, or 0 for padding."""
        return self._top_k[1]

    def truncate_lists(self, k: int) -> "NearestNeighbourMiner":
        """Return a miner of the first `k` neighbours, which shares this miner's search."""
        return NearestNeighbourMiner(
            self.name, lambda: (self.neighbour_ids[:, :k], self.scores[:, :k])
        )

    def find_pair_keys(self) -> Int64Array:
        """Return the key of each entry with each of its neighbours."""
        entry_ids = np.arange(len(self.neighbour_ids))[:, None]
        return pack_pair_keys(entry_ids, self.neighbour_ids)[self.neighbour_ids >= 0]


def create_lin_miner(
    contexts: ContextMatrix, k: int, executor: LocalExecutor
) -> NearestNeighbourMiner:
    """Return a miner of the `k` nearest entries by Lin's similarity in `contexts`."""
    return NearestNeighbourMiner("lin", lambda: find_top_k(contexts.to_csr(), "lin", k, executor))


def create_vector_miner(vectors: Float32Array, k: int) -> NearestNeighbourMiner:
    """Return a miner of the `k` nearest entries by the cosine of the unit rows of `vectors`."""
    return NearestNeighbourMiner("vectors", lambda: find_nearest_other_rows(vectors, k))


def create_combined_miner(
    context_svd: Float32Array, vectors: Float32Array, k: int
) -> NearestNeighbourMiner:
    """Return a miner of the `k` nearest entries by the cosine of both embeddings, concatenated."""
    return NearestNeighbourMiner(
        "combined",
        lambda: find_nearest_other_rows(normalise_rows(np.hstack([context_svd, vectors])), k),
    )


def create_reranking_miner(
    context_svd: Float32Array, vectors: Float32Array, miners: Sequence[NearestNeighbourMiner]
) -> NearestNeighbourMiner:
    """Return an approximation of `create_combined_miner` that needs no search of its own.

    It ranks only the neighbours that `miners` found, and keeps as many as the last of them has.
    """

    def rerank_neighbours() -> _NeighbourLists:
        embeddings = normalise_rows(np.hstack([context_svd, vectors]))
        neighbour_ids = np.sort(np.hstack([miner.neighbour_ids for miner in miners]), axis=1)
        entry_ids = np.repeat(np.arange(len(embeddings)), neighbour_ids.shape[1])
        cosines = compute_dot_products(
            embeddings, embeddings, entry_ids, neighbour_ids.ravel().clip(0)
        ).reshape(neighbour_ids.shape)
        cosines[np.diff(neighbour_ids, prepend=-1) == 0] = -np.inf  # padding and duplicates
        k = miners[-1].neighbour_ids.shape[1]
        columns = np.argsort(-cosines, axis=1, stable=True)[:, :k]
        return np.take_along_axis(neighbour_ids, columns, 1), np.take_along_axis(
            cosines, columns, 1
        )

    return NearestNeighbourMiner("combined", rerank_neighbours)
