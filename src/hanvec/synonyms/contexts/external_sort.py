"""Counting the cells of a matrix that exceeds memory, by merging sorted runs from a file."""

from collections.abc import Iterator
from itertools import pairwise
from mmap import ACCESS_READ, mmap
from typing import IO, NamedTuple

import numpy as np

from hanvec.core.arrays import Int64Array

_CELLS_PER_PARTITION = 1 << 21


class SortedRun(NamedTuple):
    """The counts of some cells of a matrix."""

    cell_ids: Int64Array
    """Distinct and ascending. A cell id is `row * column_count + column`."""
    counts: Int64Array


def _find_group_starts(sorted_values: Int64Array) -> Int64Array:
    """Return the index of the first occurrence of each distinct value."""
    is_start = np.ones(len(sorted_values), bool)
    is_start[1:] = sorted_values[1:] != sorted_values[:-1]
    return np.flatnonzero(is_start)


def count_cells(cell_ids: Int64Array) -> SortedRun:
    """Count the occurrences of each value of `cell_ids`, which is sorted in place."""
    cell_ids.sort()
    starts = _find_group_starts(cell_ids)
    return SortedRun(cell_ids[starts], np.diff(starts, append=len(cell_ids)))


class ExternalCounter:
    """The cell counts of a `row_count` by `column_count` matrix, stored as runs in `file`."""

    def __init__(self, row_count: int, column_count: int, file: IO[bytes]) -> None:
        self._file = file
        self._first_cell_ids = np.arange(row_count + 1) * column_count
        # For each row, the number of stored cells in all earlier rows, summed over the runs.
        self._cumulative_cell_counts = np.zeros(row_count + 1, np.int64)
        # The boundaries of the runs in the file, in int64 items.
        self._run_offsets = [0]

    def add_run(self, run: SortedRun) -> None:
        """Append `run` to the file."""
        self._file.write(run.cell_ids.data)
        self._file.write(run.counts.data)
        self._run_offsets.append(self._run_offsets[-1] + 2 * len(run.cell_ids))
        self._cumulative_cell_counts += np.searchsorted(run.cell_ids, self._first_cell_ids)

    def iter_partitions(self) -> Iterator[tuple[int, int]]:
        """Return half-open ranges of cell ids that cover whole rows and each fit in memory."""
        self._file.flush()
        if self._run_offsets[-1] == 0:
            return iter(())
        start_rows = _find_group_starts(self._cumulative_cell_counts // _CELLS_PER_PARTITION)
        boundary_rows = sorted({*start_rows.tolist(), len(self._first_cell_ids) - 1})
        return pairwise(self._first_cell_ids[boundary_rows].tolist())

    def merge_partition(self, cell_range: tuple[int, int]) -> SortedRun:
        """Return the counts, summed over all runs, of one range from `iter_partitions`."""
        file_items = np.frombuffer(mmap(self._file.fileno(), 0, access=ACCESS_READ), np.int64)
        run_slices = []
        for run_start, run_stop in pairwise(self._run_offsets):
            run = file_items[run_start:run_stop].reshape(2, -1)
            start, stop = np.searchsorted(run[0], cell_range)
            run_slices.append(run[:, start:stop])
        cell_ids, counts = np.concatenate(run_slices, axis=1)
        order = np.argsort(cell_ids, kind="stable")
        cell_ids = cell_ids[order]
        starts = _find_group_starts(cell_ids)
        return SortedRun(cell_ids[starts], np.add.reduceat(counts[order], starts))
