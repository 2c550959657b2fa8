"""Measure how much of a model continued training retains, and how well it learns new words.

For the base model's words, the metric is the percentage of their ten nearest neighbours that are
retained. For new words, it is the percentage of their ten nearest neighbours that a model trained
from scratch on both corpora also lists.
"""

import argparse
from unittest import mock

import numpy as np
from gold_scores import SCORE_COLUMNS, compute_gold_scores
from markdown_table import print_header, print_row

import hanvec
from hanvec.training.continuation import WeightRegulariser
from hanvec.vectors.search import find_nearest_excluding

QUERY_COUNT = 1000
CANDIDATE_COUNT = 30_000
NEIGHBOUR_COUNT = 10


def find_neighbours(model: hanvec.Model, queries: list[str], candidates: list[str]) -> np.ndarray:
    """Return the indices in `candidates` of each query's nearest words, excluding the query."""
    vectors = model[candidates]
    index_by_word = {word: index for index, word in enumerate(candidates)}
    query_indices = np.array([[index_by_word[query]] for query in queries])
    neighbour_indices, _ = find_nearest_excluding(
        vectors, np.linalg.norm(vectors, axis=1), model[queries], NEIGHBOUR_COUNT, query_indices
    )
    return neighbour_indices


def compute_neighbour_overlap(
    reference_model: hanvec.Model, model: hanvec.Model, queries: list[str], candidates: list[str]
) -> float:
    """Return the mean percentage of a query's neighbours in `candidates` that both models list."""
    shared_counts = [
        len(set(expected) & set(actual))
        for expected, actual in zip(
            find_neighbours(reference_model, queries, candidates),
            find_neighbours(model, queries, candidates),
            strict=True,
        )
    ]
    return 100 * float(np.mean(shared_counts)) / NEIGHBOUR_COUNT


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--old", nargs="+", required=True, help="the base model's corpus")
    parser.add_argument("--new", nargs="+", required=True, help="the corpus to continue on")
    parser.add_argument("--epochs", type=int, help="for the models that are trained from scratch")
    args = parser.parse_args()

    old_corpus = hanvec.prepare(args.old)
    new_corpus = hanvec.prepare(args.new)
    base_model = hanvec.train(old_corpus, epochs=args.epochs)
    joint_model = hanvec.train(args.old + args.new, epochs=args.epochs)
    continued_model = hanvec.train(new_corpus, from_model=base_model)
    with mock.patch.object(WeightRegulariser, "interpolate_weights"):
        unregularised_model = hanvec.train(new_corpus, from_model=base_model)
    models = {
        "The old corpus only": base_model,
        "Continued": continued_model,
        "Continued without regularisation": unregularised_model,
        "Both corpora, from scratch": joint_model,
    }

    candidates = base_model.words[:CANDIDATE_COUNT]
    old_words = candidates[:: max(1, len(candidates) // QUERY_COUNT)]
    added_words = [
        word for word in continued_model.words if word not in base_model and word in joint_model
    ]
    # Every model needs a vector for each query, so the base model must be able to compose it.
    new_words = [
        word for word in added_words[:QUERY_COUNT] if base_model.similarities([(word, word)])[0]
    ]
    print_header(
        ["Old words' neighbours retained, %", "New words' neighbours correct, %", *SCORE_COLUMNS]
    )
    for label, model in models.items():
        retained_percent = compute_neighbour_overlap(base_model, model, old_words, candidates)
        correct_percent = compute_neighbour_overlap(
            joint_model, model, new_words, candidates + new_words
        )
        print_row(label, [[retained_percent, correct_percent, *compute_gold_scores(model)]])


if __name__ == "__main__":
    main()
