"""The trainer interface, and the trainer that feeds one engine from several threads."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import NamedTuple, Protocol

from hanvec.core.errors import TrainingError
from hanvec.core.progress import Progress
from hanvec.core.threads import run_until_stopped
from hanvec.training.checkpoints import TrainingState
from hanvec.training.engines.base import Engine, Loss, Weights
from hanvec.training.models.settings import Settings
from hanvec.training.sampling.base import Sampler
from hanvec.training.schedule import Schedule, Step, StepInput

# The initial loss per prediction is (negative + 1) * ln 2. Above this multiple of it, training has
# diverged.
_MAX_LOSS_RATIO = 2.0
# Continuing on a few sentences starts at a high loss, because their own words are the negatives.
_MIN_CHECKED_PREDICTION_COUNT = 1000


class StepResult(NamedTuple):
    """The loss and size of one trained step."""

    loss: Loss
    token_count: int
    """The number of vocabulary words in the step, before subsampling."""
    batch_count: int

    def advance_state(self, state: TrainingState) -> None:
        """Add this step to the totals of the current epoch in `state`."""
        state.batch_count += self.batch_count
        state.loss_sum += self.loss.negative_log_likelihood
        state.prediction_count += self.loss.prediction_count
        state.token_count += self.token_count


class Trainer(Protocol):
    """Holds the weights of a run, and trains them on one machine or on a cluster."""

    def download_weights(self) -> Weights:
        """Return the current weights in host memory. The caller must not modify them."""

    def edit_weights(self) -> AbstractContextManager[Weights]:
        """Provide the current weights for modification; later training starts from the result."""

    def close(self) -> None:
        """Release the processes that the trainer started. The weights stay readable."""

    def train_epoch(
        self,
        schedule: Schedule,
        state: TrainingState,
        progress: Progress,
        should_pause: Callable[[], bool],
    ) -> None:
        """Train from `state` until the epoch ends or `should_pause` is true, and advance `state`.

        Raises TrainingError if the loss diverges.
        """


class LocalTrainer[BatchType]:
    """The `Trainer` for one engine. Each of `thread_count` threads samples and trains batches."""

    def __init__(
        self,
        engine: Engine[BatchType],
        sampler: Sampler[BatchType],
        settings: Settings,
        thread_count: int,
    ) -> None:
        self._engine = engine
        self._sampler = sampler
        self._settings = settings
        self.thread_count = thread_count

    def download_weights(self) -> Weights:
        self._engine.download_weights()
        return Weights(self._engine.input_weights, self._engine.output_weights)

    @contextmanager
    def edit_weights(self) -> Iterator[Weights]:
        yield self.download_weights()
        self._engine.upload_weights()

    def close(self) -> None:
        pass

    def _check_divergence(self, loss: Loss) -> None:
        max_mean_loss = _MAX_LOSS_RATIO * (self._settings.negative + 1) * math.log(2)
        prediction_count = max(loss.prediction_count, _MIN_CHECKED_PREDICTION_COUNT)
        # The comparison is negated so that a NaN loss also raises.
        if not loss.negative_log_likelihood <= max_mean_loss * prediction_count:
            raise TrainingError(
                f"training diverged with lr={self._settings.lr:g}, and no model was saved; lower lr"
            )

    def _train_step(self, step_input: StepInput, thread_index: int) -> StepResult:
        batch, token_count = self._sampler.sample_batch(step_input.token_ids, step_input.seed)
        loss = self._engine.train_batch(batch, step_input.learning_rate, thread_index)
        self._check_divergence(loss)
        return StepResult(loss, token_count, step_input.batch_count)

    def train_steps(self, step_inputs: Sequence[StepInput]) -> list[StepResult]:
        """Train on `step_inputs`, and return the results in order of completion.

        The caller may read and modify the host weights between calls. Raises TrainingError if the
        loss diverges.
        """
        results = []

        def run_step(step_input: StepInput, thread_index: int) -> bool:
            results.append(self._train_step(step_input, thread_index))
            return False

        self._engine.upload_weights()
        run_until_stopped(run_step, step_inputs, self.thread_count)
        self._engine.download_weights()
        return results

    def train_epoch(
        self,
        schedule: Schedule,
        state: TrainingState,
        progress: Progress,
        should_pause: Callable[[], bool],
    ) -> None:
        start_time = time.perf_counter()
        state_lock = threading.Lock()

        def run_step(step: Step, thread_index: int) -> bool:
            result = self._train_step(schedule.load_step_input(step), thread_index)
            with state_lock:
                result.advance_state(state)
            progress.trained(result.token_count)
            return should_pause()

        steps = schedule.list_steps(state.epoch_index, first_batch=state.batch_count)
        run_until_stopped(run_step, steps, self.thread_count)
        self._engine.flush_updates()
        state.elapsed_seconds += time.perf_counter() - start_time
