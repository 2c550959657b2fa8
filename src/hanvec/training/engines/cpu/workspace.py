"""The scratch buffers of one call of the CPU kernel, which cannot allocate memory."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hanvec.core.arrays import Float32Array, Float64Array
from hanvec.numeric.simd import LANES, allocate_aligned_zeros, view_as_simd
from hanvec.training.engines.base import Batch
from hanvec.training.engines.cpu.tiles import LOGIT_TILE_ROWS, SIGMOID_TILE_WIDTH, RowLayout
from hanvec.training.engines.packed_plan import PackedPlan

ENTRY_PREFETCH_DISTANCE = np.uint64(4)
"""The number of `Workspace.entries` by which a row's prefetch precedes its use."""

_WINDOW_DTYPE = np.dtype(
    [
        # Positions relative to the block.
        ("start", np.uint64),
        ("stop", np.uint64),
        ("target", np.uint64),
        # The multiple of the target's rows (-1, 0 or 1) to add to the window's sum, so that the
        # target is included exactly if the term has `from_target`.
        ("target_correction", np.float32),
        # The factor from that sum to the hidden vector.
        ("scale", np.float32),
        # The factor from the hidden gradient to a row's update.
        ("update_factor", np.float32),
    ],
    align=True,
)
_BOUNDARY_DTYPE = np.dtype(
    [("next_index", np.uint32), ("prediction", np.uint32), ("factor", np.float32)], align=True
)


def _round_up(value: int, multiple: int) -> int:
    return -(-value // multiple) * multiple


class Block(NamedTuple):
    """Consecutive examples that update the input rows together. All fields are uint64."""

    first_example: Any
    example_count: Any
    start_position: Any
    stop_position: Any
    """The examples read the words in `Batch.word_ids[start_position:stop_position]`."""


class Workspace(NamedTuple):
    """One thread's buffers. Arrays of `np.void` hold records or SIMD vectors of float32.

    A prediction is a pair of an example and a head, with index `example * head count + head`.
    """

    # For one term, by position. Shape (the longest block span + 1,).
    prefix_sums: NDArray[np.void]
    """One column tile of the weighted sum of the rows before each position."""
    weight_prefix_sums: Float64Array
    """The sum of the weights of those rows."""
    first_boundaries: NDArray[np.uint32]
    """The index in `boundaries` of the first node of each position's linked list."""

    boundaries: NDArray[np.void]
    """`_BOUNDARY_DTYPE`, for one term. Each adds `factor` times the gradient of `prediction` to the
    update of its position and of all later ones. Index 0 terminates a list."""

    # For one block.
    entries: NDArray[np.void]
    """The plan's entries by term and then by position, with rows from `get_local_row`."""
    entry_offsets: NDArray[np.uint64]
    """Shape (term count, the longest block span + 1): each position's first index in `entries`."""
    windows: NDArray[np.void]
    """`_WINDOW_DTYPE`, shape (term count, block size)."""
    has_inputs: NDArray[np.bool_]
    """For each prediction, whether it has at least one input row."""
    hidden_vectors: NDArray[np.void]
    """Shape (prediction count, input tile count)."""
    hidden_gradients: NDArray[np.void]
    """Indexed like `hidden_vectors`, and scaled by the learning rate. A group's gradients overwrite
    the previous group's hidden vectors, whose memory is still in the cache."""
    output_layer_vectors: NDArray[np.void]
    output_layer_gradients: NDArray[np.void]
    """Views of those two arrays with the column tiles of the output layer."""

    # For one group.
    output_rows: NDArray[np.uint64]
    """The negatives, then the target of each example."""
    target_rows: NDArray[np.uint64]
    """The target of each prediction, padded to an even count."""
    pair_rows: NDArray[np.uint64]
    """The negatives, the targets of one pair of predictions, and padding to whole logit tiles."""
    prefetch_queue: NDArray[np.uint64]
    """The output rows of the next group, then word rows of the next block."""
    prefetch_cursor: NDArray[np.uint64]
    """The index in `prefetch_queue` and the column tile of the next prefetch."""

    # One element for each logit of the group, padded to a multiple of SIGMOID_TILE_WIDTH.
    logit_lanes: NDArray[np.void]
    """Partial dot products. A logit is the sum of its vector's lanes."""
    labels: Float32Array
    """1 for a target, -1 for a negative, and 0 for a logit that is masked."""
    scaled_gradients: Float32Array
    """The learning rate times the derivative of the log-likelihood with respect to the logit."""
    labels_simd: NDArray[np.void]
    """A view of `labels`."""
    scaled_gradients_simd: NDArray[np.void]
    """A view of `scaled_gradients`."""

    loss_lanes: Float32Array
    """Shape (SIGMOID_TILE_WIDTH,): partial sums of the block's loss."""
    loss_simd: NDArray[np.void]
    """A view of `loss_lanes`."""

    @classmethod
    def from_batch(
        cls,
        batch: Batch,
        plan: PackedPlan,
        layout: RowLayout,
        max_block_span: int,
        max_entries_per_word: int,
    ) -> Self:
        """Allocate buffers for `batch`, whose blocks read at most `max_block_span` positions."""
        negative_count = batch.negative_ids.shape[1]
        predictions_per_group = batch.group_size * int(plan.head_count)
        predictions_per_block = batch.block_size * int(plan.head_count)
        tile_width = layout.input_tiles.tile_width
        hidden_gradients = allocate_aligned_zeros(
            predictions_per_group + predictions_per_block, layout.padded_dim
        )
        hidden_vectors = hidden_gradients[predictions_per_group:]
        pair_row_count = _round_up(negative_count + 2, LOGIT_TILE_ROWS)
        padded_prediction_count = _round_up(predictions_per_group, 2)
        padded_logit_count = _round_up(padded_prediction_count * pair_row_count, SIGMOID_TILE_WIDTH)
        labels = allocate_aligned_zeros(padded_logit_count)
        scaled_gradients = allocate_aligned_zeros(padded_logit_count)
        loss_lanes = allocate_aligned_zeros(SIGMOID_TILE_WIDTH)
        return cls(
            prefix_sums=view_as_simd(
                allocate_aligned_zeros((max_block_span + 1) * tile_width), tile_width
            ),
            weight_prefix_sums=np.zeros(max_block_span + 1),
            first_boundaries=np.zeros(max_block_span + 1, np.uint32),
            boundaries=np.zeros(4 * batch.block_size + 1, _BOUNDARY_DTYPE),
            has_inputs=np.zeros(predictions_per_block, bool),
            hidden_vectors=layout.input_tiles.view_matrix(hidden_vectors),
            hidden_gradients=layout.input_tiles.view_matrix(hidden_gradients),
            output_layer_vectors=layout.output_tiles.view_matrix(hidden_vectors),
            output_layer_gradients=layout.output_tiles.view_matrix(hidden_gradients),
            entries=np.zeros(
                max_block_span * max_entries_per_word + int(ENTRY_PREFETCH_DISTANCE),
                plan.entries.dtype,
            ),
            entry_offsets=np.zeros((len(plan.terms), max_block_span + 1), np.uint64),
            windows=np.zeros((len(plan.terms), batch.block_size), _WINDOW_DTYPE),
            output_rows=np.zeros(negative_count + batch.group_size, np.uint64),
            prefetch_queue=np.zeros(negative_count + 2 * batch.group_size, np.uint64),
            prefetch_cursor=np.zeros(2, np.uint64),
            target_rows=np.zeros(padded_prediction_count, np.uint64),
            pair_rows=np.zeros(pair_row_count, np.uint64),
            logit_lanes=view_as_simd(allocate_aligned_zeros(padded_logit_count * LANES)),
            labels=labels,
            scaled_gradients=scaled_gradients,
            labels_simd=view_as_simd(labels, SIGMOID_TILE_WIDTH),
            scaled_gradients_simd=view_as_simd(scaled_gradients, SIGMOID_TILE_WIDTH),
            loss_lanes=loss_lanes,
            loss_simd=view_as_simd(loss_lanes, SIGMOID_TILE_WIDTH),
        )
