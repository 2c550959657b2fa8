"""Selection of the local executor or the Ray executor. Ray is imported only if it is selected."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from hanvec.core.dependencies import format_install_hint
from hanvec.core.errors import SettingError
from hanvec.core.validation import resolve_thread_count
from hanvec.parallel.executor import LocalExecutor


@contextmanager
def open_executor(address: str | None, threads: int | None) -> Iterator[LocalExecutor]:
    """Yield an executor, which is valid until the context exits.

    Args:
        address: "HOST:PORT", "auto" or "local" for a Ray cluster; None for the local executor.
        threads: The thread count; None for the default.

    Raises:
        SettingError: If `address` or `threads` is invalid, or Ray is needed and not installed.
        ClusterError: If the cluster is unreachable, or fails inside the context.
    """
    thread_count = resolve_thread_count(threads)
    if address is None:
        yield LocalExecutor(thread_count)
        return
    if not find_spec("ray"):
        raise SettingError(f"ray={address!r} requires Ray; {format_install_hint('ray')}")
    from hanvec.parallel.ray_cluster import LOCAL_WORKER_COUNT, connect_cluster

    with connect_cluster(address, threads):
        # Ray reads environment variables on import, so `connect_cluster` must set them first.
        from hanvec.parallel.ray_executor import RayExecutor, translate_ray_errors

        with translate_ray_errors():
            yield RayExecutor(threads, LOCAL_WORKER_COUNT if address == "local" else 1)
