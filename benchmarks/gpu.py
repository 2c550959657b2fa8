"""Run the whole GPU measurement with one command.

python benchmarks/gpu.py CORPUS -o gpu-results.md

Each part runs in its own process group with its own timeout. Its output is appended to the results
file as it is printed, so a part that fails or hangs loses no other result. The parts import hanvec
from this checkout, which need not be installed.
"""

import argparse
import os
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

CHECKOUT = Path(__file__).resolve().parents[1]
PREPARE_TIMEOUT_SECONDS = 300


class Part(NamedTuple):
    """One measurement."""

    arguments: str
    """The arguments of Python. {corpus} stands for the prepared corpus."""
    timeout_seconds: float
    allows_interpreter: bool = True
    """Whether the part inherits TRITON_INTERPRET=1, which runs the kernels without a GPU."""


# Each test compiles a kernel, which takes several seconds of CPU time, so tests run in parallel.
_PARALLEL_TEST_OPTIONS = "-n auto" if find_spec("xdist") else ""
_DEVICES = "benchmarks/devices.py {corpus}"
PARTS = {
    "compiler": Part("benchmarks/gpu_compile.py --preset paper", 60, allows_interpreter=False),
    "kernel": Part("benchmarks/gpu_kernel.py {corpus}", 90),
    "traffic": Part("benchmarks/gpu_traffic.py {corpus}", 60),
    "paper": Part(f"{_DEVICES} --on cuda 16 --preset paper --epochs 5 --seeds 2", 180),
    "default": Part(f"{_DEVICES} --on cuda 16 --epochs 5 --seeds 2", 180),
    "stability": Part(f"{_DEVICES} --on cuda --preset paper --seeds 1", 150),
    "tests": Part(f"-m pytest -q tests/training/engines -k cuda {_PARALLEL_TEST_OPTIONS}", 240),
    "scaling": Part(f"{_DEVICES} --on 16 8 4 1 --preset paper --epochs 1 --seeds 1", 240),
}


def run_part(name: str, part: Part, results_path: Path) -> bool:
    """Run `part`, append its output to `results_path`, and return its success."""
    search_path = [str(CHECKOUT / "src"), *filter(None, [os.environ.get("PYTHONPATH")])]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(search_path), "PYTHONUNBUFFERED": "1"}
    if not part.allows_interpreter:
        environment.pop("TRITON_INTERPRET", None)
    start_time = time.perf_counter()
    with results_path.open("a", encoding="utf-8") as results_file:
        print(f"\n## {name}\n", file=results_file, flush=True)
        process = subprocess.Popen(
            [sys.executable, *shlex.split(part.arguments)],
            cwd=CHECKOUT,
            env=environment,
            stdout=results_file,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        try:
            outcome = f"exit status {process.wait(part.timeout_seconds)}"
        except subprocess.TimeoutExpired:
            outcome = "timed out"
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        summary = f"{name}: {outcome} after {time.perf_counter() - start_time:.0f} s"
        print(f"\n{summary}", file=results_file)
    print(summary, flush=True)
    return process.returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", nargs="+", type=os.path.abspath)
    parser.add_argument("-o", "--output", type=Path, required=True, help="the file to append to")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument(
        "--timeout-factor", type=float, default=1.0, help="multiplies the timeout of every part"
    )
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as temporary_directory:
        corpus_path = str(Path(temporary_directory, "corpus"))
        prepare_arguments = shlex.join(["-m", "hanvec", "prepare", *args.corpus, "-o", corpus_path])
        if not run_part("corpus", Part(prepare_arguments, PREPARE_TIMEOUT_SECONDS), args.output):
            sys.exit(f"the corpus could not be prepared; see {args.output}")
        failed_parts = []
        for name in args.parts:
            part = PARTS[name]._replace(
                arguments=PARTS[name].arguments.format(corpus=shlex.quote(corpus_path)),
                timeout_seconds=args.timeout_factor * PARTS[name].timeout_seconds,
            )
            if not run_part(name, part, args.output):
                failed_parts.append(name)
    if failed_parts:
        sys.exit(f"failed parts: {', '.join(failed_parts)}; see {args.output}")


if __name__ == "__main__":
    main()
