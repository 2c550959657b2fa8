"""Running the servers that `make conda-packages` installs, on loopback."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

import httpx

from helpers.markers import skip_unless

SERVER_PREFIX = Path(os.environ.get("HANVEC_SERVER_PREFIX") or Path(sys.prefix) / "conda/servers")
"""The conda environment that contains the servers."""
MEILISEARCH_PATH = SERVER_PREFIX / "bin/meilisearch"

requires_meilisearch = skip_unless(MEILISEARCH_PATH.exists(), "Meilisearch: make conda-packages")
requires_s3 = skip_unless(find_spec("moto") and find_spec("s3fs"), "moto and s3fs")

_START_TIMEOUT_SECONDS = 240


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as server_socket:
        return server_socket.getsockname()[1]


def _is_ready(url):
    with suppress(httpx.TransportError):
        return httpx.get(url, trust_env=False).is_success
    return False


@contextmanager
def run_process(command, health_url, **popen_options):
    """Run `command`, enter the context once `health_url` returns 2xx, and kill it on exit.

    Raises RuntimeError with the process's output if it exits or times out before that.
    """
    with (
        tempfile.TemporaryFile("w+") as log_file,
        subprocess.Popen(command, stdout=log_file, stderr=log_file, **popen_options) as process,
    ):
        try:
            deadline = time.monotonic() + _START_TIMEOUT_SECONDS
            while not _is_ready(health_url):
                if process.poll() is not None or time.monotonic() > deadline:
                    log_file.seek(0)
                    raise RuntimeError(f"{command[0]} did not start:\n{log_file.read()}")
                time.sleep(0.2)
            yield
        finally:
            process.kill()
