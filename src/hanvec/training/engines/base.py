"""The engine interface, and the batches, weights and losses that pass through it."""

from typing import NamedTuple, Protocol

from hanvec.core.arrays import Float32Array, Int32Array


class Batch(NamedTuple):
    """Training examples with every random choice made, so that all engines compute one result.

    An example is a target word and its context. A position is an index into `word_ids`.
    """

    word_ids: Int32Array
    """The text that remains after subsampling."""
    target_positions: Int32Array
    """For each example, the position of the word to predict."""
    context_starts: Int32Array
    context_stops: Int32Array
    """An example's context is `word_ids[start:stop]`, excluding the target's position."""
    negative_ids: Int32Array
    """Word ids, with shape (group count, negative count)."""
    group_size: int
    """The number of consecutive examples that share their negatives."""
    block_size: int
    """The number of consecutive examples whose updates an engine may sum before applying them.
    It is a multiple of `group_size`."""


class Weights(NamedTuple):
    """The trainable matrices of a model, in host memory."""

    inputs: Float32Array
    outputs: Float32Array

    def to_arrays(self) -> dict[str, Float32Array]:
        """Return the matrices under their names in the checkpoint format."""
        return {"inputs": self.inputs, "outputs": self.outputs}


class Loss(NamedTuple):
    """The loss of one batch, computed before the updates of each prediction are applied."""

    negative_log_likelihood: float
    """The sum over all predictions, each with its target and its negatives."""
    prediction_count: float
    """The number of pairs of an example and a head that has at least one input row for it."""


class Engine[BatchType](Protocol):
    """Owns the weights, which start as zeros, and applies batches to them.

    `input_weights` and `output_weights` are in host memory. Call `download_weights` before reading
    them, and `upload_weights` after writing them. Neither call may overlap `train_batch`.
    """

    input_weights: Float32Array
    """Shape (input row count, dim)."""
    output_weights: Float32Array
    """Shape (word count, dim)."""

    def train_batch(self, batch: BatchType, learning_rate: float, thread_index: int = 0) -> Loss:
        """Run stochastic gradient descent on `batch`, and return its loss.

        Threads may call this concurrently, each with its own `thread_index`.
        """

    def flush_updates(self) -> None:
        """Make the updates of every thread visible to all later calls of `train_batch`."""

    def download_weights(self) -> None:
        """Update the host weights with the result of all earlier training."""

    def upload_weights(self) -> None:
        """Make later training start from the current values of the host weights."""
