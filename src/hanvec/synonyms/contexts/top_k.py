"""The exact top-k neighbours of each row of a sparse matrix, by Lin, Dice or cosine similarity.

A few columns occur in so many rows that they account for most of the arithmetic. For a tile of
rows, those columns are stored densely, and every later row is compared with the whole tile in SIMD
registers. The other columns are traversed through an inverted index. Each pair is scored once.
"""

from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numba import float32, uint64
from numpy.typing import NDArray

from hanvec.core.arrays import Float32Array
from hanvec.core.threads import accumulate_per_thread
from hanvec.core.types import SimilarityMeasure
from hanvec.numeric.jit import inlined, kernel
from hanvec.numeric.simd import (
    CACHE_LINE_BYTES,
    LANES,
    UINT64_ONE,
    UINT64_ZERO,
    allocate_aligned_zeros,
    get_unsigned_length,
    load_vector,
    make_zero_vector,
    prefetch_element,
    store_vector,
    view_as_simd,
)
from hanvec.numeric.sparse import SparseRows
from hanvec.parallel.executor import LocalExecutor
from hanvec.synonyms.contexts.matrix import ContextMatrix, get_context_weights
from hanvec.synonyms.rerank import TopKResult

_TILE_ROW_COUNT = 4 * LANES
# A column is stored densely if it occurs in at least this fraction of the rows.
_MIN_DENSE_FRACTION = 1 / 64
# This limit keeps a tile in the CPU cache.
_MAX_DENSE_COLUMN_COUNT = 4096
# A posting list is prefetched this many columns before it is traversed.
_PREFETCH_DISTANCE = np.uint64(4)
_PREFETCH_LINE_COUNT = np.uint64(4)
# `min(x, y * _MASK_SCALE)` is x if y is positive and 0 if y is 0, without a branch.
_MASK_SCALE = np.float32(1e30)
_ROW_MASK = np.uint64(2**32 - 1)


class _SearchIndex(NamedTuple):
    """A matrix split into frequent and infrequent columns. Columns of only one row are omitted."""

    dense: SparseRows
    """For each row, its frequent columns."""
    sparse: SparseRows
    """For each row, its infrequent columns."""
    postings: SparseRows
    """The transpose of `sparse`: for each infrequent column, its rows in ascending order."""
    row_totals: Float32Array
    """Shape (rows,). A pair's score is its numerator divided by the sum of its two totals."""
    is_cosine: bool
    """Whether a numerator sums the products of shared values, or else the values themselves."""


class _Workspace(NamedTuple):
    """The buffers of one thread. T is _TILE_ROW_COUNT."""

    tile: Float32Array
    """Shape (dense columns, T): the dense columns of the tile's rows, transposed."""
    tile_simd: NDArray[np.void]
    """A SIMD view of `tile`."""
    dense_numerators: Float32Array
    """Shape (rows, T): the dense columns' part of each row's numerator with each tile row."""
    dense_numerators_simd: NDArray[np.void]
    """A SIMD view of `dense_numerators`."""
    numerators: Float32Array
    """Shape (rows,): each row's numerator with the current row."""
    scores: Float32Array
    """Shape (rows,): each row's score with the current row."""
    score_bits: NDArray[np.uint32]
    """An integer view of `scores`. Non-negative floats have the same order as their bits."""
    heaps: NDArray[np.uint64]
    """Shape (rows, k): a min-heap for each row. A key is a score's bits, then the inverted row."""
    heap_minima: NDArray[np.uint32]
    """Shape (rows,): the bits of each heap's lowest score; at least 1, to exclude zero scores."""


@inlined
def _get_row_range(rows: SparseRows, row: Any) -> Any:
    """Return the range of indices into `rows.columns` and `rows.values` of the uint64 `row`."""
    return range(rows.offsets[row], rows.offsets[row + UINT64_ONE])


@inlined
def _push_heap(workspace: _Workspace, row: Any, score_bits: Any, neighbour: Any) -> None:
    """Replace the minimum of the heap of `row` with `neighbour`, unless that ranks lower.

    `row` and `neighbour` are uint64, and `score_bits` is uint32.
    """
    key = uint64(score_bits) << uint64(32) | (_ROW_MASK - neighbour)
    heap_size = uint64(workspace.heaps.shape[1])
    if key < workspace.heaps[row, 0]:
        return
    parent, child = UINT64_ZERO, UINT64_ONE
    while child < heap_size:
        if child + UINT64_ONE < heap_size:
            child += uint64(workspace.heaps[row, child + UINT64_ONE] < workspace.heaps[row, child])
        if workspace.heaps[row, child] > key:
            break
        workspace.heaps[row, parent] = workspace.heaps[row, child]
        parent, child = child, child + child + UINT64_ONE
    workspace.heaps[row, parent] = key
    workspace.heap_minima[row] = max(workspace.heaps[row, 0] >> uint64(32), UINT64_ONE)


@inlined
def _compute_dense_numerators(
    index: _SearchIndex, workspace: _Workspace, start: Any, stop: Any
) -> None:
    """Fill `dense_numerators[start:]` for the tile of rows from `start` to `stop` (uint64)."""
    dense = index.dense
    for column in range(get_unsigned_length(workspace.tile)):
        store_vector(workspace.tile_simd, (column, UINT64_ZERO), 0)
    for row in range(start, stop):
        for cell in _get_row_range(dense, row):
            workspace.tile[dense.columns[cell], row - start] = dense.values[cell]
    for other_row in range(start, get_unsigned_length(index.row_totals)):
        numerators = make_zero_vector(workspace.tile_simd)
        for cell in _get_row_range(dense, other_row):
            tile_values = load_vector(workspace.tile_simd, (dense.columns[cell], UINT64_ZERO))
            value = dense.values[cell]
            if index.is_cosine:
                numerators += tile_values * value
            else:
                numerators += min(tile_values + value, tile_values * _MASK_SCALE)
        store_vector(workspace.dense_numerators_simd, (other_row, UINT64_ZERO), numerators)


@inlined
def _add_sparse_numerators(index: _SearchIndex, workspace: _Workspace, row: Any) -> None:
    """Add to `numerators[row + 1:]` the terms of the infrequent columns of `row` (uint64)."""
    sparse, postings = index.sparse, index.postings
    last_cell = get_unsigned_length(sparse.columns) - UINT64_ONE
    for cell in _get_row_range(sparse, row):
        # Posting lists are short and scattered, so without prefetching cache misses dominate.
        offset_cell = min(cell + _PREFETCH_DISTANCE + _PREFETCH_DISTANCE, last_cell)
        prefetch_element(postings.offsets, sparse.columns[offset_cell] + UINT64_ONE)
        list_cell = min(cell + _PREFETCH_DISTANCE, last_cell)
        list_end = postings.offsets[sparse.columns[list_cell] + UINT64_ONE]
        for line in range(UINT64_ZERO, _PREFETCH_LINE_COUNT):
            line_start = list_end - min(list_end, UINT64_ONE + line * uint64(CACHE_LINE_BYTES // 4))
            prefetch_element(postings.columns, line_start)
            prefetch_element(postings.values, line_start)
        factor, addend = float32(1), sparse.values[cell]
        if index.is_cosine:
            factor, addend = addend, float32(0)
        # The list contains `row` itself, which is the sentinel of this backward traversal.
        posting = postings.offsets[sparse.columns[cell] + UINT64_ONE] - UINT64_ONE
        while postings.columns[posting] != row:
            other_row = postings.columns[posting]
            workspace.numerators[other_row] += factor * postings.values[posting] + addend
            posting -= UINT64_ONE


@kernel
def _search_tile(index: _SearchIndex, workspace: _Workspace, first_row: int) -> None:
    """Score each row of the tile at `first_row` with every later row, and update both heaps.

    _SearchIndex and _Workspace give the shapes and dtypes of the arrays.
    """
    row_count = get_unsigned_length(index.row_totals)
    start = uint64(first_row)
    stop = min(start + uint64(_TILE_ROW_COUNT), row_count)
    _compute_dense_numerators(index, workspace, start, stop)
    for row in range(start, stop):
        for other_row in range(row + UINT64_ONE, row_count):
            workspace.numerators[other_row] = workspace.dense_numerators[other_row, row - start]
        _add_sparse_numerators(index, workspace, row)
        row_total = index.row_totals[row]
        for other_row in range(row + UINT64_ONE, row_count):
            denominator = row_total + index.row_totals[other_row]
            workspace.scores[other_row] = workspace.numerators[other_row] / denominator
        for other_row in range(row + UINT64_ONE, row_count):
            score_bits = workspace.score_bits[other_row]
            if score_bits >= workspace.heap_minima[row]:
                _push_heap(workspace, row, score_bits, other_row)
            if score_bits >= workspace.heap_minima[other_row]:
                _push_heap(workspace, other_row, score_bits, row)


def _build_index(matrix: Any, measure: SimilarityMeasure) -> tuple[_SearchIndex, int]:
    """Return the index of the SciPy CSR array `matrix`, and its number of dense columns."""
    weights = get_context_weights(matrix.data, measure)
    matrix = type(matrix)((weights, matrix.indices, matrix.indptr), matrix.shape)
    row_count, column_count = matrix.shape
    if measure == "cosine":
        norms = np.sqrt(matrix.power(2).sum(1, dtype=float)).astype(np.float32)
        matrix.data = matrix.data / np.repeat(norms, np.diff(matrix.indptr))
        row_totals = np.full(row_count, 0.5)  # makes every denominator 1
    else:
        row_totals = np.maximum(matrix.sum(1, dtype=float), 1e-30)
    column_sizes = np.bincount(matrix.indices, minlength=column_count)
    shared_columns = np.argsort(-column_sizes, kind="stable")[: np.count_nonzero(column_sizes > 1)]
    is_frequent = column_sizes[shared_columns] >= _MIN_DENSE_FRACTION * row_count
    dense_column_count = min(int(np.count_nonzero(is_frequent)), _MAX_DENSE_COLUMN_COUNT)
    sparse_matrix = matrix[:, np.sort(shared_columns[dense_column_count:])]
    index = _SearchIndex(
        dense=SparseRows.from_csr(matrix[:, shared_columns[:dense_column_count]]),
        sparse=SparseRows.from_csr(sparse_matrix),
        postings=SparseRows.from_csr(sparse_matrix.tocsc()),
        row_totals=row_totals.astype(np.float32),
        is_cosine=measure == "cosine",
    )
    return index, dense_column_count


def _allocate_workspace(row_count: int, dense_column_count: int, k: int) -> _Workspace:
    tile = allocate_aligned_zeros(max(dense_column_count, 1), _TILE_ROW_COUNT)
    dense_numerators = allocate_aligned_zeros(row_count, _TILE_ROW_COUNT)
    numerators, scores = np.zeros((2, row_count), np.float32)
    return _Workspace(
        tile=tile,
        tile_simd=view_as_simd(tile, _TILE_ROW_COUNT),
        dense_numerators=dense_numerators,
        dense_numerators_simd=view_as_simd(dense_numerators, _TILE_ROW_COUNT),
        numerators=numerators,
        scores=scores,
        score_bits=scores.view(np.uint32),
        heaps=np.zeros((row_count, k), np.uint64),
        heap_minima=np.ones(row_count, np.uint32),
    )


def _merge_heaps(
    heap_arrays: Iterable[NDArray[np.uint64]], row_count: int, k: int
) -> NDArray[np.uint64]:
    """Return the `k` highest keys of each row among `heap_arrays`, in descending order."""
    keys = np.zeros((row_count, k), np.uint64)
    for heaps in heap_arrays:
        keys = np.sort(np.hstack([keys, heaps]))[:, : -k - 1 : -1]
    return keys


def _search_shard(
    index: _SearchIndex, dense_column_count: int, k: int, shard: slice, thread_count: int
) -> NDArray[np.uint64]:
    """Return each row's `k` highest keys among the pairs of the tiles that `shard` selects."""
    row_count = len(index.row_totals)
    workspaces = accumulate_per_thread(
        lambda first_row, workspace: _search_tile(index, workspace, first_row),
        range(0, row_count, _TILE_ROW_COUNT)[shard],
        lambda: _allocate_workspace(row_count, dense_column_count, k),
        thread_count,
    )
    return _merge_heaps((workspace.heaps for workspace in workspaces), row_count, k)


def find_top_k(
    matrix: Any, measure: SimilarityMeasure, k: int, executor: LocalExecutor
) -> TopKResult:
    """Return the `k` rows most similar by `measure` to each row of the SciPy CSR array `matrix`.

    Ties are in row order, and rows that share no column are not neighbours. The search is fastest
    when the rows are in descending order of their number of non-zero values.
    """
    index, dense_column_count = _build_index(matrix, measure)
    search_shard = partial(_search_shard, index, dense_column_count, k)
    keys = _merge_heaps(executor.map_shards(search_shard), matrix.shape[0], k)
    neighbour_ids = (~keys).astype(np.uint32).view(np.int32)
    scores = (keys >> np.uint64(32)).astype(np.uint32).view(np.float32)
    return neighbour_ids, np.minimum(scores, 1)


def find_top_k_per_class(
    contexts: ContextMatrix,
    class_ids: NDArray[Any],
    measure: SimilarityMeasure,
    k: int,
    executor: LocalExecutor,
) -> TopKResult:
    """Return the `k` most similar entries to each entry, among those with its `class_ids` value."""
    matrix = contexts.to_csr()
    neighbour_ids = np.zeros((len(class_ids), k), np.int32)
    scores = np.zeros((len(class_ids), k), np.float32)
    for class_id in np.unique(class_ids):
        entry_ids = np.flatnonzero(class_ids == class_id)
        class_matrix = matrix if len(entry_ids) == len(class_ids) else matrix[entry_ids]
        class_rows, scores[entry_ids] = find_top_k(class_matrix, measure, k, executor)
        # The appended item maps the padding index -1 to -1.
        neighbour_ids[entry_ids] = np.append(entry_ids, -1)[class_rows]
    return neighbour_ids, scores
