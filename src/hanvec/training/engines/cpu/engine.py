"""The CPU engine, which lays out the weights and gives each thread its own view of them."""

from collections.abc import Callable

import numpy as np

from hanvec.core.arrays import iter_slices
from hanvec.core.threads import map_threads
from hanvec.numeric.simd import allocate_aligned_zeros
from hanvec.training.engines.base import Batch, Loss
from hanvec.training.engines.cpu.kernel import find_max_block_span, train_batch
from hanvec.training.engines.cpu.rows import ThreadWeights
from hanvec.training.engines.cpu.tiles import RowLayout
from hanvec.training.engines.cpu.workspace import Workspace
from hanvec.training.engines.packed_plan import PackedPlan
from hanvec.training.models.plan import Plan

# A thread's local copy of a row lacks up to about this many updates by the other threads.
_MAX_STALE_UPDATES = 256
# The minimum number of updates to a local copy between synchronisations with the shared row.
_MIN_SYNC_INTERVAL = 8
_ROWS_PER_JOB = 512


def _count_replicated_rows(plan: Plan, thread_count: int) -> int:
    """Return the number of rows that each thread copies: those of the characters and parts."""
    return 0 if thread_count == 1 else plan.input_row_count - plan.word_count


def estimate_weight_bytes(plan: Plan, dim: int, thread_count: int) -> int:
    """Return the size of the weight matrix of a `CpuEngine` with these arguments."""
    local_row_count = 2 * thread_count * _count_replicated_rows(plan, thread_count)
    row_count = plan.word_count + plan.input_row_count + local_row_count
    return np.float32().nbytes * RowLayout.from_dim(dim).padded_dim * row_count


class CpuEngine:
    """The `Engine` for up to `thread_count` threads. `ThreadWeights` describes its layout."""

    def __init__(self, plan: Plan, dim: int, thread_count: int = 1) -> None:
        self._layout = RowLayout.from_dim(dim)
        input_tiles, output_tiles = self._layout
        shared_row_count = plan.word_count + plan.input_row_count
        replicated_row_count = _count_replicated_rows(plan, thread_count)
        first_replicated_row = shared_row_count - replicated_row_count

        # The padding columns stay zero, because every update is a linear combination of rows.
        padded_dim = self._layout.padded_dim
        local_row_count = 2 * thread_count * replicated_row_count
        matrix = allocate_aligned_zeros(shared_row_count + local_row_count, padded_dim)
        self.output_weights = matrix[: plan.word_count, :dim]
        self.input_weights = matrix[plan.word_count : shared_row_count, :dim]
        self._replicated_rows = matrix[first_replicated_row:shared_row_count]
        # For each thread, its local copies and then their snapshots.
        self._local_rows = matrix[shared_row_count:].reshape(
            thread_count, 2, replicated_row_count, padded_dim
        )

        self._packed_plan = PackedPlan.from_plan(plan, first_input_row=plan.word_count)
        word_offsets = self._packed_plan.entry_offsets[:: len(plan.terms)]
        self._max_entries_per_word = int(np.diff(word_offsets).max())
        sync_interval = max(_MAX_STALE_UPDATES // thread_count, _MIN_SYNC_INTERVAL)
        self._thread_weights = [
            ThreadWeights(
                matrix=input_tiles.view_matrix(matrix),
                output_matrix=output_tiles.view_matrix(matrix),
                first_input_row=np.uint64(plan.word_count),
                first_replicated_row=np.uint64(first_replicated_row),
                replicated_row_count=np.uint64(replicated_row_count),
                local_row_offset=np.uint64((2 * thread_index + 1) * replicated_row_count),
                update_counts=np.zeros(replicated_row_count + 1, np.uint16),
                sync_interval=np.uint16(sync_interval),
            )
            for thread_index in range(thread_count)
        ]

    def train_batch(self, batch: Batch, learning_rate: float, thread_index: int = 0) -> Loss:
        """Run stochastic gradient descent on `batch` as thread `thread_index`; return its loss."""
        workspace = Workspace.from_batch(
            batch,
            self._packed_plan,
            self._layout,
            find_max_block_span(batch),
            self._max_entries_per_word,
        )
        weights = self._thread_weights[thread_index]
        return Loss(
            *train_batch(weights, self._packed_plan, workspace, batch, float(learning_rate))
        )

    def _merge_local_copies(self, span: slice) -> None:
        for local_copies, snapshots in self._local_rows[:, :, span]:
            self._replicated_rows[span] += local_copies - snapshots
        self._reset_local_copies(span)

    def _reset_local_copies(self, span: slice) -> None:
        self._local_rows[:, :, span] = self._replicated_rows[span]

    def _map_replicated_rows(self, function: Callable[[slice], None]) -> None:
        """Call `function` in parallel on slices that cover the replicated rows."""
        spans = iter_slices(len(self._replicated_rows), _ROWS_PER_JOB)
        list(map_threads(function, spans, len(self._thread_weights)))

    def flush_updates(self) -> None:
        """Add the pending updates of every local copy to the shared rows."""
        self._map_replicated_rows(self._merge_local_copies)

    def download_weights(self) -> None:
        """Flush the updates. The host weights are views of the shared rows, and need no copy."""
        self.flush_updates()

    def upload_weights(self) -> None:
        """Reset every local copy to its shared row."""
        self._map_replicated_rows(self._reset_local_copies)
