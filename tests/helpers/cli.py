"""Running the hanvec command line in a subprocess."""

import json
import re
import subprocess
import sys
from contextlib import contextmanager


def build_command(*arguments):
    """Return the argv that runs hanvec with `arguments`, each converted to a string."""
    return [sys.executable, "-m", "hanvec", *map(str, arguments)]


def run_cli(*arguments, **subprocess_options):
    """Run hanvec with `arguments`, and return the CompletedProcess with its output as text."""
    return subprocess.run(
        build_command(*arguments), capture_output=True, encoding="utf-8", **subprocess_options
    )


def run_cli_json(*arguments):
    """Run hanvec with `arguments` and --json, assert that it succeeds, and parse its stdout."""
    result = run_cli(*arguments, "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


@contextmanager
def run_server(*arguments):
    """Run `hanvec serve` with `arguments` on a free port, and yield its URL.

    On exit, terminate the server and assert that it wrote nothing else to stderr.
    """
    command = build_command("serve", *arguments, "--port", 0)
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield re.search(r"http://\S+", process.stderr.readline())[0]
        finally:
            process.terminate()
        stderr = process.stderr.read()
        assert stderr == "", stderr
