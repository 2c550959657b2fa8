"""Score stored models beside pretrained encoders, on the pairs that the first model covers.

    python benchmarks/corpus_sizes.py MODEL MODEL_WITH_PRIOR --encoders

Give models of one corpus. A comma joins the models of several seeds into one row.
"""

import argparse

import numpy as np
from gold_scores import select_covered_items
from markdown_table import print_header, print_row
from scipy.stats import spearmanr
from spelling import SPELLING_COLUMNS, build_spelling_test, compute_spelling_scores

import hanvec
from hanvec.evaluation.datasets import read_gold_sets
from hanvec.evaluation.gold_files import ScoredPairs
from hanvec.numeric.linalg import centre_rows, compute_row_cosines
from hanvec.training.readout.encoders import DEFAULT_SOURCES, load_encoder

SIMILARITY_SETS = ["wordsim-240", "wordsim-297", "cos960"]


def compute_correlation(gold: ScoredPairs, vector_by_word: dict[str, np.ndarray]) -> float:
    """Return 100 times Spearman's rho between the scores of `gold` and the cosines."""
    cosines = [compute_row_cosines(*map(vector_by_word.get, pair)) for pair in gold.words]
    return 100 * spearmanr(cosines, gold.scores).statistic


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("models", nargs="+")
    parser.add_argument("--encoders", action="store_true", help="score the default encoders alone")
    args = parser.parse_args()
    models_by_label = {paths: list(map(hanvec.load, paths.split(","))) for paths in args.models}
    vocabulary = models_by_label[args.models[0]][0].words
    *all_pairs, cilin = (gold for _, gold in read_gold_sets([*SIMILARITY_SETS, "cilin"]))
    gold_sets = [select_covered_items(gold, set(vocabulary)) for gold in all_pairs]
    spelling_test = build_spelling_test(vocabulary, cilin)
    gold_words = (word for gold in gold_sets for pair in gold.words for word in pair)
    words = list(dict.fromkeys([*spelling_test.words, *gold_words]))

    def compute_scores(vectors: np.ndarray) -> list[float]:
        vector_by_word = dict(zip(words, vectors, strict=True))
        return [
            *(compute_correlation(gold, vector_by_word) for gold in gold_sets),
            *compute_spelling_scores(spelling_test, vectors[: len(spelling_test.words)]),
        ]

    print_header([*SIMILARITY_SETS, *SPELLING_COLUMNS])
    item_counts = [*(len(gold.words) for gold in gold_sets), len(spelling_test.comparisons)]
    print_row("Items", [item_counts])
    for label, models in models_by_label.items():
        print_row(label, [compute_scores(model[words]) for model in models])
    for source in DEFAULT_SOURCES if args.encoders else ():
        vectors = load_encoder(source.location).encode_words(words)
        print_row(source.location, [compute_scores(centre_rows(vectors))])


if __name__ == "__main__":
    main()
