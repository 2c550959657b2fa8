"""Batch operations on pairs of rows, and tables that are keyed by a pair."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numba import float32
from numpy.typing import NDArray

from hanvec.core.arrays import Float32Array, Int64Array
from hanvec.numeric.jit import kernel, reduction_kernel
from hanvec.numeric.sparse import SparseRows
from hanvec.synonyms.pair_keys import pack_pair_keys, unpack_pair_keys
from hanvec.synonyms.rerank import TopKResult


class PairTable(NamedTuple):
    """A sparse mapping from unordered pairs of ids to rows of values."""

    keys: Int64Array
    """Ascending. The first key is the sentinel -1, whose row of zeros serves all absent pairs."""
    values: Float32Array
    """One row for each key."""

    @classmethod
    def from_sums(cls, pair_keys: Int64Array, values: NDArray[Any]) -> Self:
        """Sum the rows of `values` that have equal `pair_keys`, omitting rows of zeros."""
        is_nonzero = values.any(axis=1)
        unique_keys, key_indices = np.unique(pair_keys[is_nonzero], return_inverse=True)
        sums = [
            np.bincount(key_indices + 1, column, len(unique_keys) + 1)
            for column in values[is_nonzero].T
        ]
        return cls(np.append(-1, unique_keys), np.column_stack(sums).astype(np.float32))

    def get_rows(self, left_ids: Int64Array, right_ids: Int64Array) -> Float32Array:
        """Return the row of each pair of `left_ids` and `right_ids`, or zeros if it is absent."""
        pair_keys = pack_pair_keys(left_ids, right_ids)
        indices = np.searchsorted(self.keys, pair_keys, "right") - 1
        rows: Float32Array = self.values[indices * (self.keys[indices] == pair_keys)]
        return rows


def _make_read_only(array: Any) -> NDArray[Any]:
    """Return a contiguous read-only view, so that stored and new arrays share one Numba type."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


@reduction_kernel
def _fill_dot_products(
    left: Float32Array,
    right: Float32Array,
    left_ids: Int64Array,
    right_ids: Int64Array,
    output: Float32Array,
) -> None:
    """`left` and `right` have shape (rows, dim); the ids and `output` have shape (pairs,)."""
    for pair in range(len(output)):
        left_row = left[left_ids[pair]]
        right_row = right[right_ids[pair]]
        total = float32(0)
        for column in range(len(left_row)):
            total += left_row[column] * right_row[column]
        output[pair] = total


def compute_dot_products(
    left: Float32Array, right: Float32Array, left_ids: Int64Array, right_ids: Int64Array
) -> Float32Array:
    """Return `left[left_ids[i]] @ right[right_ids[i]]` for each i, without copying the rows."""
    output = np.empty(len(left_ids), np.float32)
    _fill_dot_products(
        _make_read_only(left),
        _make_read_only(right),
        _make_read_only(left_ids),
        _make_read_only(right_ids),
        output,
    )
    return output


@kernel
def _fill_overlaps(
    left: SparseRows,
    right: SparseRows,
    left_ids: Int64Array,
    right_ids: Int64Array,
    dense_row: Float32Array,
    output: Float32Array,
) -> None:
    """The ids have shape (pairs,), and `output` has shape (pairs, 3).

    `dense_row`, shape (columns,), is zero on entry and exit, and holds the current row of `left`.
    """
    for pair in range(len(output)):
        left_id, right_id = left_ids[pair], right_ids[pair]
        if pair == 0 or left_id != left_ids[pair - 1]:
            for cell in range(left.offsets[left_id], left.offsets[left_id + 1]):
                dense_row[left.columns[cell]] = left.values[cell]
        left_sum = right_sum = dot_product = float32(0)
        for cell in range(right.offsets[right_id], right.offsets[right_id + 1]):
            left_value = dense_row[right.columns[cell]]
            left_sum += left_value
            # The minimum is 0 if `left_value` is 0, and otherwise the right value.
            right_sum += min(right.values[cell], left_value * float32(1e30))
            dot_product += left_value * right.values[cell]
        output[pair, 0] = left_sum
        output[pair, 1] = right_sum
        output[pair, 2] = dot_product
        if pair + 1 == len(output) or left_id != left_ids[pair + 1]:
            for cell in range(left.offsets[left_id], left.offsets[left_id + 1]):
                dense_row[left.columns[cell]] = 0


def compute_overlaps(
    left: SparseRows,
    right: SparseRows,
    column_count: int,
    left_ids: Int64Array,
    right_ids: Int64Array,
) -> Float32Array:
    """Return three sums over the columns that each pair of non-negative sparse rows shares.

    The result has shape (pairs, 3): the sum of the row `left_ids[i]` of `left`, the sum of the row
    `right_ids[i]` of `right`, and their dot product. It is fastest if `left_ids` is sorted.
    """
    output = np.empty((len(left_ids), 3), np.float32)
    _fill_overlaps(
        SparseRows(*map(_make_read_only, left)),
        SparseRows(*map(_make_read_only, right)),
        _make_read_only(left_ids),
        _make_read_only(right_ids),
        np.zeros(column_count, np.float32),
        output,
    )
    return output


def select_top_k(
    entry_count: int,
    pair_keys: Int64Array,
    scores: Float32Array,
    k: int,
    excluded_pairs: Sequence[tuple[int, int]] = (),
) -> TopKResult:
    """Return each entry's `k` neighbours with the highest `scores` among `pair_keys`.

    A pair is a candidate for both its entries' lists. An item (entry, neighbour) of
    `excluded_pairs` removes the neighbour from that entry's list only.
    """
    left_ids, right_ids = unpack_pair_keys(pair_keys)
    pair_order = np.argsort(-scores, kind="stable")
    # Pair `pair_order[i]` becomes the directed edges 2 * i and 2 * i + 1.
    sources = np.column_stack([left_ids, right_ids])[pair_order].ravel()
    targets = np.column_stack([right_ids, left_ids])[pair_order].ravel()
    excluded_codes = [source * entry_count + target for source, target in excluded_pairs]
    edges = np.flatnonzero(~np.isin(sources * entry_count + targets, excluded_codes))
    edges = edges[np.argsort(sources[edges], kind="stable")]
    list_starts = np.searchsorted(sources[edges], np.arange(entry_count))
    ranks = np.arange(len(edges)) - list_starts[sources[edges]]
    edges, ranks = edges[ranks < k], ranks[ranks < k]
    neighbour_ids = np.full((entry_count, k), -1, np.int32)
    neighbour_ids[sources[edges], ranks] = targets[edges]
    top_scores = np.zeros((entry_count, k), np.float32)
    top_scores[sources[edges], ranks] = scores[pair_order[edges // 2]]
    return neighbour_ids, top_scores
