"""Partitioning a round's jobs by each worker's recent speed, since the slowest delays all."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

# The factor applied to a worker's earlier timings whenever a new one is recorded.
_EMA_DECAY = 0.6
# The initial job count and duration: all speeds start equal, and the first timing outweighs them.
_INITIAL_TOTAL = 1e-6


class LoadBalancer:
    """Estimates the speed of each of `worker_count` workers by an exponential moving average."""

    def __init__(self, worker_count: int) -> None:
        # For each worker, the decayed totals of its job counts and of its seconds.
        self._timing_totals = np.full((worker_count, 2), _INITIAL_TOTAL)

    def record_timings(self, timings: Sequence[tuple[int, float]]) -> None:
        """Record each worker's (job count, seconds) in a round. An idle worker keeps its speed."""
        timing_array = np.array(timings)
        was_busy = timing_array[:, 0] > 0
        self._timing_totals[was_busy] = (
            _EMA_DECAY * self._timing_totals[was_busy] + timing_array[was_busy]
        )

    def partition_jobs[Job](self, jobs: Sequence[Job]) -> list[Sequence[Job]]:
        """Return a contiguous part of `jobs` for each worker, in proportion to its speed.

        If there are enough jobs, each worker gets at least one, so that a worker that started
        slowly is timed again.
        """
        job_totals, second_totals = self._timing_totals.T
        speeds = job_totals / second_totals
        min_job_count = 1 if len(jobs) >= len(speeds) else 0
        remaining_count = len(jobs) - min_job_count * len(speeds)
        job_counts = min_job_count + remaining_count * speeds / speeds.sum()
        boundaries = [0, *np.rint(job_counts.cumsum()).astype(int)]
        return [jobs[start:stop] for start, stop in pairwise(boundaries)]
