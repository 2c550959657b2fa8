"""The reference engine: negative sampling in plain NumPy, one prediction at a time."""

import numpy as np

from hanvec.core.arrays import Float32Array, Int32Array
from hanvec.training.engines.base import Batch, Loss
from hanvec.training.models.plan import Head, Plan

_Update = tuple[Int32Array, Float32Array]
"""Row indices, and the delta to add to each of those rows."""


def _list_input_rows(
    head: Head, context_ids: list[int], target_id: int
) -> tuple[Int32Array, Float32Array, Float32Array]:
    """List the input rows of one prediction.

    Returns:
        The rows; each row's coefficient in the hidden vector; and the factor that turns the
        hidden vector's gradient into each row's update.
    """
    rows, coefficients, update_factors = [], [], []
    for term in head:
        word_ids = list(context_ids) if term.from_context else []
        if term.from_target:
            word_ids.append(target_id)
        entries = [
            entry for word_id in word_ids for entry in zip(*term.rows_by_word[word_id], strict=True)
        ]
        total_weight = sum(weight for _, weight in entries)
        for row, weight in entries:
            coefficient = term.weight_in_head * weight / total_weight
            gradient_fraction = coefficient if term.divides_gradient else 1
            rows.append(row)
            coefficients.append(coefficient)
            update_factors.append(term.learning_rate_factor * gradient_fraction)
    return (
        np.array(rows, np.int32),
        np.array(coefficients, np.float32),
        np.array(update_factors, np.float32),
    )


def _apply_updates(weights: Float32Array, pending_updates: list[_Update]) -> None:
    """Add `pending_updates` to `weights`, and empty the list."""
    for rows, deltas in pending_updates:
        np.add.at(weights, rows, deltas)
    pending_updates.clear()


class ReferenceEngine:
    """The slow `Engine` that the others are tested against.

    Input rows are updated after each block. Output rows are updated after each group, or after
    each block with `updates_outputs_per_block`, as on a GPU. With groups and blocks of one
    example, this is textbook stochastic gradient descent.
    """

    def __init__(self, plan: Plan, dim: int, *, updates_outputs_per_block: bool = False) -> None:
        self._plan = plan
        self._updates_outputs_per_block = updates_outputs_per_block
        self.input_weights = np.zeros((plan.input_row_count, dim), np.float32)
        self.output_weights = np.zeros((plan.word_count, dim), np.float32)

    def flush_updates(self) -> None:
        """Do nothing: `train_batch` updates the host weights directly."""

    download_weights = upload_weights = flush_updates

    def train_batch(self, batch: Batch, learning_rate: float, thread_index: int = 0) -> Loss:
        """Run stochastic gradient descent on `batch`, and return its loss."""
        loss_sum = 0.0
        prediction_count = 0
        input_updates: list[_Update] = []
        output_updates: list[_Update] = []
        output_interval = batch.block_size if self._updates_outputs_per_block else batch.group_size
        for example, target_position in enumerate(batch.target_positions):
            target_id = batch.word_ids[target_position]
            window = range(batch.context_starts[example], batch.context_stops[example])
            context_ids = [
                batch.word_ids[position] for position in window if position != target_position
            ]
            negative_ids = batch.negative_ids[example // batch.group_size]
            output_rows = np.array([target_id, *negative_ids[negative_ids != target_id]], np.int32)
            labels = output_rows == target_id

            for head in self._plan.heads:
                rows, coefficients, update_factors = _list_input_rows(head, context_ids, target_id)
                if len(rows) == 0:
                    continue
                hidden_vector = coefficients @ self.input_weights[rows]
                logits = self.output_weights[output_rows] @ hidden_vector
                loss_sum += np.logaddexp(0, np.where(labels, -logits, logits)).sum()
                prediction_count += 1
                scaled_gradients = learning_rate * (labels - 1 / (1 + np.exp(-logits)))
                hidden_gradient = scaled_gradients @ self.output_weights[output_rows]
                output_updates.append((output_rows, np.outer(scaled_gradients, hidden_vector)))
                input_updates.append((rows, np.outer(update_factors, hidden_gradient)))

            if (example + 1) % output_interval == 0:
                _apply_updates(self.output_weights, output_updates)
            if (example + 1) % batch.block_size == 0:
                _apply_updates(self.input_weights, input_updates)
        _apply_updates(self.output_weights, output_updates)
        _apply_updates(self.input_weights, input_updates)
        return Loss(float(loss_sum), prediction_count)
