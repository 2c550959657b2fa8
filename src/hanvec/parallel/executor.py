"""The executor that runs jobs on the local machine. `RayExecutor` overrides its methods."""

import signal
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice

from hanvec.core.paths import PathLike
from hanvec.core.threads import map_buffered, map_threads

# Running fewer jobs serially takes less time than starting worker processes.
_MIN_JOBS_FOR_PROCESS_POOL = 8
_BUFFERED_JOBS_PER_PROCESS = 3
# Idle workers exit after this timeout, so none remains if the parent process is killed.
_WORKER_IDLE_TIMEOUT_SECONDS = 30


class LocalExecutor:
    """Runs jobs on up to `thread_count` local threads or processes.

    Each method yields results in job order, keeps a bounded number of jobs in memory, and
    propagates any exception that a job raises.
    """

    def __init__(self, thread_count: int) -> None:
        self.thread_count = thread_count
        """The thread count on the local machine."""

    def map_processes[Job, Result](
        self, function: Callable[[Job], Result], jobs: Iterable[Job]
    ) -> Iterator[Result]:
        """Yield `function(job)` for each of `jobs`, for a picklable function that holds the GIL."""
        jobs = iter(jobs)
        first_jobs = list(islice(jobs, _MIN_JOBS_FOR_PROCESS_POOL))
        all_jobs = chain(first_jobs, jobs)
        if self.thread_count == 1 or len(first_jobs) < _MIN_JOBS_FOR_PROCESS_POOL:
            yield from map(function, all_jobs)
            return
        # Unlike multiprocessing, loky needs no `if __name__ == "__main__"` in the user's script.
        from loky import ProcessPoolExecutor

        with ProcessPoolExecutor(
            self.thread_count,
            timeout=_WORKER_IDLE_TIMEOUT_SECONDS,
            # Only the parent process handles Ctrl-C.
            initializer=signal.signal,
            initargs=(signal.SIGINT, signal.SIG_IGN),
        ) as pool:
            buffer_size = _BUFFERED_JOBS_PER_PROCESS * self.thread_count
            yield from map_buffered(pool, function, all_jobs, buffer_size)

    def map_threads[Job, Result](
        self, function: Callable[[Job], Result], jobs: Iterable[Job]
    ) -> Iterator[Result]:
        """Yield `function(job)` for each of `jobs`, for a function that releases the GIL."""
        return map_threads(function, jobs, self.thread_count)

    def map_shards[Result](self, function: Callable[[slice, int], Result]) -> Iterator[Result]:
        """Yield `function(shard, thread_count)` for each shard of a task.

        The shards are slices that partition any sequence, and `thread_count` is the number of
        threads that the call may use. The local executor has one shard.
        """
        yield function(slice(None), self.thread_count)

    def map_files[Job, Result](
        self,
        function: Callable[[Job], Result],
        read_jobs: Callable[[PathLike], Iterable[Job]],
        paths: Sequence[PathLike],
    ) -> Iterator[Result]:
        """Yield `function(job)` for each job in `read_jobs(path)`, for each of `paths`."""
        return self.map_processes(function, chain.from_iterable(map(read_jobs, paths)))
