"""The training schedule: the order of the corpus in each epoch, and the learning-rate decay.

The corpus is divided into chunks, which are shuffled in each epoch. An epoch consists of a fixed
number of batches of chunks, and a step is one or more consecutive batches.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numba import uint64

from hanvec.core.arrays import Int32Array, Int64Array, release_mapped_pages
from hanvec.corpus.corpus import LINE_END_ID
from hanvec.numeric.jit import inlined, kernel
from hanvec.training.models.settings import Settings

# Small chunks mix a corpus that is sorted by source. They grow if there are too many to shuffle.
_MIN_TOKENS_PER_CHUNK = 1 << 10
_MAX_CHUNK_COUNT = 1 << 20
# Large batches amortise the Python overhead, but a run needs enough of them for the learning rate
# to decay smoothly.
_MAX_TOKENS_PER_BATCH = 1 << 16
_MIN_BATCHES_PER_RUN = 1 << 9
_MIN_LEARNING_RATE_FACTOR = 1e-4
# Releasing mapped pages interrupts every thread, but reading one chunk can map a whole 2 MB page.
_CHUNKS_PER_PAGE_RELEASE = 64


@inlined
def _find_chunk_boundary(token_ids: Int32Array, position: int, max_distance: int) -> int:
    """Return the first line start within `max_distance` from `position` on, or else `position`."""
    if 0 < position < len(token_ids):
        for boundary in range(position, min(position + max_distance, len(token_ids) + 1)):
            if token_ids[boundary - 1] == LINE_END_ID:
                return boundary
    return min(position, len(token_ids))


@kernel
def _copy_chunks(
    token_ids: Int32Array, chunk_indices: Int64Array, chunk_size: int, output: Int32Array
) -> int:
    """Concatenate chunks, each followed by LINE_END_ID, and return the number of ids written.

    Args:
        token_ids: int32, shape (n,); the whole corpus.
        chunk_indices: int64, shape (k,); the chunks to copy, in order.
        chunk_size: The nominal number of tokens in a chunk, before it is aligned to whole lines.
        output: int32, shape (k * (2 * `chunk_size` + 1),).
    """
    length = 0
    for chunk_index in chunk_indices:
        start = _find_chunk_boundary(token_ids, chunk_index * chunk_size, chunk_size)
        stop = _find_chunk_boundary(token_ids, (chunk_index + 1) * chunk_size, chunk_size)
        for offset in range(stop - start):
            output[uint64(length + offset)] = token_ids[uint64(start + offset)]
        output[length + stop - start] = LINE_END_ID
        length += stop - start + 1
    return length


class Step(NamedTuple):
    """Consecutive batches of one epoch, which an engine trains in one call."""

    epoch_index: int
    first_batch: int
    batch_count: int
    chunk_indices: Int64Array
    releases_pages: bool
    """Whether loading this step also releases the corpus's mapped pages."""


class StepInput(NamedTuple):
    """Everything that a process without access to the corpus needs to train one step."""

    token_ids: Int32Array
    seed: np.random.SeedSequence
    learning_rate: float
    batch_count: int


class Schedule:
    """The steps of a run. It does not change after construction, so threads may share it.

    The batches do not depend on the device, so a checkpoint's batch index is valid on any device.
    """

    def __init__(
        self, token_ids: Int32Array, settings: Settings, preferred_steps_per_epoch: float = math.inf
    ) -> None:
        """Divide the corpus `token_ids` into batches, for `settings` with resolved defaults.

        Batches are merged into steps if `preferred_steps_per_epoch` is below their number.
        """
        assert settings.epochs
        self.epoch_count = settings.epochs
        self.initial_learning_rate = settings.lr
        self._seed = settings.seed
        self._token_ids = token_ids
        self._chunk_size = max(_MIN_TOKENS_PER_CHUNK, len(token_ids) // _MAX_CHUNK_COUNT)
        self._chunk_count = -(-len(token_ids) // self._chunk_size)

        run_token_count = len(token_ids) * self.epoch_count
        tokens_per_batch = min(_MAX_TOKENS_PER_BATCH, run_token_count // _MIN_BATCHES_PER_RUN)
        chunks_per_batch = max(1, tokens_per_batch // self._chunk_size)
        self.batches_per_epoch = -(-self._chunk_count // chunks_per_batch)
        steps_per_epoch = max(preferred_steps_per_epoch, _MIN_BATCHES_PER_RUN / self.epoch_count, 1)
        self._batches_per_step = max(1, int(self.batches_per_epoch / steps_per_epoch))

    def derive_seed(self, *spawn_key: int) -> np.random.SeedSequence:
        """Return the run's independent seed for `spawn_key`.

        The key is empty for the initial weights, the epoch index for an epoch's shuffle, and the
        epoch and batch indices for a step's sampling.
        """
        return np.random.SeedSequence(self._seed, spawn_key=spawn_key)

    def list_steps(self, epoch_index: int, first_batch: int = 0) -> list[Step]:
        """Return the steps of epoch `epoch_index`, from batch `first_batch` to its end."""
        rng = np.random.default_rng(self.derive_seed(epoch_index))
        chunk_order = rng.permutation(self._chunk_count)
        batch_count = self.batches_per_epoch
        batch_boundaries = [*range(first_batch, batch_count, self._batches_per_step), batch_count]
        steps = []
        for start_batch, stop_batch in pairwise(batch_boundaries):
            start = start_batch * self._chunk_count // batch_count
            stop = stop_batch * self._chunk_count // batch_count
            releases_pages = start // _CHUNKS_PER_PAGE_RELEASE < stop // _CHUNKS_PER_PAGE_RELEASE
            steps.append(
                Step(
                    epoch_index=epoch_index,
                    first_batch=start_batch,
                    batch_count=stop_batch - start_batch,
                    chunk_indices=chunk_order[start:stop],
                    releases_pages=releases_pages,
                )
            )
        return steps

    def get_learning_rate(self, epoch_index: int, batch_index: int) -> float:
        """Return the learning rate of one batch. It decays linearly over the run."""
        completed_batch_count = epoch_index * self.batches_per_epoch + batch_index
        completed_fraction = completed_batch_count / (self.epoch_count * self.batches_per_epoch)
        return self.initial_learning_rate * max(1 - completed_fraction, _MIN_LEARNING_RATE_FACTOR)

    def load_step_input(self, step: Step) -> StepInput:
        """Return the tokens of `step`, copied from the corpus, with its seed and learning rate."""
        buffer = np.empty((2 * self._chunk_size + 1) * len(step.chunk_indices), np.int32)
        length = _copy_chunks(self._token_ids, step.chunk_indices, self._chunk_size, buffer)
        if step.releases_pages:
            release_mapped_pages(self._token_ids)
        return StepInput(
            token_ids=buffer[:length],
            seed=self.derive_seed(step.epoch_index, step.first_batch),
            learning_rate=self.get_learning_rate(step.epoch_index, step.first_batch),
            batch_count=step.batch_count,
        )
