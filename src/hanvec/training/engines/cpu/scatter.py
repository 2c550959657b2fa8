"""The backward pass of the input layer: adding a block's hidden gradients to its input rows.

The rows of each word are written once, however many windows contain the word. A sweep over the
positions keeps their update in registers: it adds a window's gradient at the boundary where the
window starts, and subtracts it at the boundary where the window stops.
"""

from typing import Any

from numba import float32, uint64

from hanvec.numeric.jit import inlined
from hanvec.numeric.simd import (
    UINT64_ONE,
    add_scaled_vector,
    get_unsigned_length,
    load_vector,
    make_zero_vector,
    prefetch_element,
)
from hanvec.training.engines.cpu.rows import ThreadWeights, iter_column_tiles
from hanvec.training.engines.cpu.workspace import ENTRY_PREFETCH_DISTANCE, Block, Workspace
from hanvec.training.engines.packed_plan import PackedPlan


@inlined
def _insert_boundary(
    workspace: Workspace, index: Any, position: Any, prediction: Any, factor: Any
) -> None:
    """Write `workspace.boundaries[index]`, and prepend it to the linked list of `position`."""
    boundary = workspace.boundaries[index]
    boundary.next_index = workspace.first_boundaries[position]
    boundary.prediction = prediction
    boundary.factor = factor
    workspace.first_boundaries[position] = index


@inlined
def _list_boundaries(plan: PackedPlan, workspace: Workspace, block: Block, term_index: Any) -> None:
    """Fill `workspace.boundaries` and `workspace.first_boundaries` for one term."""
    term = plan.terms[term_index]
    for position in range(block.stop_position - block.start_position + UINT64_ONE):
        workspace.first_boundaries[position] = 0
    index = UINT64_ONE
    for example in range(block.example_count):
        window = workspace.windows[term_index, example]
        prediction = example * plan.head_count + term.head_index
        for start, stop, multiplier in (
            (window.start, window.stop, term.from_context),
            (window.target, window.target + UINT64_ONE, window.target_correction),
        ):
            if multiplier:
                factor = multiplier * window.update_factor
                _insert_boundary(workspace, index, start, prediction, factor)
                _insert_boundary(workspace, index + UINT64_ONE, stop, prediction, -factor)
                index += uint64(2)


@inlined
def scatter_gradients(
    weights: ThreadWeights, plan: PackedPlan, workspace: Workspace, block: Block
) -> None:
    """Add `workspace.hidden_gradients` to the input rows that formed each hidden vector."""
    matrix = weights.matrix
    entries = workspace.entries
    gradients = workspace.hidden_gradients
    for term_index in range(get_unsigned_length(plan.terms)):
        divides_gradient = plan.terms[term_index].divides_gradient
        offsets = workspace.entry_offsets[term_index]
        _list_boundaries(plan, workspace, block, term_index)
        for tile in iter_column_tiles(matrix):
            delta = make_zero_vector(gradients)
            for position in range(block.stop_position - block.start_position):
                boundary_index = workspace.first_boundaries[position]
                while boundary_index:
                    boundary = workspace.boundaries[boundary_index]
                    delta += boundary.factor * load_vector(gradients, (boundary.prediction, tile))
                    boundary_index = boundary.next_index
                for index in range(offsets[position], offsets[position + UINT64_ONE]):
                    prefetch_element(matrix, (entries[index + ENTRY_PREFETCH_DISTANCE].row, tile))
                    weight = entries[index].weight if divides_gradient else float32(1)
                    add_scaled_vector(matrix, (entries[index].row, tile), weight, delta)
