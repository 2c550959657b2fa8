"""Measure the mean gold score against seconds, for hanvec and for gensim's trainers.

    python benchmarks/time_to_quality.py CORPUS --results results.json --chart curve.svg

hanvec's seconds run from raw text to final vectors, with term discovery. gensim's are those of its
epochs alone, on the same text already segmented. Each point is a separate run, because the learning
rate decays over the epochs. A point is a system and keywords of hanvec.train, such as
"hanvec epochs=4 negative=5". Points that --results already has are not run again.
"""

import argparse
import json
import re
import time
from pathlib import Path
from typing import Any

import numpy as np
from gold_scores import compute_gold_scores
from markdown_table import print_header, print_row
from matplotlib.figure import Figure
from quality import parse_run_spec, train_model

import hanvec
from hanvec.evaluation.charts import save_svg
from hanvec.evaluation.datasets import DEFAULT_SETS

OPTIONS_BY_SYSTEM: dict[str, dict[str, Any]] = {
    "hanvec": {},
    "cbow": {"baseline": "gensim", "preset": "paper", "model": "cbow"},
    "skipgram": {"baseline": "gensim", "preset": "paper", "model": "skipgram"},
    "fasttext": {"baseline": "fasttext", "preset": "paper", "model": "cbow"},
}
LABEL_BY_SYSTEM = {
    "hanvec": "hanvec",
    "cbow": "gensim CBOW",
    "skipgram": "gensim skip-gram",
    "fasttext": "gensim FastText",
}
DEFAULT_POINTS = [
    "hanvec",
    *(f"hanvec epochs={epochs}" for epochs in (1, 3, 6)),
    *(f"{system} epochs={epochs}" for system in ("cbow", "skipgram") for epochs in (1, 5)),
    *(f"fasttext epochs={epochs}" for epochs in (1, 3)),
]


def measure_point(corpus_paths: list[str], point: str, thread_count: int) -> list[float]:
    """Return the seconds and the gold scores of `point`, such as "cbow epochs=5"."""
    system, _, run_spec = point.partition(" ")
    is_hanvec = system == "hanvec"
    start_time = time.perf_counter()
    corpus = hanvec.prepare(corpus_paths, threads=thread_count, discover_terms=is_hanvec)
    prepare_seconds = time.perf_counter() - start_time if is_hanvec else 0
    options = OPTIONS_BY_SYSTEM[system] | parse_run_spec(run_spec)
    model, seconds = train_model(corpus, thread_count, **options)
    return [prepare_seconds + seconds, *compute_gold_scores(model)[: len(DEFAULT_SETS)]]


def draw_chart(results: dict[str, list[float]], path: Path) -> None:
    """Draw a line for each system, through the points that set nothing but the epochs."""
    figure = Figure((7, 3.8), layout="constrained")
    axes = figure.subplots()
    for system, label in LABEL_BY_SYSTEM.items():
        is_on_line = re.compile(rf"{system}( epochs=\d+)?").fullmatch
        rows = sorted(row for point, row in results.items() if is_on_line(point))
        if rows:
            mean_scores = [np.mean(row[1:]) for row in rows]
            axes.plot([row[0] for row in rows], mean_scores, "o-", label=label)
    axes.set(xscale="log", xlabel="seconds", ylabel="mean of six scores")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.grid(alpha=0.3, which="both")
    axes.legend()
    save_svg(figure, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", nargs="+", help="raw text")
    parser.add_argument("--results", type=Path, required=True, help="a JSON file to add to")
    parser.add_argument("--chart", type=Path, help="an SVG file to write")
    parser.add_argument("--points", nargs="*", default=DEFAULT_POINTS)
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()

    results = json.loads(args.results.read_text()) if args.results.exists() else {}
    for point in args.points:
        if point not in results:
            results[point] = measure_point(args.corpus, point, args.threads)
            args.results.write_text(json.dumps(results))
    print_header(["Seconds", *DEFAULT_SETS, "Mean"])
    for point, row in results.items():
        print_row(point, [[*row, np.mean(row[1:])]])
    if args.chart:
        draw_chart(results, args.chart)


if __name__ == "__main__":
    main()
