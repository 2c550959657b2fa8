"""Replicas of a model in Ray actors, which train independently and synchronise after each round.

A round synchronises only the rows that are due. Each worker merges one shard of those rows for all
workers, so no single process receives every delta.
"""

import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import ray
from ray.exceptions import GetTimeoutError

from hanvec.core.arrays import Float32Array
from hanvec.core.errors import ClusterError
from hanvec.core.threads import map_threads
from hanvec.parallel.ray_executor import RayExecutor
from hanvec.training.distributed.deltas import Deltas, ReplicaWeights
from hanvec.training.distributed.load_balancer import LoadBalancer
from hanvec.training.distributed.merging import DeltaMerger
from hanvec.training.engines.base import Batch, Weights
from hanvec.training.schedule import StepInput
from hanvec.training.trainer import LocalTrainer, StepResult

# A row is due after about this many accesses by one worker, which amortise its synchronisation.
_ACCESSES_PER_SYNC = 64
# With fewer workers than this, rounds and synchronisation intervals are proportionally longer.
_REFERENCE_WORKER_COUNT = 8
_START_TIMEOUT_SECONDS = 300

TrainerFactory = Callable[[], LocalTrainer[Batch]]
"""A picklable function that creates one worker's trainer."""

DeltaShard = list[Deltas]
"""For each weight matrix, the deltas of the rows that one worker merges."""


class RowLoad(NamedTuple):
    """For each row of one weight matrix, one worker's expected use of it in one step."""

    access_counts: Float32Array
    step_sizes: Float32Array
    """The access count times the row's initial learning rate."""


class RoundReport(NamedTuple):
    """One worker's results and costs in one round."""

    step_results: list[StepResult]
    sent_bytes: int
    training_seconds: float


def get_sync_interval_factor(worker_count: int) -> float:
    """Return the multiplier of the synchronisation interval: 8 / `worker_count`, at least 1.

    With fewer workers, each misses fewer of the others' updates between synchronisations.
    """
    return max(1, _REFERENCE_WORKER_COUNT / worker_count)


class _Replica:
    """The Ray actor of one worker. Each of its lists has one element for each weight matrix."""

    def __init__(
        self,
        trainer_factory: TrainerFactory,
        row_loads: list[RowLoad],
        worker_index: int,
        worker_count: int,
    ) -> None:
        self._trainer = trainer_factory()
        self._row_loads = row_loads
        self._worker_index = worker_index
        self._worker_count = worker_count
        weights = self._trainer.download_weights()
        self._matrices = [ReplicaWeights(matrix) for matrix in weights]
        self._mergers = [DeltaMerger(matrix.shape[1], worker_count) for matrix in weights]
        # Each row's step sizes up to the end of the last round, since the synchronisation before
        # that round; and whether that round synchronised the row.
        self._cumulative_step_sizes = [np.zeros_like(load.step_sizes) for load in row_loads]
        self._due_masks = [np.zeros(len(load.step_sizes), bool) for load in row_loads]

    def reset_weights(self, *initial_matrices: Float32Array) -> None:
        for matrix, values in zip(self._matrices, initial_matrices, strict=True):
            matrix.reset_weights(values)

    def _apply_shards(self, merged_shards: Sequence[DeltaShard]) -> None:
        jobs = (job for shard in merged_shards for job in zip(self._matrices, shard, strict=True))
        thread_count = self._trainer.thread_count
        list(map_threads(lambda job: ReplicaWeights.apply_deltas(*job), jobs, thread_count))

    def _record_round(self, mean_step_count: float, min_access_count: float) -> None:
        """Add one round to the cumulative step sizes, and mark the rows that are now due."""
        for step_sizes, is_due, load in zip(
            self._cumulative_step_sizes, self._due_masks, self._row_loads, strict=True
        ):
            step_sizes[is_due] = 0
            step_sizes += mean_step_count * load.step_sizes
            is_due[:] = load.access_counts >= min_access_count

    def _compute_shards(self) -> list[DeltaShard]:
        """Return this worker's deltas of the rows that are due, in one shard for each worker."""
        due_rows = [np.flatnonzero(is_due).astype(np.int32) for is_due in self._due_masks]

        def compute_shard(worker_index: int) -> DeltaShard:
            return [
                matrix.compute_deltas(rows[worker_index :: self._worker_count].copy())
                for matrix, rows in zip(self._matrices, due_rows, strict=True)
            ]

        worker_indices = range(self._worker_count)
        return list(map_threads(compute_shard, worker_indices, self._trainer.thread_count))

    def train_round(
        self,
        step_inputs: Sequence[StepInput],
        mean_step_count: float,
        min_access_count: float,
        *merged_shards: DeltaShard,
    ) -> tuple[Any, ...]:
        """Apply the previous round's `merged_shards`, and train on `step_inputs`.

        Args:
            step_inputs: This worker's part of the round.
            mean_step_count: The round's number of steps per worker.
            min_access_count: The minimum `RowLoad.access_counts` of the rows that are due.
            merged_shards: Each worker's result of `merge_shards`; none in the first round.

        Returns:
            A `RoundReport`, followed by the `DeltaShard` that each worker is to merge.
        """
        self._apply_shards(merged_shards)
        start_time = time.perf_counter()
        step_results = self._trainer.train_steps(step_inputs)
        training_seconds = time.perf_counter() - start_time
        self._record_round(mean_step_count, min_access_count)
        shards = self._compute_shards()
        sent_bytes = sum(
            deltas.rows.nbytes + deltas.values.nbytes
            for worker_index, shard in enumerate(shards)
            if worker_index != self._worker_index
            for deltas in shard
        )
        return RoundReport(step_results, sent_bytes, training_seconds), *shards

    def merge_shards(self, *worker_shards: DeltaShard) -> DeltaShard:
        """Merge every worker's deltas of the rows in this worker's shard."""
        deltas_by_matrix = zip(*worker_shards, strict=True)
        jobs = zip(self._mergers, deltas_by_matrix, self._cumulative_step_sizes, strict=True)
        thread_count = self._trainer.thread_count
        return list(map_threads(lambda job: DeltaMerger.merge_deltas(*job), jobs, thread_count))

    def finish_rounds(self, *merged_shards: DeltaShard) -> list[Float32Array]:
        """Apply the last round's `merged_shards`, and return this worker's slice of each matrix."""
        self._apply_shards(merged_shards)
        return [
            np.array_split(matrix.synchronised_weights, self._worker_count)[self._worker_index]
            for matrix in self._matrices
        ]


class ReplicaGroup:
    """The driver's handle on one replica for each worker that `executor` can currently run.

    `row_loads` describes the input and the output matrix. Rounds are submitted asynchronously, so
    the next round can be queued while the previous one runs.
    """

    def __init__(
        self, executor: RayExecutor, trainer_factory: TrainerFactory, row_loads: list[RowLoad]
    ) -> None:
        self.worker_count = executor.get_worker_count()
        factory_ref = ray.put(trainer_factory)
        row_loads_ref = ray.put(row_loads)
        actor_class: Any = ray.remote(num_cpus=executor.threads_per_worker)(_Replica)
        self._actors = [
            actor_class.remote(factory_ref, row_loads_ref, worker_index, self.worker_count)
            for worker_index in range(self.worker_count)
        ]
        self._load_balancer = LoadBalancer(self.worker_count)
        self._merged_shard_refs: list[Any] = []
        # The number of rounds since all rows were last synchronised.
        self._round_count = 0

    def broadcast_weights(self, weights: Weights) -> None:
        """Copy `weights` to every replica. Raises ClusterError if the actors do not start."""
        matrix_refs = [ray.put(matrix) for matrix in weights]
        result_refs = [actor.reset_weights.remote(*matrix_refs) for actor in self._actors]
        try:
            ray.get(result_refs, timeout=_START_TIMEOUT_SECONDS)
        except GetTimeoutError:
            raise ClusterError(
                f"{self.worker_count} training workers did not start within "
                f"{_START_TIMEOUT_SECONDS} s; retry when the cluster's CPUs are free"
            ) from None

    def submit_round(self, step_inputs: Sequence[StepInput], *, is_last: bool) -> list[Any]:
        """Queue a round of training and merging, and return a reference to each worker's report.

        The most frequent rows are due in every round, rows with half their access count in every
        second round, and so on. With `is_last`, all rows are due.
        """
        self._round_count += 1
        mean_step_count = len(step_inputs) / self.worker_count
        min_access_count = 0.0
        if not is_last:
            # The largest power of 2 that divides the round's number.
            sync_period = self._round_count & -self._round_count
            accesses_per_sync = _ACCESSES_PER_SYNC * get_sync_interval_factor(self.worker_count)
            min_access_count = accesses_per_sync / (mean_step_count * sync_period)

        partitions = self._load_balancer.partition_jobs(step_inputs)
        result_refs = [
            actor.train_round.options(num_returns=1 + self.worker_count).remote(
                partition, mean_step_count, min_access_count, *self._merged_shard_refs
            )
            for actor, partition in zip(self._actors, partitions, strict=True)
        ]
        report_refs, *shard_refs_by_merging_worker = zip(*result_refs, strict=True)
        self._merged_shard_refs = [
            actor.merge_shards.remote(*shard_refs)
            for actor, shard_refs in zip(self._actors, shard_refs_by_merging_worker, strict=True)
        ]
        return list(report_refs)

    def complete_round(self, report_refs: list[Any]) -> list[RoundReport]:
        """Wait for a submitted round, record its timings, and return each worker's report."""
        reports: list[RoundReport] = ray.get(report_refs)
        self._load_balancer.record_timings(
            [(len(report.step_results), report.training_seconds) for report in reports]
        )
        return reports

    def gather_weights(self, weights: Weights) -> None:
        """End a sequence of rounds, whose last had `is_last`, and copy the result into `weights`.

        `weights` is modified only if every worker responds.
        """
        slices_by_worker = ray.get(
            [actor.finish_rounds.remote(*self._merged_shard_refs) for actor in self._actors]
        )
        self._merged_shard_refs = []
        self._round_count = 0
        for matrix, slices in zip(weights, zip(*slices_by_worker, strict=True), strict=True):
            np.concatenate(slices, out=matrix)

    def terminate_actors(self) -> None:
        """Kill every actor, which returns its CPUs to the cluster."""
        while self._actors:
            ray.kill(self._actors.pop())
