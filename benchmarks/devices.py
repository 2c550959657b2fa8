"""Compare throughput, loss and gold-set scores on a GPU, on threads and on Ray, at equal epochs.

python benchmarks/devices.py CORPUS --on cuda 16 ray8 --preset paper --epochs 5
"""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from gold_scores import compute_gold_scores
from markdown_table import print_header, print_row

import hanvec
from hanvec.core.progress import Epoch, Outline
from hanvec.evaluation.datasets import DEFAULT_SETS
from hanvec.parallel.ray_cluster import restrict_to_loopback


class RunRecorder(hanvec.Progress):
    """Records the epochs of a training run, and the bytes that its cluster workers send."""

    def __init__(self) -> None:
        self.epochs: list[Epoch] = []
        self.tokens_per_epoch = 0
        self.sent_byte_count = 0

    def outlined(self, outline: Outline) -> None:
        self.tokens_per_epoch = outline.tokens

    def finished(self, epoch: Epoch) -> None:
        self.epochs.append(epoch)

    def exchanged(self, size: int) -> None:
        self.sent_byte_count += size

    def compute_throughput(self) -> float:
        """Return millions of tokens per second.

        The first epoch may include compilation, so it is excluded unless it is the only one.
        """
        timed_epochs = self.epochs[1:] or self.epochs
        return self.tokens_per_epoch / np.mean([epoch.seconds for epoch in timed_epochs]) / 1e6


@contextmanager
def open_device(device_spec: str) -> Iterator[dict[str, object]]:
    """Yield the keywords of `hanvec.train` that select the device `device_spec`.

    `device_spec` is "cuda", a thread count such as "16", or a worker count such as "ray8". The
    last starts a local Ray cluster, which runs until the context exits.
    """
    if device_spec == "cuda":
        yield {"device": "cuda"}
    elif device_spec.isdigit():
        yield {"device": "cpu", "threads": int(device_spec)}
    else:
        with restrict_to_loopback():
            import ray

            worker_count = int(device_spec.removeprefix("ray"))
            with ray.init("local", num_cpus=worker_count, num_gpus=0, logging_level="error"):
                yield {"ray": "auto", "threads": 1}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", nargs="+")
    parser.add_argument(
        "--on",
        dest="device_specs",
        metavar="DEVICE",
        nargs="+",
        required=True,
        help="cuda, N for N threads, or rayN for N Ray workers",
    )
    parser.add_argument("--preset")
    parser.add_argument("--model")
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--seeds", type=int, default=3, help="the number of runs per device")
    args = parser.parse_args()

    corpus = hanvec.prepare(args.corpus)
    settings = {"preset": args.preset, "model": args.model, "epochs": args.epochs}
    print_header(["M tokens/s", "Bytes per token", "Final loss x 100", *DEFAULT_SETS])
    for device_spec in args.device_specs:
        runs = []
        for seed in range(1, args.seeds + 1):
            recorder = RunRecorder()
            with open_device(device_spec) as device_options:
                model = hanvec.train(
                    corpus, seed=seed, progress=recorder, **device_options, **settings
                )
            throughput = recorder.compute_throughput()
            print(f"{device_spec}, seed {seed}: {throughput:.2f}M tokens/s", file=sys.stderr)
            trained_token_count = recorder.tokens_per_epoch * len(recorder.epochs)
            bytes_per_token = recorder.sent_byte_count / trained_token_count
            final_loss = recorder.epochs[-1].loss
            gold_scores = compute_gold_scores(model)[: len(DEFAULT_SETS)]
            runs.append([throughput, bytes_per_token, 100 * final_loss, *gold_scores])
        print_row(device_spec, runs)


if __name__ == "__main__":
    main()
