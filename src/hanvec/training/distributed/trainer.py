"""The trainer for a Ray cluster, which divides the steps of one schedule among replicas."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from ray.exceptions import ObjectLostError, RayActorError, RayTaskError

from hanvec.core.arrays import Float64Array
from hanvec.core.progress import Progress
from hanvec.core.threads import prefetch_items
from hanvec.parallel.ray_executor import RayExecutor
from hanvec.training.checkpoints import TrainingState
from hanvec.training.distributed.replicas import (
    ReplicaGroup,
    RoundReport,
    RowLoad,
    TrainerFactory,
    get_sync_interval_factor,
)
from hanvec.training.engines.base import Weights
from hanvec.training.models.plan import Plan
from hanvec.training.models.row_load import (
    SamplingStatistics,
    estimate_input_accesses,
    estimate_output_accesses,
)
from hanvec.training.schedule import Schedule, Step
from hanvec.training.trainer import StepResult

# This many steps per thread amortise a round's Ray calls. Rounds are shorter if the run would
# otherwise have fewer than the minimum number of them.
_STEPS_PER_THREAD_PER_ROUND = 4
_MIN_ROUNDS_PER_RUN = 256
# The weights change fastest at the start of a run, so its first rounds have one step per thread.
_WARMUP_ROUND_COUNT = 24
# The maximum number of attempts at one call of `train_epoch`, if workers fail.
_MAX_ATTEMPTS = 4


def _estimate_row_loads(
    plan: Plan, statistics: SamplingStatistics, schedule: Schedule
) -> list[RowLoad]:
    """Return the load of one step on the input rows and on the output rows."""
    examples_per_step = statistics.examples_per_epoch / schedule.batches_per_epoch

    def scale_to_step(accesses: Float64Array, weighted_accesses: Float64Array) -> RowLoad:
        step_sizes = schedule.initial_learning_rate * weighted_accesses
        return RowLoad(
            access_counts=(examples_per_step * accesses).astype(np.float32),
            step_sizes=(examples_per_step * step_sizes).astype(np.float32),
        )

    # Per example. A weighted access is scaled by the size of its update.
    input_accesses = np.zeros(plan.input_row_count)
    weighted_input_accesses = np.zeros(plan.input_row_count)
    for term_accesses in estimate_input_accesses(plan, statistics):
        term = term_accesses.term
        row_accesses = term_accesses.sum_by_row(term_accesses.entry_probabilities)
        gradient_multiple = 1 if term.divides_gradient else statistics.mean_context_size
        input_accesses += row_accesses
        weighted_input_accesses += row_accesses * term.learning_rate_factor * gradient_multiple
    output_accesses = estimate_output_accesses(statistics)
    return [
        scale_to_step(input_accesses, weighted_input_accesses),
        scale_to_step(output_accesses, output_accesses),
    ]


def _compute_steps_per_round(schedule: Schedule, worker_count: int, threads_per_worker: int) -> int:
    """Return the number of steps of all workers in one round after the warm-up."""
    total_thread_count = worker_count * threads_per_worker
    run_step_count = schedule.epoch_count * schedule.batches_per_epoch
    max_steps_per_thread = run_step_count / (total_thread_count * _MIN_ROUNDS_PER_RUN)
    steps_per_thread = get_sync_interval_factor(worker_count) * min(
        max_steps_per_thread, _STEPS_PER_THREAD_PER_ROUND
    )
    return total_thread_count * max(1, int(steps_per_thread))


def _is_worker_failure(error: Exception) -> bool:
    cause = error.cause if isinstance(error, RayTaskError) else error
    return isinstance(cause, RayActorError | ObjectLostError)


class DistributedTrainer:
    """The `Trainer` for a cluster.

    The driver holds the weights as of the last pause or end of an epoch. If a worker fails,
    training restarts from those weights on the workers that are then available.
    """

    def __init__(
        self,
        executor: RayExecutor,
        trainer_factory: TrainerFactory,
        plan: Plan,
        dim: int,
        statistics: SamplingStatistics,
    ) -> None:
        self._executor = executor
        self._trainer_factory = trainer_factory
        self._plan = plan
        self._statistics = statistics
        self._weights = Weights(
            inputs=np.zeros((plan.input_row_count, dim), np.float32),
            outputs=np.zeros((plan.word_count, dim), np.float32),
        )
        self._replicas: ReplicaGroup | None = None
        # Whether the replicas' weights equal `self._weights`.
        self._replicas_are_synchronised = False

    def download_weights(self) -> Weights:
        return self._weights

    @contextmanager
    def edit_weights(self) -> Iterator[Weights]:
        self._replicas_are_synchronised = False
        yield self._weights

    def close(self) -> None:
        if self._replicas:
            self._replicas.terminate_actors()
        self._replicas = None
        self._replicas_are_synchronised = False

    def _start_replicas(self, schedule: Schedule) -> ReplicaGroup:
        row_loads = _estimate_row_loads(self._plan, self._statistics, schedule)
        return ReplicaGroup(self._executor, self._trainer_factory, row_loads)

    def _submit_rounds(
        self,
        replicas: ReplicaGroup,
        schedule: Schedule,
        steps: list[Step],
        should_pause: Callable[[], bool],
    ) -> Iterator[list[Any]]:
        """Submit one round for each item yielded, until `steps` ends or `should_pause` is true."""
        threads_per_worker = self._executor.threads_per_worker
        warmup_round_size = replicas.worker_count * threads_per_worker
        warmup_batch_count = _WARMUP_ROUND_COUNT * warmup_round_size
        round_size = _compute_steps_per_round(schedule, replicas.worker_count, threads_per_worker)
        start = 0
        is_last = False
        while not is_last:
            first_step = steps[start]
            is_warmup = first_step.epoch_index == 0 and first_step.first_batch < warmup_batch_count
            stop = start + (warmup_round_size if is_warmup else round_size)
            step_inputs = [schedule.load_step_input(step) for step in steps[start:stop]]
            is_last = stop >= len(steps) or should_pause()
            yield replicas.submit_round(step_inputs, is_last=is_last)
            start = stop

    def _run_rounds(
        self,
        replicas: ReplicaGroup,
        schedule: Schedule,
        steps: list[Step],
        should_pause: Callable[[], bool],
    ) -> Iterator[RoundReport]:
        """Train on `steps` and yield each worker's reports; then gather the weights."""
        if not self._replicas_are_synchronised:
            replicas.broadcast_weights(self._weights)
        submitted_rounds = self._submit_rounds(replicas, schedule, steps, should_pause)
        # One round is submitted ahead, so that the workers never wait for the driver.
        for report_refs in prefetch_items(submitted_rounds, 1):
            yield from replicas.complete_round(report_refs)
        replicas.gather_weights(self._weights)
        self._replicas_are_synchronised = True

    def train_epoch(
        self,
        schedule: Schedule,
        state: TrainingState,
        progress: Progress,
        should_pause: Callable[[], bool],
    ) -> None:
        start_time = time.perf_counter()
        steps = schedule.list_steps(state.epoch_index, first_batch=state.batch_count)
        for attempt in range(1, _MAX_ATTEMPTS + 1):
            if self._replicas is None:
                self._replicas = self._start_replicas(schedule)
            results: list[StepResult] = []
            try:
                for report in self._run_rounds(self._replicas, schedule, steps, should_pause):
                    results += report.step_results
                    progress.trained(sum(result.token_count for result in report.step_results))
                    progress.exchanged(report.sent_bytes)
                break
            except Exception as error:
                if attempt == _MAX_ATTEMPTS or not _is_worker_failure(error):
                    raise
                self.close()
                # Retract the tokens of this attempt, which the next attempt trains again.
                progress.trained(-sum(result.token_count for result in results))
        for result in results:
            result.advance_state(state)
        state.elapsed_seconds += time.perf_counter() - start_time
