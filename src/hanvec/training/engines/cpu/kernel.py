"""The CPU training kernel, for any plan.

All indices are unsigned, so that Numba emits no check for negative indices.
"""

from typing import Any

from numba import uint64

from hanvec.numeric.jit import inlined, kernel
from hanvec.numeric.simd import UINT64_ONE, UINT64_ZERO, get_unsigned_length
from hanvec.training.engines.base import Batch
from hanvec.training.engines.cpu.negatives import (
    Group,
    compute_hidden_gradients,
    compute_logits,
    compute_loss_gradients,
    fill_labels,
    update_negative_rows,
    update_target_rows,
)
from hanvec.training.engines.cpu.pooling import pool_inputs
from hanvec.training.engines.cpu.prefetch import (
    prefetch_next_tile,
    queue_input_rows,
    start_prefetching,
)
from hanvec.training.engines.cpu.rows import ThreadWeights, record_update
from hanvec.training.engines.cpu.scatter import scatter_gradients
from hanvec.training.engines.cpu.workspace import Block, Workspace
from hanvec.training.engines.packed_plan import PackedPlan


@inlined
def _locate_block(batch: Batch, first_example: Any) -> Block:
    """Return the block that starts at `first_example`, with the range of positions it reads."""
    remaining_count = get_unsigned_length(batch.target_positions) - first_example
    example_count = min(uint64(batch.block_size), remaining_count)
    start = stop = batch.target_positions[first_example]
    for example in range(first_example, first_example + example_count):
        start = min(start, batch.context_starts[example], batch.target_positions[example])
        stop = max(stop, batch.context_stops[example], batch.target_positions[example] + 1)
    return Block(first_example, example_count, uint64(start), uint64(stop))


@inlined
def _list_output_rows(batch: Batch, first_example: Any, output_rows: Any) -> None:
    """Write the negatives, then the targets, of the group that starts at `first_example`.

    An example past the end of `batch` is replaced by the last one.
    """
    group_size = uint64(batch.group_size)
    negative_count = uint64(batch.negative_ids.shape[1])
    last_example = get_unsigned_length(batch.target_positions) - UINT64_ONE
    group_index = min(first_example, last_example) // group_size
    for negative_index in range(negative_count):
        output_rows[negative_index] = batch.negative_ids[group_index, negative_index]
    for example in range(group_size):
        position = uint64(batch.target_positions[min(first_example + example, last_example)])
        output_rows[negative_count + example] = batch.word_ids[position]


@kernel
def find_max_block_span(batch: Batch) -> int:
    """Return the largest number of consecutive positions that any block of `batch` reads."""
    max_span = UINT64_ZERO
    example_count = get_unsigned_length(batch.target_positions)
    for first_example in range(UINT64_ZERO, example_count, uint64(batch.block_size)):
        block = _locate_block(batch, first_example)
        max_span = max(max_span, block.stop_position - block.start_position)
    return int(max_span)


@kernel
def train_batch(
    weights: ThreadWeights,
    plan: PackedPlan,
    workspace: Workspace,
    batch: Batch,
    learning_rate: float,
) -> tuple[float, int]:
    """Update `weights` with `batch`, and return the summed loss and the prediction count.

    The class of each argument documents the shapes and dtypes of its arrays.
    """
    group_size = uint64(batch.group_size)
    negative_count = uint64(batch.negative_ids.shape[1])
    example_count = get_unsigned_length(batch.target_positions)
    loss_sum = 0.0
    prediction_count = 0
    for first_example in range(UINT64_ZERO, example_count, uint64(batch.block_size)):
        block = _locate_block(batch, first_example)
        entry_count = pool_inputs(weights, plan, workspace, batch, block)
        for group_offset in range(UINT64_ZERO, block.example_count, group_size):
            group = Group(
                group_offset * plan.head_count,
                min(group_size, block.example_count - group_offset),
                plan.head_count,
                negative_count,
            )
            group_start = first_example + group_offset
            _list_output_rows(batch, group_start, workspace.output_rows)
            _list_output_rows(batch, group_start + group_size, workspace.prefetch_queue)
            queue_input_rows(weights, plan, workspace, batch, block.stop_position + group_offset)
            start_prefetching(weights, workspace)
            prediction_count += fill_labels(workspace, group)
            compute_logits(weights, workspace, group)
            compute_loss_gradients(workspace, group, learning_rate)
            compute_hidden_gradients(weights, workspace, group)
            update_negative_rows(weights, workspace, group)
            update_target_rows(weights, workspace, group)
            while prefetch_next_tile(weights, workspace):
                pass
        scatter_gradients(weights, plan, workspace, block)
        for entry_index in range(entry_count):
            record_update(weights, workspace.entries[entry_index].row)
        for lane in range(get_unsigned_length(workspace.loss_lanes)):
            loss_sum += workspace.loss_lanes[lane]
            workspace.loss_lanes[lane] = 0
    return loss_sum, prediction_count
