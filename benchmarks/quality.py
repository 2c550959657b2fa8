"""Score training settings on the gold sets, averaged over several seeds.

    python benchmarks/quality.py CORPUS --run "preset=paper epochs=5 model=cbow baseline=gensim"

Each --run lists keywords of hanvec.train. With baseline=gensim, baseline=fasttext for gensim's
FastText, or baseline=PATH for the JWE authors' program, that trainer replaces hanvec, with the same
settings and the same tokens.
"""

import argparse
import json
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from baseline_trainers import run_gensim, run_original_jwe, write_tokens
from gold_scores import SCORE_COLUMNS, compute_gold_scores
from markdown_table import print_header, print_row

import hanvec
from hanvec.training.models.settings import Settings
from hanvec.vectors.lexicon import Lexicon


def parse_run_spec(run_spec: str) -> dict[str, Any]:
    """Parse space-separated NAME=VALUE items. A value that is not valid JSON stays a string."""
    options = dict(item.split("=", 1) for item in run_spec.split())
    for name, value in options.items():
        with suppress(ValueError):
            options[name] = json.loads(value)
    return options


def train_model(
    corpus: hanvec.Corpus, thread_count: int, baseline: str = "", **options: Any
) -> tuple[hanvec.Model, float]:
    """Train on `corpus` with `options`, the keywords of `hanvec.train`; also return the seconds.

    `baseline` selects the trainer: empty for hanvec, "gensim", "fasttext", or the path of the JWE
    authors' program, which also requires the option `parts_table`. A baseline's seconds are those
    of its epochs alone.
    """
    if not baseline:
        start_time = time.perf_counter()
        model = hanvec.train(corpus, threads=thread_count, **options)
        return model, time.perf_counter() - start_time
    parts_table = options.pop("parts_table", None)
    settings = Settings.from_preset(**options)
    with tempfile.TemporaryDirectory() as directory:
        tokens_path = Path(directory, "tokens.txt")
        token_count = write_tokens(corpus, settings, tokens_path)
        settings = settings.resolve_defaults(token_count)
        if baseline in ("gensim", "fasttext"):
            uses_subwords = baseline == "fasttext"
            result = run_gensim(tokens_path, settings, thread_count, uses_subwords=uses_subwords)
        else:
            result = run_original_jwe(
                Path(baseline), Path(parts_table), tokens_path, settings, thread_count
            )
    lexicon = Lexicon(
        {"word": result.words, "char": [], "component": []}, corpus.rules.normalisation
    )
    model = hanvec.Model.from_vectors(
        lexicon, result.vectors, np.ones(len(result.words)), settings.to_dict()
    )
    return model, result.training_seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", nargs="+")
    parser.add_argument(
        "--run",
        dest="run_specs",
        metavar="SETTINGS",
        action="append",
        required=True,
        help='space-separated NAME=VALUE items, or "" for the defaults; may be repeated',
    )
    parser.add_argument("--seeds", type=int, default=3, help="the number of seeds per --run")
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()

    corpus = hanvec.prepare(args.corpus)
    print_header(SCORE_COLUMNS)
    for run_spec in args.run_specs:
        options = parse_run_spec(run_spec)
        scores_by_seed = [
            compute_gold_scores(train_model(corpus, args.threads, seed=seed, **options)[0])
            for seed in range(1, args.seeds + 1)
        ]
        print_row(run_spec or "defaults", scores_by_seed)


if __name__ == "__main__":
    main()
