"""One thread's view of the weights. This module describes all of hanvec's deliberate data races.

Threads update word rows without locks, as word2vec does, so an update is occasionally lost. The
rows of characters and parts are few and constantly accessed, and sharing them would move their
cache lines between cores on most accesses. They are therefore replicated: each thread updates a
local copy, and synchronises it with the shared row after a fixed number of updates.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import uint64
from numpy.typing import NDArray

from hanvec.numeric.jit import inlined
from hanvec.numeric.simd import load_vector, store_vector


class ThreadWeights(NamedTuple):
    """The weight matrix of all threads, with the location and state of one thread's copies."""

    matrix: NDArray[np.void]
    """SIMD vectors of float32, shape (row count, input tile count). The rows are the output
    rows, the input rows, and then for each thread its local copies and their snapshots. A snapshot
    is the value of a local copy at its last synchronisation."""
    output_matrix: NDArray[np.void]
    """A view of `matrix` with the column tiles of the output layer."""
    first_input_row: np.uint64
    first_replicated_row: np.uint64
    """The shared rows from this index on have local copies."""
    replicated_row_count: np.uint64
    local_row_offset: np.uint64
    """The index of this thread's local copy minus the index of the shared row."""
    update_counts: NDArray[np.uint16]
    """Shape (replicated row count + 1,): the updates since the last synchronisation. The last
    element stays zero, and is used for every row that is not replicated."""
    sync_interval: np.uint16
    """The number of updates after which a local copy is synchronised."""


@inlined
def iter_column_tiles(matrix: Any) -> Any:
    """Return the range of tile indices of the two-dimensional SIMD array `matrix`."""
    return range(uint64(matrix.shape[1]))


@inlined
def get_local_row(weights: ThreadWeights, row: Any) -> Any:
    """Return the index of this thread's copy of `row`, or `row` if it is not replicated."""
    return row + (weights.local_row_offset if row >= weights.first_replicated_row else uint64(0))


@inlined
def record_update(weights: ThreadWeights, local_row: Any) -> None:
    """Count an update of `local_row`, from `get_local_row`, and synchronise it if it is due."""
    # A branch on whether the row is replicated would be unpredictable. For a row that is not, the
    # unsigned subtraction wraps around, and so selects the last counter.
    row = local_row - weights.local_row_offset
    first_local_row = weights.first_replicated_row + weights.local_row_offset
    counter_index = min(local_row - first_local_row, weights.replicated_row_count)
    weights.update_counts[counter_index] += local_row >= first_local_row
    if weights.update_counts[counter_index] == weights.sync_interval:
        weights.update_counts[counter_index] = 0
        matrix = weights.matrix
        for tile in iter_column_tiles(matrix):
            snapshot_index = (local_row + weights.replicated_row_count, tile)
            value = load_vector(matrix, (local_row, tile)) - load_vector(matrix, snapshot_index)
            value += load_vector(matrix, (row, tile))
            store_vector(matrix, (row, tile), value)
            store_vector(matrix, snapshot_index, value)
            store_vector(matrix, (local_row, tile), value)
