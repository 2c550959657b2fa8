"""Time one epoch of hanvec and of the baseline trainers, on the same tokens.

All systems use the JWE paper's settings. They alternate within each round, so that changes in the
machine's speed affect them equally.
"""

import argparse
import statistics
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from baseline_trainers import run_gensim, run_original_jwe, write_tokens
from multiply_add import count_epoch_multiply_adds, measure_multiply_add_ceiling

import hanvec
from hanvec.core.progress import Epoch
from hanvec.training.models.settings import Settings

REFERENCE_SYSTEM = "gensim CBOW"


class EpochTimer(hanvec.Progress):
    """Sums the durations of a run's epochs."""

    seconds = 0.0

    def finished(self, epoch: Epoch) -> None:
        self.seconds += epoch.seconds


def build_paper_settings(model: str = "jwe") -> Settings:
    """Return the JWE paper's settings for `model`, with one epoch."""
    return Settings.from_preset("paper", model=model, epochs=1)


def time_hanvec_epoch(corpus: hanvec.Corpus, **options: object) -> float:
    """Return the seconds of one epoch at the paper's settings, overridden by `options`."""
    timer = EpochTimer()
    hanvec.train(corpus, preset="paper", epochs=1, progress=timer, **options)
    return timer.seconds


def time_gensim_epoch(tokens_path: Path, model: str, thread_count: int) -> float:
    """Return the seconds of one gensim epoch of `model`, "cbow" or "skipgram"."""
    return run_gensim(tokens_path, build_paper_settings(model), thread_count).training_seconds


def print_throughput_table(durations_by_system: dict[str, list[float]], token_count: int) -> None:
    """Print each system's throughput, from its seconds per epoch in each round."""
    reference_seconds = statistics.median(durations_by_system[REFERENCE_SYSTEM])
    print(f"| System | M tokens/s, median | Each round | x {REFERENCE_SYSTEM} |\n|---|---|---|---|")
    for system, durations in durations_by_system.items():
        median_seconds = statistics.median(durations)
        throughput = token_count / median_seconds / 1e6
        round_throughputs = " ".join(f"{token_count / seconds / 1e6:.2f}" for seconds in durations)
        speed_up = reference_seconds / median_seconds
        print(f"| {system} | {throughput:.2f} | {round_throughputs} | {speed_up:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", nargs="+")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--all-models", action="store_true", help="add CBOW, CWE, MGE, skip-gram")
    parser.add_argument("--jwe", type=Path, help="the JWE authors' program, which runs once")
    parser.add_argument("--jwe-table", type=Path, help="that program's char2comp.txt")
    args = parser.parse_args()
    if args.jwe and not args.jwe_table:
        parser.error("--jwe requires --jwe-table")

    corpus = hanvec.prepare(args.corpus)
    hanvec.train([["编译", "内核"] * 50], epochs=1)  # keeps compilation out of the timed epochs
    with tempfile.TemporaryDirectory() as directory:
        tokens_path = Path(directory, "tokens.txt")
        token_count = write_tokens(corpus, build_paper_settings(), tokens_path)
        time_hanvec = partial(time_hanvec_epoch, corpus, threads=args.threads)
        time_gensim = partial(time_gensim_epoch, tokens_path, thread_count=args.threads)
        systems: dict[str, Callable[[], float]] = {
            REFERENCE_SYSTEM: partial(time_gensim, "cbow"),
            "hanvec JWE": time_hanvec,
            "hanvec JWE, one thread": partial(time_hanvec, threads=1),
            "hanvec JWE, no shared negatives": partial(time_hanvec, share_negatives=1),
        }
        if args.all_models:
            for model in ("cbow", "cwe", "mge", "skipgram"):
                label = build_paper_settings(model).label
                systems[f"hanvec {label}"] = partial(time_hanvec, model=model)

        durations_by_system: dict[str, list[float]] = {system: [] for system in systems}
        ceilings = []
        for _ in range(args.rounds):
            ceilings.append(measure_multiply_add_ceiling(args.threads))
            for system, time_epoch in systems.items():
                durations_by_system[system].append(time_epoch())
        # The two slowest systems run only once.
        if args.all_models:
            durations_by_system["gensim skip-gram"] = [time_gensim("skipgram")]
        if args.jwe:
            result = run_original_jwe(
                args.jwe, args.jwe_table, tokens_path, build_paper_settings(), args.threads
            )
            durations_by_system["authors' JWE"] = [result.training_seconds]

    print(f"{token_count:,} tokens, {args.threads} threads\n")
    print_throughput_table(durations_by_system, token_count)
    ceiling = statistics.median(ceilings)
    jwe_seconds = statistics.median(durations_by_system["hanvec JWE"])
    jwe_rate = count_epoch_multiply_adds(corpus, build_paper_settings()) / jwe_seconds
    print(
        f"\nJWE: {jwe_rate / 1e9:.1f} billion multiply-adds per second, "
        f"{jwe_rate / ceiling:.0%} of the processor's ceiling of {ceiling / 1e9:.1f} billion"
    )


if __name__ == "__main__":
    main()
