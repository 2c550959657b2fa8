"""Fit the blend's classifiers on CiLin and a list of antonyms, and write them into the package.

    pip install scikit-learn
    python scripts/fit_blend.py --antonyms antonyms.txt --corpus large/ model --corpus small.txt

Provide corpora of several sizes, and a parsed one, so that the features cover the range of users'
corpora. No pair with a held-out word is used. The classifiers take the latest feature schema.
"""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.neural_network import MLPClassifier

import hanvec
from hanvec.api.context import open_run_context
from hanvec.api.thesaurus import train_vectors
from hanvec.core.arrays import iter_slices
from hanvec.evaluation.datasets import read_gold_sets
from hanvec.evaluation.gold_files import SynonymClasses
from hanvec.evaluation.synonyms import is_held_out
from hanvec.synonyms.blend.classifier import (
    PACKAGED_WEIGHTS_PATH,
    Layer,
    Mlp,
    RelationClassifiers,
    sigmoid,
)
from hanvec.synonyms.blend.features import FeatureExtractor
from hanvec.synonyms.blend.graph import build_neighbour_graph
from hanvec.synonyms.blend.ranker import build_candidate_features
from hanvec.synonyms.blend.schema import LATEST_SCHEMA, SCHEMA_VERSION_KEY, StageSchema
from hanvec.synonyms.builder import build_context_matrix
from hanvec.synonyms.pair_keys import unpack_pair_keys
from hanvec.synonyms.settings import ThesaurusSettings

sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))
from antonyms import read_antonyms

UNLABELLED = -1
# The antonym classifier must separate antonyms from synonyms, so it sees few unrelated pairs.
UNRELATED_SAMPLE_RATE = 0.02
# Of the pairs above this synonym probability, this fraction gets a positive antonym logit.
CALIBRATION_MIN_PROBABILITY = 0.15
CALIBRATION_ANTONYM_FRACTION = 0.07
PAIRS_PER_BATCH = 1 << 16


class Hyperparameters(NamedTuple):
    """The settings for fitting one MLP."""

    hidden_layer_sizes: tuple[int, ...]
    l2_penalty: float
    epoch_count: int
    negative_sample_rate: float
    """The fraction of the negative pairs that each epoch uses."""


# For each stage, those of the synonym classifier and then of the antonym classifier.
HYPERPARAMETERS = {
    "first": (Hyperparameters((256, 32), 0.08, 10, 0.3), Hyperparameters((32,), 0.4, 30, 0.15)),
    "second": (Hyperparameters((32,), 0.1, 4, 0.3), Hyperparameters((16,), 0.4, 20, 0.15)),
}


class Dataset(NamedTuple):
    """The labelled candidate pairs of one corpus."""

    pair_keys: np.ndarray
    extractor: FeatureExtractor
    labels: np.ndarray
    """Shape (pairs, 2): the synonym and the antonym label, each 0, 1 or UNLABELLED."""


def label_pairs(
    words: list[str], pair_keys: np.ndarray, cilin: SynonymClasses, antonyms: dict[str, set[str]]
) -> np.ndarray:
    """Return `Dataset.labels` for the `pair_keys` of `words`."""
    entry_ids = np.array(unpack_pair_keys(pair_keys))
    pairs = entry_ids.T.tolist()
    codes = [set(cilin.codes.get(word, ())) for word in words]
    is_synonym = np.array([not codes[left].isdisjoint(codes[right]) for left, right in pairs])
    is_antonym = np.array([words[right] in antonyms.get(words[left], ()) for left, right in pairs])
    # CiLin's sibling classes of adjectives (E) are mostly antonyms: 长 is in Ea01A, 短 in Ea01B.
    parents = [{code[:-1] for code in word_codes if code[0] == "E"} for word_codes in codes]
    shares_parent = np.array(
        [not parents[left].isdisjoint(parents[right]) for left, right in pairs]
    )
    is_sibling_class = shares_parent & ~is_synonym
    has_cilin_word = np.array([bool(word_codes) for word_codes in codes])[entry_ids].any(0)
    is_sampled = np.random.default_rng(0).random(len(pair_keys)) < UNRELATED_SAMPLE_RATE
    synonym_labels = np.where(has_cilin_word, is_synonym & ~is_antonym, UNLABELLED)
    antonym_labels = np.select(
        [is_antonym | is_sibling_class, is_synonym | is_sampled], [1, 0], UNLABELLED
    )
    labels = np.column_stack([synonym_labels, antonym_labels])
    has_held_out_word = np.array([is_held_out(word) for word in words])[entry_ids].any(0)
    labels[has_held_out_word] = UNLABELLED
    return labels


def build_dataset(
    cilin: SynonymClasses,
    antonyms: dict[str, set[str]],
    corpus_path: str,
    model_path: str | None = None,
) -> Dataset:
    """Mine and label the pairs of a corpus, training its vectors if `model_path` is None."""
    corpus = hanvec.prepare(corpus_path)
    is_parsed = bool(corpus.syntax and corpus.syntax.has_heads)
    settings = ThesaurusSettings("blend").resolve_defaults(corpus.counts.sum(), is_parsed=is_parsed)
    device = None if model_path else "auto"
    with open_run_context(None, hanvec.Thesaurus.kind, device=device) as context:
        model = hanvec.load(model_path) if model_path else train_vectors(corpus, settings, context)
        entries, contexts = build_context_matrix(
            corpus, settings, context.executor, None, context.progress
        )
        pair_keys, extractor = build_candidate_features(
            entries, contexts, model, settings.top, context.executor
        )
    return Dataset(pair_keys, extractor, label_pairs(extractor.words, pair_keys, cilin, antonyms))


def fit_mlp(features: np.ndarray, labels: np.ndarray, hyperparameters: Hyperparameters) -> Mlp:
    """Fit a classifier on the rows of `features` whose `labels` are 0 or 1."""
    rng = np.random.default_rng(0)
    positive_rows = np.flatnonzero(labels == 1)
    negative_rows = np.flatnonzero(labels == 0)
    sample = features[np.append(positive_rows, rng.choice(negative_rows, 100_000))]
    lower_bounds, upper_bounds = np.quantile(sample, [0.0002, 0.9998], axis=0).astype(np.float32)
    mean = sample.mean(0)
    scale = sample.std(0) + np.float32(1e-3)
    model = MLPClassifier(
        hyperparameters.hidden_layer_sizes,
        alpha=hyperparameters.l2_penalty,
        batch_size=256,
        random_state=0,
    )
    snapshots = []
    for _ in range(hyperparameters.epoch_count):
        is_sampled = rng.random(len(negative_rows)) < hyperparameters.negative_sample_rate
        epoch_rows = rng.permutation(np.append(positive_rows, negative_rows[is_sampled]))
        for rows in np.array_split(epoch_rows, 1 + len(epoch_rows) // 30_000):
            standardised = (features[rows].clip(lower_bounds, upper_bounds) - mean) / scale
            model.partial_fit(standardised, labels[rows], classes=[0, 1])
            parameters = zip(model.coefs_, model.intercepts_, strict=True)
            snapshots.append([np.vstack([weight, bias]) for weight, bias in parameters])

    # The mean of the second half of the snapshots has less variance than the last snapshot.
    matrices = [np.mean(steps, 0) for steps in zip(*snapshots[len(snapshots) // 2 :], strict=True)]
    layers = [Layer(weight=matrix[:-1], bias=matrix[-1]) for matrix in matrices]
    # Fold the standardisation into the first layer, and correct the prior for the subsampling.
    layers[0].weight[:] /= scale[:, None]
    layers[0].bias[:] -= mean @ layers[0].weight
    layers[-1].bias[:] += np.log(hyperparameters.negative_sample_rate)
    return Mlp(lower_bounds, upper_bounds, layers)


def fit_classifiers(
    stage: StageSchema, feature_matrices: list[np.ndarray], datasets: list[Dataset]
) -> RelationClassifiers:
    """Fit both classifiers of `stage`, given one of `feature_matrices` for each of `datasets`."""
    feature_parts, label_parts = [], []
    for matrix, dataset in zip(feature_matrices, datasets, strict=True):
        is_labelled = (dataset.labels != UNLABELLED).any(1)
        feature_parts.append(matrix[is_labelled])
        label_parts.append(dataset.labels[is_labelled])
    features = np.concatenate(feature_parts)
    feature_parts.clear()  # halves the memory held during fitting
    synonym_labels, antonym_labels = np.concatenate(label_parts).T
    synonym_hyperparameters, antonym_hyperparameters = HYPERPARAMETERS[stage.name]
    return RelationClassifiers(
        synonym=fit_mlp(features, synonym_labels, synonym_hyperparameters),
        antonym=fit_mlp(features, antonym_labels, antonym_hyperparameters),
    )


def map_batches(function: Callable[[np.ndarray], np.ndarray], rows: np.ndarray) -> np.ndarray:
    """Return `function(rows)`, computed in batches to bound the size of temporary arrays."""
    batches = iter_slices(len(rows), PAIRS_PER_BATCH)
    return np.concatenate([function(rows[batch]) for batch in batches])


def compute_feature_matrices(stage: StageSchema, datasets: list[Dataset]) -> list[np.ndarray]:
    """Return the features of `stage` for all pairs of each of `datasets`."""
    return [
        map_batches(partial(dataset.extractor.compute_features, stage), dataset.pair_keys)
        for dataset in datasets
    ]


def add_neighbour_graph(dataset: Dataset, first_stage_logits: np.ndarray) -> Dataset:
    """Return `dataset` with the tables that the second-stage features read."""
    pair_keys, extractor, _ = dataset
    graph = build_neighbour_graph(extractor.words, extractor.tables, pair_keys, first_stage_logits)
    return dataset._replace(extractor=extractor.merge_tables(graph))


def create_argument_parser(description: str, weights_path: str) -> argparse.ArgumentParser:
    """Return a parser of the options that fit_synonyms.py also has."""
    parser = argparse.ArgumentParser(description=description.splitlines()[0])
    parser.add_argument("--antonyms", required=True, help="a file of antonym pairs")
    parser.add_argument(
        "--corpus",
        nargs="+",
        action="append",
        required=True,
        help="a corpus, optionally followed by its model; repeatable",
    )
    parser.add_argument(
        "--output",
        default=weights_path,
        help="the .npz file to write; by default the packaged weights",
    )
    return parser


def main() -> None:
    arguments = create_argument_parser(__doc__, str(PACKAGED_WEIGHTS_PATH)).parse_args()
    ((_, cilin),) = read_gold_sets("cilin")
    antonyms = read_antonyms(arguments.antonyms)
    datasets = [build_dataset(cilin, antonyms, *paths) for paths in arguments.corpus]
    first_stage, second_stage = LATEST_SCHEMA.first_stage, LATEST_SCHEMA.second_stage

    features = compute_feature_matrices(first_stage, datasets)
    first_classifiers = fit_classifiers(first_stage, features, datasets)
    first_logits = [map_batches(first_classifiers.compute_logits, matrix) for matrix in features]
    datasets = list(map(add_neighbour_graph, datasets, first_logits))
    features = compute_feature_matrices(second_stage, datasets)
    second_classifiers = fit_classifiers(second_stage, features, datasets)

    # Calibrate the antonym logit on the first corpus. The shift of one stage is doubled, because
    # the final logit is the mean of both stages.
    second_logits = map_batches(second_classifiers.compute_logits, features[0])
    synonym_logits, antonym_logits = (first_logits[0] + second_logits).T / 2
    is_probable_synonym = sigmoid(synonym_logits) > CALIBRATION_MIN_PROBABILITY
    threshold = np.quantile(antonym_logits[is_probable_synonym], 1 - CALIBRATION_ANTONYM_FRACTION)
    second_classifiers.antonym.layers[-1].bias[:] -= 2 * threshold

    np.savez_compressed(
        arguments.output,
        **first_classifiers.to_arrays(first_stage),
        **second_classifiers.to_arrays(second_stage),
        **{SCHEMA_VERSION_KEY: np.array([LATEST_SCHEMA.version])},
    )


if __name__ == "__main__":
    main()
