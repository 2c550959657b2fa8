"""Measure the time and peak memory of a Python process or an HTTP server. Linux only."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import orjson

# These environment variables pin OpenBLAS to an older CPU's routines, which would slow gensim.
BLAS_OVERRIDE_VARIABLES = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")

# Lua scripts for wrk. %s is the path of the payload file.
_WRK_GET_SCRIPT = """
local queries = {}
for query in io.lines("%s") do queries[#queries + 1] = query end
request = function()
  return wrk.format("GET", wrk.path .. "?q=" .. queries[math.random(#queries)])
end
"""
_WRK_POST_SCRIPT = """
wrk.method, wrk.body = "POST", io.open("%s"):read("*a")
wrk.headers["Content-Type"] = "application/json"
"""


class Measurement(NamedTuple):
    """The duration and memory use of one benchmark run."""

    seconds: float
    peak_megabytes: float
    """The peak resident size of the largest process, including memory-mapped pages."""


def _start_python(arguments: tuple[object, ...]) -> subprocess.Popen[str]:
    # A child's peak resident size starts at its parent's size, so the direct parent is GNU time,
    # which is small, and not this process.
    command = ["/usr/bin/time", "-f", "%M", sys.executable, *map(str, arguments)]
    environment = {
        name: value for name, value in os.environ.items() if name not in BLAS_OVERRIDE_VARIABLES
    }
    return subprocess.Popen(
        command,
        env=environment,
        text=True,
        start_new_session=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )


def _parse_peak_megabytes(stderr: str) -> float:
    """Convert the last field of `stderr`, which GNU time writes in KiB, to megabytes."""
    return int(stderr.split()[-1]) * 1024 / 1e6


def measure_process(*arguments: object) -> Measurement:
    """Run Python with `arguments`, and return its wall-clock time and peak memory.

    If the process's stdout starts with a line such as "seconds: 1.5", that duration replaces the
    wall-clock time. Raises SystemExit if the exit status is not 0.
    """
    start_time = time.perf_counter()
    process = _start_python(arguments)
    stdout, stderr = process.communicate()
    seconds = time.perf_counter() - start_time
    if process.returncode:
        raise SystemExit(f"python {arguments} exited with status {process.returncode}:\n{stderr}")
    if reported_seconds := re.match(r"seconds: (\S+)", stdout):
        seconds = float(reported_seconds[1])
    return Measurement(seconds, _parse_peak_megabytes(stderr))


def _run_wrk(url: str, queries: list[str], batched: bool, seconds: int) -> str:
    """Send requests for `queries` to `url` for `seconds`, and return wrk's report."""
    with tempfile.TemporaryDirectory() as directory:
        payload_path = Path(directory, "payload")
        script_path = Path(directory, "script.lua")
        if batched:
            payload_path.write_bytes(orjson.dumps([{"q": query} for query in queries]))
            script_path.write_text(_WRK_POST_SCRIPT % payload_path)
        else:
            payload_path.write_text("\n".join(map(quote, queries)))
            script_path.write_text(_WRK_GET_SCRIPT % payload_path)
        load_options = ["-c1" if batched else "-c16", f"-d{seconds}s"]
        command = ["wrk", "-t1", *load_options, "--timeout", "20s", "-s", script_path, url]
        return subprocess.check_output(command, text=True)


def measure_server(
    *arguments: object, route: str, queries: list[str], batched: bool, seconds: int
) -> Measurement:
    """Start a server, and return its seconds per request and its peak memory under load.

    Args:
        arguments: The Python arguments of a server that prints its URL to stderr.
        route: The last part of the path, such as "similar".
        queries: The values of the parameter q.
        batched: Whether each request is a POST of all `queries`, or a GET of a random one.
        seconds: The duration of the load.

    Raises:
        SystemExit: If a request fails.
    """
    server = _start_python(arguments)
    try:
        url = re.search(r"http://\S+", server.stderr.readline())[0]
        report = _run_wrk(f"{url.rstrip('/')}/api/{route}", queries, batched, seconds)
    finally:
        os.killpg(server.pid, signal.SIGINT)
        _, stderr = server.communicate()
    if re.search("Non-2xx|Socket errors", report):
        raise SystemExit(f"wrk reported failed requests to python {arguments}:\n{report}")
    requests_per_second = float(re.search(r"Requests/sec:\s*(\S+)", report)[1])
    return Measurement(1 / requests_per_second, _parse_peak_megabytes(stderr))


def print_measurement(label: str, *arguments: object) -> None:
    """Run Python with `arguments`, and print a Markdown row of `label`, seconds and peak MB."""
    seconds, peak_megabytes = measure_process(*arguments)
    print(f"| {label} | {seconds:.2f} | {peak_megabytes:.0f} |", flush=True)
