"""Failures of the environment end with one line, and no traceback."""

import os
import resource
import subprocess

import pytest

from hanvec.cli.failures import describe_failure

from helpers.cli import build_command, run_cli


def run_with_stdout(stdout, *arguments):
    command = build_command(*arguments)
    return subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, encoding="utf-8")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="requires /dev/full")
@pytest.mark.parametrize("arguments", [["--help"], ["--version"], ["char", "照", "--json"]])
def test_full_standard_output(arguments):
    with open("/dev/full", "w") as full_device:
        result = run_with_stdout(full_device, *arguments)
    assert result.returncode == 1
    assert result.stderr == "error: cannot write standard output: No space left on device\n"


def test_closed_pipe_ends_the_command_silently():
    read_descriptor, write_descriptor = os.pipe()
    os.close(read_descriptor)
    with open(write_descriptor, "w") as pipe:
        result = run_with_stdout(pipe, "--version")
    assert (result.returncode, result.stderr) == (1, "")


def test_memory_limit(tmp_path):
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))

    corpus_path = tmp_path / "corpus.txt"
    words = (chr(0x4E00 + index % 300) + chr(0x4E00 + index // 300) for index in range(60_000))
    corpus_path.write_text(" ".join(words), "utf-8")
    arguments = ["-o", tmp_path / "model", "--dim", 4096, "--min-count", 1, "--threads", 1]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    result = run_cli("train", corpus_path, *arguments, preexec_fn=limit_memory, env=environment)
    assert result.returncode == 1
    assert "Traceback" not in result.stderr
    assert "GB is free" in result.stderr.splitlines()[-1]


def test_wrapped_allocation_failure_is_recognised_but_a_bug_is_not():
    error = ImportError("SciPy is not installed correctly")
    error.__cause__ = ImportError("libopenblas.so: failed to map segment from shared object")
    assert describe_failure(error).startswith("out of memory")
    assert describe_failure(KeyError("name")) is None
