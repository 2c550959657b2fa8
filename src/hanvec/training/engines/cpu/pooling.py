"""The forward pass of the input layer: pooling the rows of a block into hidden vectors.

The rows of each word are read once, however many windows contain the word, and a window's sum is
the difference of two prefix sums. One term and one column tile are processed at a time, so that
the prefix sums fit in the L1 cache.
"""

from typing import Any

from numba import float32, uint64

from hanvec.numeric.jit import inlined
from hanvec.numeric.simd import (
    UINT64_ONE,
    UINT64_ZERO,
    get_unsigned_length,
    load_vector,
    make_zero_vector,
    prefetch_element,
    store_vector,
)
from hanvec.training.engines.base import Batch
from hanvec.training.engines.cpu.rows import ThreadWeights, get_local_row, iter_column_tiles
from hanvec.training.engines.cpu.workspace import ENTRY_PREFETCH_DISTANCE, Block, Workspace
from hanvec.training.engines.packed_plan import PackedPlan

# A term whose weights sum to at most this value has no input rows for the example.
_MIN_TOTAL_WEIGHT = 1e-9


@inlined
def _list_entries(
    weights: ThreadWeights,
    plan: PackedPlan,
    workspace: Workspace,
    batch: Batch,
    block: Block,
    term_index: Any,
    entry_count: Any,
) -> Any:
    """Append one term's entries to the `entry_count` in `workspace.entries`; return the new count.

    Also fills `workspace.entry_offsets` and `workspace.weight_prefix_sums` for the term.
    """
    weight_sum = 0.0
    workspace.entry_offsets[term_index, 0] = entry_count
    for position in range(block.stop_position - block.start_position):
        word_id = uint64(batch.word_ids[block.start_position + position])
        index = word_id * get_unsigned_length(plan.terms) + term_index
        for entry_index in range(plan.entry_offsets[index], plan.entry_offsets[index + UINT64_ONE]):
            entry = plan.entries[entry_index]
            workspace.entries[entry_count].row = get_local_row(weights, entry.row)
            workspace.entries[entry_count].weight = entry.weight
            entry_count += UINT64_ONE
            weight_sum += entry.weight
        workspace.entry_offsets[term_index, position + UINT64_ONE] = entry_count
        workspace.weight_prefix_sums[position + UINT64_ONE] = weight_sum
    return entry_count


@inlined
def _list_windows(
    plan: PackedPlan, workspace: Workspace, batch: Batch, block: Block, term_index: Any
) -> None:
    """Fill `workspace.windows` and `workspace.has_inputs` for one term, from its weight sums."""
    term = plan.terms[term_index]
    weight_sums = workspace.weight_prefix_sums
    for example in range(block.example_count):
        index = block.first_example + example
        start = uint64(batch.context_starts[index]) - block.start_position
        stop = uint64(batch.context_stops[index]) - block.start_position
        target = uint64(batch.target_positions[index]) - block.start_position
        is_target_in_window = float32((start <= target) & (target < stop))
        target_correction = term.from_target - term.from_context * is_target_in_window
        total_weight = term.from_context * (weight_sums[stop] - weight_sums[start])
        total_weight += target_correction * (weight_sums[target + UINT64_ONE] - weight_sums[target])
        has_inputs = total_weight > _MIN_TOTAL_WEIGHT
        scale = term.weight_in_head / float32(total_weight) if has_inputs else float32(0)

        window = workspace.windows[term_index, example]
        window.start, window.stop, window.target = start, stop, target
        window.target_correction = target_correction
        window.scale = scale
        window.update_factor = term.learning_rate_factor * (
            scale if term.divides_gradient else float32(has_inputs)
        )
        prediction = example * plan.head_count + term.head_index
        if not term.is_first_in_head:
            has_inputs |= workspace.has_inputs[prediction]
        workspace.has_inputs[prediction] = has_inputs


@inlined
def _compute_prefix_sums(
    weights: ThreadWeights, workspace: Workspace, block: Block, term_index: Any, tile: Any
) -> None:
    """Fill `workspace.prefix_sums` for one term and tile."""
    entries = workspace.entries
    offsets = workspace.entry_offsets[term_index]
    row_sum = make_zero_vector(workspace.prefix_sums)
    for position in range(block.stop_position - block.start_position):
        for index in range(offsets[position], offsets[position + UINT64_ONE]):
            prefetch_element(weights.matrix, (entries[index + ENTRY_PREFETCH_DISTANCE].row, tile))
            entry = entries[index]
            row_sum += entry.weight * load_vector(weights.matrix, (entry.row, tile))
        store_vector(workspace.prefix_sums, position + UINT64_ONE, row_sum)


@inlined
def _sum_range(prefix_sums: Any, start: Any, stop: Any) -> Any:
    """Return the weighted sum of the rows at the positions [`start`, `stop`)."""
    return load_vector(prefix_sums, stop) - load_vector(prefix_sums, start)


@inlined
def pool_inputs(
    weights: ThreadWeights, plan: PackedPlan, workspace: Workspace, batch: Batch, block: Block
) -> Any:
    """Fill the entries, windows and hidden vectors of `block`; return the number of entries."""
    prefix_sums = workspace.prefix_sums
    entry_count = UINT64_ZERO
    for term_index in range(get_unsigned_length(plan.terms)):
        term = plan.terms[term_index]
        entry_count = _list_entries(weights, plan, workspace, batch, block, term_index, entry_count)
        _list_windows(plan, workspace, batch, block, term_index)
        for tile in iter_column_tiles(weights.matrix):
            _compute_prefix_sums(weights, workspace, block, term_index, tile)
            for example in range(block.example_count):
                window = workspace.windows[term_index, example]
                prediction = example * plan.head_count + term.head_index
                hidden = make_zero_vector(prefix_sums)
                if not term.is_first_in_head:
                    hidden = load_vector(workspace.hidden_vectors, (prediction, tile))
                if term.from_context:
                    hidden += window.scale * _sum_range(prefix_sums, window.start, window.stop)
                if window.target_correction:
                    target_sum = _sum_range(prefix_sums, window.target, window.target + UINT64_ONE)
                    hidden += window.scale * window.target_correction * target_sum
                store_vector(workspace.hidden_vectors, (prediction, tile), hidden)
    return entry_count
