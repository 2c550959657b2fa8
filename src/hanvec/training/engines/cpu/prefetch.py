"""Prefetching the word rows of the next group and the next block, which are seldom in the cache."""

from typing import Any

from numba import uint64

from hanvec.numeric.jit import inlined
from hanvec.numeric.simd import (
    UINT64_ONE,
    UINT64_ZERO,
    get_unsigned_length,
    prefetch_element,
    prefetch_line,
)
from hanvec.training.engines.base import Batch
from hanvec.training.engines.cpu.rows import ThreadWeights
from hanvec.training.engines.cpu.workspace import Workspace
from hanvec.training.engines.packed_plan import PackedPlan


@inlined
def queue_input_rows(
    weights: ThreadWeights, plan: PackedPlan, workspace: Workspace, batch: Batch, position: Any
) -> None:
    """Prepare the input rows of the `batch.group_size` words of the next block from `position`.

    Their word rows are queued in `workspace.prefetch_queue`, and their entries are prefetched. So
    are the entry offsets of the words that the next call will cover.
    """
    group_size = uint64(batch.group_size)
    last_position = get_unsigned_length(batch.word_ids) - UINT64_ONE
    term_count = get_unsigned_length(plan.terms)
    queue_start = get_unsigned_length(workspace.output_rows)
    for offset in range(group_size):
        word_id = uint64(batch.word_ids[min(position + offset, last_position)])
        workspace.prefetch_queue[queue_start + offset] = weights.first_input_row + word_id
        prefetch_element(plan.entries, plan.entry_offsets[word_id * term_count])
        word_id = uint64(batch.word_ids[min(position + group_size + offset, last_position)])
        prefetch_element(plan.entry_offsets, word_id * term_count)


@inlined
def start_prefetching(weights: ThreadWeights, workspace: Workspace) -> None:
    """Prefetch the first cache line of each queued row, and rewind the queue.

    A TLB miss stalls even a prefetch. Issuing these together overlaps their page walks.
    """
    for index in range(get_unsigned_length(workspace.prefetch_queue)):
        prefetch_line(weights.matrix, (workspace.prefetch_queue[index], UINT64_ZERO))
    workspace.prefetch_cursor[0] = 0


@inlined
def prefetch_next_tile(weights: ThreadWeights, workspace: Workspace) -> bool:
    """Prefetch the next column tile of the queued rows; return False if none remains.

    Calls are interleaved with the arithmetic, because many prefetches at once stall the CPU.
    """
    cursor = workspace.prefetch_cursor
    index, tile = cursor[0], cursor[1]
    if index == get_unsigned_length(workspace.prefetch_queue):
        return False
    prefetch_element(weights.matrix, (workspace.prefetch_queue[index], tile))
    is_last_tile = tile + UINT64_ONE == uint64(weights.matrix.shape[1])
    cursor[0] = index + uint64(is_last_tile)
    cursor[1] = UINT64_ZERO if is_last_tile else tile + UINT64_ONE
    return True
