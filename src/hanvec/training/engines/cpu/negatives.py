"""The output layer: negative sampling for one group of examples, which share their negatives.

The three matrix products are tiled for registers. Each takes one operand's rows in pairs, so a
loaded register feeds two multiply-adds. A pair of predictions has a logit for each of its
`Workspace.pair_rows`, and those of the other prediction's target and of the padding are masked.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import float32, uint64
from numba.np.unsafe.ndarray import to_fixed_tuple

from hanvec.numeric.jit import inlined
from hanvec.numeric.simd import (
    UINT64_ONE,
    UINT64_ZERO,
    accumulate_pair,
    add_scaled_vector,
    get_unsigned_length,
    load_vector,
    make_zero_vector,
    store_dot_products,
    store_vector,
    sum_lanes,
)
from hanvec.training.engines.cpu.prefetch import prefetch_next_tile
from hanvec.training.engines.cpu.rows import ThreadWeights, iter_column_tiles
from hanvec.training.engines.cpu.tiles import LOGIT_TILE_ROWS, SIGMOID_TILE_WIDTH
from hanvec.training.engines.cpu.workspace import Workspace

# The sigmoid is saturated beyond this magnitude, which is also the domain of `_approximate_exp`.
_MAX_LOGIT = 16.0
_PAIR_SIZE = np.uint64(2)


class Group(NamedTuple):
    """Consecutive examples that share their negatives. All fields are uint64."""

    first_prediction: Any
    """The index in the block of the group's first prediction."""
    example_count: Any
    head_count: Any
    negative_count: Any


@inlined
def _locate_logit(workspace: Workspace, prediction: Any, row_index: Any) -> Any:
    """Return the index of the logit of `prediction` and `workspace.pair_rows[row_index]`."""
    index_in_pair = prediction % _PAIR_SIZE
    first_logit = (prediction - index_in_pair) * get_unsigned_length(workspace.pair_rows)
    return first_logit + _PAIR_SIZE * row_index + index_in_pair


@inlined
def _locate_target_logit(workspace: Workspace, group: Group, prediction: Any) -> Any:
    """Return the index of the logit of `prediction` and its own target."""
    return _locate_logit(workspace, prediction, group.negative_count + prediction % _PAIR_SIZE)


@inlined
def fill_labels(workspace: Workspace, group: Group) -> int:
    """Fill `workspace.labels` and `workspace.target_rows` for each prediction of `group`.

    Returns the number of predictions that have at least one input row.
    """
    rows = workspace.output_rows
    for logit in range(get_unsigned_length(workspace.labels)):
        workspace.labels[logit] = 0
    prediction_count = 0
    for example in range(group.example_count):
        target_row = rows[group.negative_count + example]
        for prediction in range(
            example * group.head_count, (example + UINT64_ONE) * group.head_count
        ):
            workspace.target_rows[prediction] = target_row
            has_inputs = workspace.has_inputs[group.first_prediction + prediction]
            for row_index in range(group.negative_count):
                logit = _locate_logit(workspace, prediction, row_index)
                workspace.labels[logit] = -float32(has_inputs & (rows[row_index] != target_row))
            workspace.labels[_locate_target_logit(workspace, group, prediction)] = has_inputs
            prediction_count += has_inputs
    return prediction_count


@inlined
def compute_logits(weights: ThreadWeights, workspace: Workspace, group: Group) -> None:
    """Fill `workspace.logit_lanes` for each prediction of `group`."""
    negative_count = group.negative_count
    prediction_count = group.example_count * group.head_count
    rows = workspace.pair_rows
    for row_index in range(get_unsigned_length(rows)):
        rows[row_index] = workspace.output_rows[min(row_index, negative_count)]
    for first in range(UINT64_ZERO, prediction_count, _PAIR_SIZE):
        second = min(first + UINT64_ONE, prediction_count - UINT64_ONE)
        rows[negative_count] = workspace.target_rows[first]
        rows[negative_count + UINT64_ONE] = workspace.target_rows[second]
        for row_index in range(UINT64_ZERO, get_unsigned_length(rows), uint64(LOGIT_TILE_ROWS)):
            prefetch_next_tile(weights, workspace)
            store_dot_products(
                workspace.logit_lanes,
                _locate_logit(workspace, first, row_index),
                workspace.output_layer_vectors,
                (group.first_prediction + first, group.first_prediction + second),
                weights.output_matrix,
                to_fixed_tuple(rows[row_index:], LOGIT_TILE_ROWS),
            )


@inlined
def _approximate_exp(x: Any) -> Any:
    """Return e^x to four digits for |x| <= 16: a Taylor series of x / 32, squared five times."""
    x = x * (1 / 32)
    y = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720))))))
    for _ in range(5):
        y = y * y
    return y


@inlined
def compute_loss_gradients(workspace: Workspace, group: Group, learning_rate: float) -> None:
    """Fill `workspace.scaled_gradients` from the logits, and add to `workspace.loss_lanes`."""
    loss = load_vector(workspace.loss_simd, UINT64_ZERO)
    for simd_index in range(get_unsigned_length(workspace.labels_simd)):
        label = load_vector(workspace.labels_simd, simd_index)
        negative_margin = 0 - label * sum_lanes(
            workspace.logit_lanes, simd_index * uint64(SIGMOID_TILE_WIDTH), label
        )
        error_odds = _approximate_exp(max(min(negative_margin, _MAX_LOGIT), -_MAX_LOGIT))
        scaled_gradient = learning_rate * label * error_odds / (1 + error_odds)
        store_vector(workspace.scaled_gradients_simd, simd_index, scaled_gradient)
        # log(1 + e^x) = max(x, 0) + 2 atanh(u), where u = 1 / (1 + 2 e^|x|) is at most 1/3.
        u = min(error_odds, 1) / (error_odds + 1 + max(error_odds, 1))
        u_squared = u * u
        twice_atanh = u * (2 + u_squared * (2 / 3 + u_squared * (2 / 5 + u_squared * (2 / 7))))
        loss += label * label * (max(negative_margin, 0) + twice_atanh)
    store_vector(workspace.loss_simd, UINT64_ZERO, loss)


@inlined
def compute_hidden_gradients(weights: ThreadWeights, workspace: Workspace, group: Group) -> None:
    """Backpropagate `workspace.scaled_gradients` into `workspace.hidden_gradients`."""
    prediction_count = group.example_count * group.head_count
    matrix = weights.output_matrix
    factors = workspace.scaled_gradients
    gradients = workspace.output_layer_gradients
    for first in range(UINT64_ZERO, prediction_count, _PAIR_SIZE):
        second = first + UINT64_ONE
        first_factor = factors[_locate_target_logit(workspace, group, first)]
        second_factor = factors[_locate_target_logit(workspace, group, second)]
        for tile in iter_column_tiles(matrix):
            prefetch_next_tile(weights, workspace)
            sums = (
                first_factor * load_vector(matrix, (workspace.target_rows[first], tile)),
                second_factor * load_vector(matrix, (workspace.target_rows[second], tile)),
            )
            for row_index in range(group.negative_count):
                logit = _locate_logit(workspace, first, row_index)
                factor_pair = (factors[logit], factors[logit + UINT64_ONE])
                output_index = (workspace.output_rows[row_index], tile)
                sums = accumulate_pair(sums, factor_pair, matrix, output_index)
            store_vector(gradients, (group.first_prediction + first, tile), sums[0])
            if second < prediction_count:
                store_vector(gradients, (group.first_prediction + second, tile), sums[1])


@inlined
def update_negative_rows(weights: ThreadWeights, workspace: Workspace, group: Group) -> None:
    """Apply the updates of every prediction of `group` to the output row of each negative."""
    matrix = weights.output_matrix
    rows = workspace.output_rows
    factors = workspace.scaled_gradients
    hidden_vectors = workspace.output_layer_vectors
    for first in range(UINT64_ZERO, group.negative_count, _PAIR_SIZE):
        second = first + UINT64_ONE
        for tile in iter_column_tiles(matrix):
            prefetch_next_tile(weights, workspace)
            # The sums exclude the rows' values, because the two negatives may be the same row.
            sums = (make_zero_vector(matrix), make_zero_vector(matrix))
            for prediction in range(group.example_count * group.head_count):
                logit = _locate_logit(workspace, prediction, first)
                factor_pair = (factors[logit], factors[logit + _PAIR_SIZE])
                hidden_index = (group.first_prediction + prediction, tile)
                sums = accumulate_pair(sums, factor_pair, hidden_vectors, hidden_index)
            add_scaled_vector(matrix, (rows[first], tile), 1, sums[0])
            if second < group.negative_count:
                add_scaled_vector(matrix, (rows[second], tile), 1, sums[1])


@inlined
def update_target_rows(weights: ThreadWeights, workspace: Workspace, group: Group) -> None:
    """Apply the updates of each example of `group` to the output row of its target."""
    for example in range(group.example_count):
        target_row = workspace.output_rows[group.negative_count + example]
        for tile in iter_column_tiles(weights.matrix):
            output = load_vector(weights.matrix, (target_row, tile))
            for prediction in range(
                example * group.head_count, (example + UINT64_ONE) * group.head_count
            ):
                logit = _locate_target_logit(workspace, group, prediction)
                hidden_index = (group.first_prediction + prediction, tile)
                hidden = load_vector(workspace.hidden_vectors, hidden_index)
                output += workspace.scaled_gradients[logit] * hidden
            store_vector(weights.matrix, (target_row, tile), output)
