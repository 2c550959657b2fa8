"""The executor that runs jobs as Ray tasks.

Ray schedules the tasks, transfers their data, and retries a task whose worker process fails.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from itertools import groupby
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from hanvec.core.errors import ClusterError, HanvecError
from hanvec.core.paths import STANDARD_INPUT, PathLike, get_file_size, is_url
from hanvec.core.threads import prefetch_items
from hanvec.core.validation import resolve_thread_count
from hanvec.parallel.executor import LocalExecutor

_BUFFERED_JOBS_PER_CPU = 3
_BUFFERED_FILES_PER_CPU = 2
# The results of a whole file may wait in the object store while earlier files are consumed.
_MAX_WORKER_FILE_BYTES = 1 << 24


@contextmanager
def translate_ray_errors() -> Iterator[None]:
    """Re-raise a task's HanvecError as in a local run, and a failure of Ray as a ClusterError."""
    try:
        yield
    except RayTaskError as error:
        if isinstance(error.cause, HanvecError):
            raise error.cause from None
        raise
    except RayError as error:
        first_line = str(error).strip().partition("\n")[0]
        raise ClusterError(f"the Ray cluster failed: {first_line}") from error


def _run_job[Job, Result](function: Callable[[Job], Result], job: Job) -> Result:
    return function(job)


def _run_file_jobs[Job, Result](
    function: Callable[[Job], Result],
    read_jobs: Callable[[PathLike], Iterable[Job]],
    path: PathLike,
) -> Iterator[Result]:
    for job in read_jobs(path):
        yield function(job)


_job_task = ray.remote(_run_job)
_file_task = ray.remote(_run_file_jobs)


def _is_small_file(path: PathLike) -> bool:
    size = get_file_size(path)
    return size is not None and size <= _MAX_WORKER_FILE_BYTES


def _list_cpu_nodes() -> list[dict[str, Any]]:
    """Return the live nodes that have at least one CPU; raise ClusterError if there are none."""
    nodes = [node for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU", 0) >= 1]
    if not nodes:
        raise ClusterError("the Ray cluster has no live node with at least 1 CPU")
    return nodes


def _list_cpu_counts() -> list[int]:
    return [int(node["Resources"]["CPU"]) for node in _list_cpu_nodes()]


def _check_node_versions() -> None:
    """Raise ClusterError unless every node with a CPU has the driver's version of hanvec."""

    # A nested function is pickled by value, so it also runs on a node that lacks hanvec.
    def get_installed_version() -> str | None:
        from importlib.metadata import distributions

        return next((package.version for package in distributions(name="hanvec")), None)

    version_task = ray.remote(num_cpus=0)(get_installed_version)
    nodes = _list_cpu_nodes()
    driver_version = version("hanvec")
    strategies = [NodeAffinitySchedulingStrategy(node["NodeID"], soft=True) for node in nodes]
    version_refs = [
        version_task.options(scheduling_strategy=strategy).remote() for strategy in strategies
    ]
    for node, node_version in zip(nodes, ray.get(version_refs), strict=True):
        if node_version != driver_version:
            installed_package = f"hanvec {node_version}" if node_version else "no hanvec package"
            raise ClusterError(
                f"the node {node['NodeManagerAddress']} has {installed_package}; "
                f"install hanvec {driver_version} on it"
            )


class RayExecutor(LocalExecutor):
    """Runs jobs on the Ray cluster to which this process is connected."""

    def __init__(self, threads: int | None, workers_per_node: int) -> None:
        """Check the cluster's nodes, and select the thread count of the training workers.

        Args:
            threads: The thread count of each training worker, and of the steps that run on the
                driver; None for the defaults.
            workers_per_node: If `threads` is None, the number of training workers among which the
                CPUs of the smallest node are divided.

        Raises:
            ClusterError: If no node has a CPU, or a node lacks the driver's version of hanvec.
        """
        super().__init__(resolve_thread_count(threads))
        _check_node_versions()
        cpu_counts = _list_cpu_counts()
        default_thread_count = max(1, min(cpu_counts) // workers_per_node)
        self.threads_per_worker = min(threads or default_thread_count, max(cpu_counts))

    def get_worker_count(self) -> int:
        """Return the number of training workers that the live nodes can run, at least 1."""
        return max(1, sum(cpu_count // self.threads_per_worker for cpu_count in _list_cpu_counts()))

    def map_processes[Job, Result](
        self, function: Callable[[Job], Result], jobs: Iterable[Job]
    ) -> Iterator[Result]:
        """Yield `function(job)` for each of `jobs`, with one Ray task per job."""
        function_ref = ray.put(function)
        result_refs = (_job_task.remote(function_ref, job) for job in jobs)
        buffer_size = _BUFFERED_JOBS_PER_CPU * sum(_list_cpu_counts())
        yield from map(ray.get, prefetch_items(result_refs, buffer_size))

    map_threads = map_processes

    def map_shards[Result](self, function: Callable[[slice, int], Result]) -> Iterator[Result]:
        """Yield `function(shard, 1)` for one strided shard per CPU of the cluster."""
        shard_count = sum(_list_cpu_counts())
        return self.map_processes(
            lambda shard_index: function(slice(shard_index, None, shard_count), 1),
            range(shard_count),
        )

    def map_files[Job, Result](
        self,
        function: Callable[[Job], Result],
        read_jobs: Callable[[PathLike], Iterable[Job]],
        paths: Sequence[PathLike],
    ) -> Iterator[Result]:
        """Yield `function(job)` for each job in `read_jobs(path)`, for each of `paths`.

        If there is at least one file per CPU, the workers read the small files. The driver reads
        all other input and sends its jobs to the workers, a bounded number at a time.
        """
        cpu_count = sum(_list_cpu_counts())
        if len(paths) < cpu_count or STANDARD_INPUT in paths:
            yield from super().map_files(function, read_jobs, paths)
            return
        function_ref = ray.put(function)
        read_jobs_ref = ray.put(read_jobs)
        for are_small, group in groupby(paths, _is_small_file):
            if not are_small:
                yield from super().map_files(function, read_jobs, list(group))
                continue
            streams = (
                _file_task.remote(
                    function_ref, read_jobs_ref, path if is_url(path) else os.path.abspath(path)
                )
                for path in group
            )
            for result_refs in prefetch_items(streams, _BUFFERED_FILES_PER_CPU * cpu_count):
                yield from map(ray.get, result_refs)
