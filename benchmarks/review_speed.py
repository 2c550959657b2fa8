"""Time the saving of one verdict in a thesaurus that already has many.

    python benchmarks/review_speed.py

It builds a small thesaurus in a temporary directory, writes the verdicts, and then saves further
ones through the store and over HTTP. Each save includes the fsync of review.tsv.
"""

import argparse
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import httpx

import hanvec
from hanvec.synonyms.review.directory import open_store
from hanvec.synonyms.review.records import create_record


def generate_words(rng: random.Random, count: int) -> list[str]:
    return ["".join(chr(rng.randrange(0x4E00, 0x9FA5)) for _ in range(3)) for _ in range(count)]


def report_latency(label: str, operation: Callable[[int], object], repeat_count: int) -> None:
    durations = []
    for index in range(repeat_count):
        start = time.perf_counter()
        operation(index)
        durations.append(1000 * (time.perf_counter() - start))
    slowest = sorted(durations)[int(0.95 * repeat_count)]
    print(
        f"{label}: median {statistics.median(durations):.1f} ms, 95th percentile {slowest:.1f} ms"
    )


def measure_server(directory: Path, save_count: int) -> None:
    command = [sys.executable, "-m", "hanvec", "serve", str(directory), "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = re.search(r"http://\S+", process.stderr.readline())[0]
            with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:

                def put_verdict(index: int) -> None:
                    body = {"a": "大夫", "b": f"词{index}", "verdict": "accept", "revision": ""}
                    client.put("/api/review", json=body).raise_for_status()

                def reload_queue(index: int) -> None:
                    put_verdict(save_count + index)
                    client.get("/api/queue").raise_for_status()

                report_latency("save over HTTP", put_verdict, save_count)
                # The first page indexes all verdicts.
                report_latency("save, then the first page of the queue", reload_queue, 1)
                report_latency("save, then a later page", lambda index: reload_queue(1 + index), 20)
        finally:
            process.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--verdicts", type=int, default=100_000)
    parser.add_argument("--saves", type=int, default=200)
    arguments = parser.parse_args()
    rng = random.Random(0)
    words = generate_words(rng, 20_000)
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory, "thesaurus")
        lines = [rng.choices(words[:200], k=10) for _ in range(1000)]
        thesaurus = hanvec.thesaurus(lines, directory, method="lin")
        store = open_store(directory, thesaurus.artifact)
        store.save_verdicts(
            [
                create_record(*rng.sample(words, 2), rng.choice(["accept", "reject"]), "李")
                for _ in range(arguments.verdicts)
            ]
        )
        start = time.process_time()
        verdict_count = len(hanvec.load(directory).review)
        print(f"load with {verdict_count:,} verdicts: {time.process_time() - start:.1f} s of CPU")
        report_latency(
            "save in the store",
            lambda index: store.save_verdicts([create_record("医生", f"词{index}", "accept")]),
            arguments.saves,
        )
        measure_server(directory, arguments.saves)


if __name__ == "__main__":
    main()
