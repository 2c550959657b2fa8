"""Thread pools for functions that release the GIL."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor

_BUFFERED_JOBS_PER_THREAD = 2


def prefetch_items[Item](items: Iterable[Item], prefetch_count: int) -> Iterator[Item]:
    """Yield `items` in order, while consuming the iterable `prefetch_count` items in advance.

    If producing an item submits a job, that many later jobs run while the caller awaits one.
    """
    buffer: deque[Item] = deque()
    for item in items:
        buffer.append(item)
        if len(buffer) > prefetch_count:
            yield buffer.popleft()
    while buffer:
        yield buffer.popleft()


def map_buffered[Job, Result](
    pool: Executor, function: Callable[[Job], Result], jobs: Iterable[Job], buffer_size: int
) -> Iterator[Result]:
    """Yield `function(job)` for each of `jobs` in order, submitting `buffer_size` jobs in advance.

    The buffer bounds memory use, and the number of jobs that `pool` must finish after Ctrl-C.
    """
    # Not `pool.map(buffersize=)`: loky ignores it, and Python 3.12 (GPU benchmarks) lacks it.
    futures = (pool.submit(function, job) for job in jobs)
    return map(Future.result, prefetch_items(futures, buffer_size))


def map_threads[Job, Result](
    function: Callable[[Job], Result], jobs: Iterable[Job], thread_count: int
) -> Iterator[Result]:
    """Yield `function(job)` for each of `jobs` in order, computed on `thread_count` threads."""
    with ThreadPoolExecutor(thread_count) as pool:
        yield from map_buffered(pool, function, jobs, _BUFFERED_JOBS_PER_THREAD * thread_count)


def run_until_stopped[Job](
    function: Callable[[Job, int], bool], jobs: Iterable[Job], thread_count: int
) -> None:
    """Call `function(job, thread_index)` for each of `jobs`, on `thread_count` threads.

    No further job starts once a call returns True or raises an exception, which is propagated.
    Running jobs finish, so the jobs that were run are always a prefix of `jobs`.
    """
    pending_jobs = deque(jobs)

    def consume_jobs(thread_index: int) -> None:
        try:
            while True:
                try:
                    job = pending_jobs.popleft()
                except IndexError:
                    return
                if function(job, thread_index):
                    return
        finally:
            pending_jobs.clear()  # stops the other threads after an exception or a stop request

    with ThreadPoolExecutor(thread_count) as pool:
        try:
            list(pool.map(consume_jobs, range(thread_count)))
        finally:
            pending_jobs.clear()  # stops the threads after a KeyboardInterrupt in this thread


def accumulate_per_thread[Job, State](
    function: Callable[[Job, State], None],
    jobs: Iterable[Job],
    create_state: Callable[[], State],
    thread_count: int,
) -> list[State]:
    """Call `function(job, state)` for each of `jobs`, and return the states.

    Each of up to `thread_count` threads calls `create_state` before its first job, and passes that
    state to all its jobs, so `function` can modify it without a lock.
    """
    state_by_thread_id: dict[int, State] = {}

    def run_job(job: Job) -> None:
        thread_id = threading.get_ident()
        if thread_id not in state_by_thread_id:
            state_by_thread_id[thread_id] = create_state()
        function(job, state_by_thread_id[thread_id])

    for _ in map_threads(run_job, jobs, thread_count):
        pass
    return list(state_by_thread_id.values())
