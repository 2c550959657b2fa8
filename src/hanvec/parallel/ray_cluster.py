"""Connecting to a Ray cluster, or starting one on the local machine."""

import os
import secrets
import signal
import socket
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any
from urllib.parse import urlsplit

from hanvec.core.errors import ClusterError, SettingError
from hanvec.core.validation import resolve_thread_count

LOCAL_WORKER_COUNT = 2
"""The number of training workers in the cluster that the address "local" starts."""

_CONNECT_TIMEOUT_SECONDS = 3
# Limit Ray to 1 retry and a short GCS timeout; by default it retries a non-Ray port for minutes.
_CONNECT_TIMEOUT_ENV = {
    "RAY_NUM_REDIS_GET_RETRIES": "1",
    "RAY_py_gcs_connect_timeout_s": str(_CONNECT_TIMEOUT_SECONDS),
}
_LOOPBACK_ENV = {
    # On every platform, 0 makes Ray use the loopback address as the node's address.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "token",
    # One token per process, because Ray reads it only once.
    "RAY_AUTH_TOKEN": secrets.token_hex(32),
    # Ray queries Google Cloud's metadata service if it detects a TPU.
    "TPU_VISIBLE_CHIPS": "",
}


@contextmanager
def _override_environment(variables: Mapping[str, str]) -> Iterator[None]:
    """Set `variables`, and on exit restore the whole environment, which Ray also modifies."""
    original_environment = dict(os.environ)
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in os.environ.keys() - original_environment.keys():
            del os.environ[name]
        os.environ.update(original_environment)


@contextmanager
def _override_attribute(target: object, name: str, value: object) -> Iterator[None]:
    """Set the attribute `name` of `target` until exit; raise AttributeError if it is missing."""
    original_value = getattr(target, name)
    setattr(target, name, value)
    try:
        yield
    finally:
        setattr(target, name, original_value)


@contextmanager
def restrict_to_loopback() -> Iterator[None]:
    """Isolate any Ray cluster that starts inside this context.

    The cluster listens on loopback only, requires an authentication token, and contacts no other
    host. That takes two overrides of Ray's private API, so pyproject.toml pins Ray's minor version.
    If a version lacks either attribute, this raises AttributeError before a cluster can start.
    """
    with _override_environment(_LOOPBACK_ENV):
        from ray._private import ray_constants
        from ray._private.node import Node

        with (
            # Ray sets this constant from RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER on import, so the
            # variable has no effect on this process if the program has already imported Ray.
            _override_attribute(ray_constants, "ENABLE_RAY_CLUSTER", False),
            # The API server's UsageStatsHead queries the metadata services of AWS, Azure and Google
            # Cloud even if the dashboard and usage statistics are disabled. No setting stops it.
            _override_attribute(Node, "start_api_server", lambda *args, **kwargs: None),
        ):
            yield


def _check_reachable(address: str) -> None:
    """Raise SettingError unless `address` is HOST:PORT, and ClusterError if connecting fails."""
    try:
        url = urlsplit(f"//{address}")
        if "/" in address or not (url.hostname and url.port):
            raise ValueError(address)
        socket.create_connection((url.hostname, url.port), _CONNECT_TIMEOUT_SECONDS).close()
    except ValueError:
        raise SettingError(f"ray must be HOST:PORT, auto or local, not {address!r}") from None
    except OSError as error:
        raise ClusterError(
            f"cannot connect to a Ray cluster at {address}: {error.strerror or error}"
        ) from None


def _initialise_ray(address: str, threads: int | None, exit_stack: ExitStack) -> None:
    """Call `ray.init` for `address`, and register the clean-up on `exit_stack`."""
    init_options: dict[str, Any] = {"logging_level": "critical", "log_to_driver": False}
    if address == "local":
        exit_stack.enter_context(restrict_to_loopback())
        threads_per_worker = threads or max(1, resolve_thread_count(None) // LOCAL_WORKER_COUNT)
        init_options |= {
            "num_cpus": LOCAL_WORKER_COUNT * threads_per_worker,
            "num_gpus": 0,
            "include_dashboard": False,
        }
    else:
        if address != "auto":
            _check_reachable(address)
        exit_stack.enter_context(_override_environment(_CONNECT_TIMEOUT_ENV))
    import ray

    sigterm_handler = signal.getsignal(signal.SIGTERM)
    exit_stack.callback(ray.shutdown)
    try:
        ray.init(address, **init_options)
    except Exception as error:  # Ray raises many exception types, including built-in ones
        first_line = str(error).strip().partition("\n")[0]
        raise ClusterError(f"cannot join the Ray cluster at {address}: {first_line}") from error
    finally:
        # `ray.init` installs a SIGTERM handler that would exit without saving a checkpoint.
        if sigterm_handler and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, sigterm_handler)


@contextmanager
def connect_cluster(address: str, threads: int | None) -> Iterator[None]:
    """Connect to a Ray cluster until the context exits.

    If the program has already called `ray.init`, that connection is used and stays open.

    Args:
        address: "HOST:PORT", "auto" for this machine's cluster, or "local" to start one.
        threads: The thread count of each worker of a "local" cluster; None to divide the cores.

    Raises:
        SettingError: If `address` is malformed.
        ClusterError: If the cluster cannot be reached or started.
    """
    with ExitStack() as exit_stack:
        if not ("ray" in sys.modules and sys.modules["ray"].is_initialized()):
            _initialise_ray(address, threads, exit_stack)
        yield
