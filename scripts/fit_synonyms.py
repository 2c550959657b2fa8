"""Fit the classifiers of the synonym method, and write them into the package.

    pip install scikit-learn
    python scripts/fit_synonyms.py --antonyms antonyms.txt --lexicon wordnet.tsv --lexicon ... \\
        --corpus news/ model --corpus medical.txt --corpus ...

docs/methods.md names the public corpora and lexicons of the packaged weights. The first stage is
fitted on CiLin and the lexicons, and the others on synonym_labels.tsv. No pair with a held-out word
is used.
"""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from boosted_trees import fit_trees
from fit_blend import Hyperparameters, create_argument_parser, fit_mlp, map_batches
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from synonym_labels import (
    LABELS_PATH,
    Labels,
    Lexicon,
    classify_pair,
    compute_digest,
    get_pair_labels,
    read_labels,
    read_lexicon,
)

import hanvec
from hanvec.api.context import open_run_context
from hanvec.api.thesaurus import train_vectors
from hanvec.evaluation.synonyms import is_held_out
from hanvec.synonyms.blend.classifier import Layer, Mlp, sigmoid
from hanvec.synonyms.blend.features import Pairs
from hanvec.synonyms.blend.schema import LATEST_SCHEMA, StageSchema
from hanvec.synonyms.blend.tables import stack_columns
from hanvec.synonyms.builder import build_context_matrix
from hanvec.synonyms.pair_keys import unpack_pair_keys
from hanvec.synonyms.settings import ThesaurusSettings
from hanvec.synonyms.strict.classifier import (
    CLASSES,
    FIRST_STAGE_NAME,
    OTHER_RELATIONS,
    SECOND_STAGE_NAME,
    STRICT_WEIGHTS_PATH,
    FirstStage,
    SecondStage,
    ThirdStage,
    sum_difference_weights,
)
from hanvec.synonyms.strict.consistency import (
    build_consistency_tables,
    compute_consistency_features,
)
from hanvec.synonyms.strict.evidence import Evidence, add_first_stage_tables, gather_evidence
from hanvec.synonyms.strict.spelling import DIFFERENCE_HASH_BITS
from hanvec.synonyms.strict.trees import BoostedTrees

FIRST_STAGE_GROUPS = ("ranks", "cooccurrence", "characters", "sounds", "left_term", "right_term")
SECOND_STAGE_GROUPS = (
    "both_terms",
    "edits",
    "list_ranks",
    *LATEST_SCHEMA.second_stage.groups,
    "prior",
)
HYPERPARAMETERS = {
    "synonym": Hyperparameters((64,), 0.1, 12, 0.3),
    "antonym": Hyperparameters((24,), 0.3, 20, 0.05),
    "sibling": Hyperparameters((24,), 0.1, 6, 0.3),
    "hierarchy": Hyperparameters((16,), 0.3, 12, 0.05),
}
# Of the candidates without a label, this many for each corpus are taken for negatives.
BACKGROUND_PAIR_COUNT = 1500
UNLABELLED = ""
BACKGROUND_WEIGHT = 0.3
SECOND_STAGE_HYPERPARAMETERS = Hyperparameters((64,), 0.4, 12, 1.0)
RELATION_HYPERPARAMETERS = Hyperparameters((16,), 0.2, 10, 0.5)
# A relation's logit is lowered by this times the logarithm of its frequency, to favour rare ones.
RELATION_BALANCE = 0.35
THIRD_STAGE_HYPERPARAMETERS = Hyperparameters((32,), 0.02, 20, 1.0)
DIFFERENCE_L2_PENALTY = 5
FOLD_COUNT = 4


class Examples(NamedTuple):
    """The input of a stage. Each field has one row for each label of each pair."""

    pair_keys: np.ndarray
    features: np.ndarray
    hashes: np.ndarray
    """Of the characters by which the pair differs."""
    labels: np.ndarray
    """For the first stage a class name, and for the second a label or UNLABELLED."""
    folds: np.ndarray
    """A pair is in one fold, however many corpora have it."""

    @classmethod
    def concatenate(cls, parts: list["Examples"]) -> "Examples":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def build_evidence(corpus_path: str, model_path: str | None = None) -> Evidence:
    """Mine the pairs of a corpus, training its vectors if `model_path` is None."""
    corpus = hanvec.prepare(corpus_path)
    settings = ThesaurusSettings().resolve_defaults(corpus.counts.sum())
    device = None if model_path else "auto"
    with open_run_context(None, hanvec.Thesaurus.kind, device=device) as context:
        executor = context.executor
        model = hanvec.load(model_path) if model_path else train_vectors(corpus, settings, context)
        entries, contexts = build_context_matrix(corpus, settings, executor, None, context.progress)
        return gather_evidence(entries, contexts, model, executor)


def list_fitting_pairs(evidence: Evidence) -> tuple[np.ndarray, list[tuple[str, str]]]:
    """Return the keys and the words of the candidates without a held-out word."""
    words = evidence.extractor.words
    entry_ids = np.array(unpack_pair_keys(evidence.pair_keys))
    is_allowed = ~np.array([is_held_out(word) for word in words])[entry_ids].any(0)
    pairs = [(words[left], words[right]) for left, right in entry_ids[:, is_allowed].T.tolist()]
    return evidence.pair_keys[is_allowed], pairs


def build_schema(name: str, evidence: Evidence, base: StageSchema, groups: tuple) -> StageSchema:
    """Return the features of `base`, followed by all columns of `groups`."""
    # The group "characters" has the same information as "spelling", and is faster.
    base_groups = {group: names for group, names in base.groups.items() if group != "spelling"}
    pairs = Pairs(*unpack_pair_keys(evidence.pair_keys[:1]))
    compute_group = evidence.extractor.compute_group
    return StageSchema(
        name, {**base_groups, **{group: tuple(compute_group(group, pairs)) for group in groups}}
    )


def compute_features(evidence: Evidence, schema: StageSchema, pair_keys: np.ndarray) -> np.ndarray:
    return map_batches(partial(evidence.extractor.compute_features, schema), pair_keys)


def compute_logits(evidence: Evidence, stage: FirstStage) -> np.ndarray:
    return map_batches(
        lambda keys: stage.compute_logits(compute_features(evidence, stage.schema, keys)),
        evidence.pair_keys,
    )


def assign_folds(evidence: Evidence, pair_keys: np.ndarray) -> np.ndarray:
    words = evidence.extractor.words
    entry_ids = np.column_stack(unpack_pair_keys(pair_keys)).tolist()
    digests = [compute_digest(words[left], words[right]) for left, right in entry_ids]
    return np.array(digests) % FOLD_COUNT


def hash_differences(evidence: Evidence, pair_keys: np.ndarray) -> np.ndarray:
    return evidence.extractor.vocabulary.spellings.hash_differences(*unpack_pair_keys(pair_keys))


def create_examples(
    evidence: Evidence, schema: StageSchema, pair_keys: np.ndarray, labels: np.ndarray
) -> Examples:
    features = compute_features(evidence, schema, pair_keys)
    hashes = hash_differences(evidence, pair_keys)
    return Examples(pair_keys, features, hashes, labels, assign_folds(evidence, pair_keys))


def fit_difference_weights(examples: Examples, rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return the weights of the hashes, from `rows` without each fold: shape (folds, hashes)."""
    hashes = examples.hashes.astype(np.int32)
    offsets = np.arange(0, hashes.size + 1, hashes.shape[1], dtype=np.int32)
    shape = len(hashes), 1 << DIFFERENCE_HASH_BITS
    matrix = csr_array((np.ones(hashes.size), hashes.ravel(), offsets), shape)
    weights = []
    for fold in range(FOLD_COUNT):
        fold_rows = rows & (examples.folds != fold)
        model = LogisticRegression(alpha=DIFFERENCE_L2_PENALTY, max_iter=500)
        weights.append(model.fit(matrix[fold_rows], labels[fold_rows]).coef_[0])
    return np.array(weights)


def fit_first_stage(corpora: list[Evidence], lexicon: Lexicon) -> tuple[FirstStage, np.ndarray]:
    """Return the classifiers of CLASSES and the difference weights, fitted on `lexicon`."""
    schema = build_schema(
        FIRST_STAGE_NAME, corpora[0], LATEST_SCHEMA.first_stage, FIRST_STAGE_GROUPS
    )
    parts = []
    for evidence in corpora:
        pair_keys, pairs = list_fitting_pairs(evidence)
        names = np.array([classify_pair(*pair, lexicon) or "" for pair in pairs])
        parts.append(create_examples(evidence, schema, pair_keys[names != ""], names[names != ""]))
    examples = Examples.concatenate(parts)
    features, names = examples.features, examples.labels
    classifiers = [fit_mlp(features, names == name, HYPERPARAMETERS[name]) for name in CLASSES]
    weights = fit_difference_weights(examples, names != "", names == "synonym")
    return FirstStage(schema, classifiers), weights


def collect_examples(
    evidence: Evidence,
    first_stage_logits: np.ndarray,
    schema: StageSchema,
    labels: Labels,
    lexicon: Lexicon,
) -> Examples:
    """Return the labelled candidates of `evidence`, the antonyms, and a sample of the others."""
    pair_keys, pairs = list_fitting_pairs(evidence)
    is_background = np.random.default_rng(0).random(len(pairs)) < BACKGROUND_PAIR_COUNT / len(pairs)
    label_lists = [
        get_pair_labels(*pair, labels, lexicon) or [UNLABELLED] * is_sampled
        for pair, is_sampled in zip(pairs, is_background.tolist(), strict=True)
    ]
    pair_keys = pair_keys.repeat(list(map(len, label_lists)))
    flat_labels = np.array([label for label_list in label_lists for label in label_list])
    examples = create_examples(evidence, schema, pair_keys, flat_labels)
    logits = first_stage_logits[np.searchsorted(evidence.pair_keys, pair_keys)]
    return examples._replace(features=np.hstack([examples.features, logits]))


def merge_mlps(mlps: list[Mlp], scale: float) -> Mlp:
    """Return `scale` times the sum of `mlps`, which have one hidden layer and similar bounds."""
    hidden_layers, output_layers = zip(*(mlp.layers for mlp in mlps), strict=True)
    hidden_layer = Layer(*map(np.hstack, zip(*hidden_layers, strict=True)))
    output_layer = Layer(
        scale * np.vstack([layer.weight for layer in output_layers]),
        scale * sum(layer.bias for layer in output_layers),
    )
    lower_bounds = np.mean([mlp.lower_bounds for mlp in mlps], axis=0)
    upper_bounds = np.mean([mlp.upper_bounds for mlp in mlps], axis=0)
    return Mlp(lower_bounds, upper_bounds, [hidden_layer, output_layer])


def fit_relation_classifiers(inputs: np.ndarray, labels: np.ndarray) -> list[Mlp]:
    """Return a classifier of each of OTHER_RELATIONS against the rest of them."""
    rows = np.isin(labels, OTHER_RELATIONS)
    classifiers = []
    for relation in OTHER_RELATIONS:
        is_positive = labels[rows] == relation
        classifiers.append(fit_mlp(inputs[rows], is_positive, RELATION_HYPERPARAMETERS))
        classifiers[-1].layers[-1].bias[:] -= RELATION_BALANCE * np.log(is_positive.mean())
    return classifiers


def fit_second_stage(
    schema: StageSchema, examples: Examples, lexicon_weights: np.ndarray
) -> list[SecondStage]:
    """Return, for each fold, the stage that was fitted without it."""
    _, features, hashes, labels, folds = examples
    label_weights = fit_difference_weights(examples, labels != UNLABELLED, labels == "synonym")
    fold_weights = np.stack([lexicon_weights, label_weights], axis=2)
    # A pair's weights come from the other folds, as they will for a pair that has no label.
    fold_hashes = hashes + (folds[:, None] << DIFFERENCE_HASH_BITS)
    inputs = np.hstack(
        [features, sum_difference_weights(np.concatenate(fold_weights), fold_hashes)]
    )
    relation_classifiers = fit_relation_classifiers(inputs, labels)
    stages = []
    for fold, weights in enumerate(fold_weights):
        rows = folds != fold
        example_weights = np.where(labels[rows] == UNLABELLED, BACKGROUND_WEIGHT, 1)
        trees = fit_trees(inputs[rows], labels[rows] == "synonym", example_weights)
        trees.leaf_values[:] /= 2
        mlp = fit_mlp(inputs[rows], labels[rows] == "synonym", SECOND_STAGE_HYPERPARAMETERS)
        mlp = merge_mlps([mlp], 1 / 2)
        stages.append(SecondStage(schema, weights, trees, mlp, relation_classifiers))
    return stages


def average_stages(stages: list[SecondStage]) -> SecondStage:
    """Return the stage whose logit is the mean of those of `stages`."""
    trees = BoostedTrees(*map(np.concatenate, zip(*(stage.trees for stage in stages), strict=True)))
    trees.leaf_values[:] /= len(stages)
    return stages[0]._replace(
        difference_weights=np.mean([stage.difference_weights for stage in stages], axis=0),
        trees=trees,
        mlp=merge_mlps([stage.mlp for stage in stages], 1 / len(stages)),
    )


def compute_out_of_fold_logits(
    evidence: Evidence, first_stage_logits: np.ndarray, stages: list[SecondStage]
) -> np.ndarray:
    """Return each candidate's logit from the item of `stages` that was fitted without its fold."""

    def classify_rows(stage: SecondStage, rows: np.ndarray) -> np.ndarray:
        keys = evidence.pair_keys[rows]
        features = compute_features(evidence, stage.schema, keys)
        hashes = hash_differences(evidence, keys)
        return stage.compute_logits(stage.build_inputs(features, first_stage_logits[rows], hashes))

    folds = assign_folds(evidence, evidence.pair_keys)
    logits = np.empty(len(folds), np.float32)
    for fold, stage in enumerate(stages):
        rows = np.flatnonzero(folds == fold)
        logits[rows] = map_batches(partial(classify_rows, stage), rows)
    return logits


def compute_third_stage_columns(
    evidence: Evidence, logits: np.ndarray, pair_keys: np.ndarray
) -> dict[str, np.ndarray]:
    """Return the features of `pair_keys`, given the second-stage `logits` of all candidates."""
    tables = build_consistency_tables(evidence.extractor, evidence.pair_keys, logits)
    return compute_consistency_features(
        evidence.extractor.merge_tables(tables),
        Pairs(*unpack_pair_keys(pair_keys)),
        logits[np.searchsorted(evidence.pair_keys, pair_keys)],
    )


def fit_third_stage(
    column_sets: list[dict[str, np.ndarray]], examples: Examples
) -> tuple[ThirdStage, np.ndarray]:
    """Return the mean of the models of all folds, and the out-of-fold probabilities."""
    feature_names = list(column_sets[0])
    features = np.concatenate([stack_columns(columns, feature_names) for columns in column_sets])
    logits, mlps = np.zeros(len(features)), []
    for fold in range(FOLD_COUNT):
        rows = examples.folds != fold
        is_synonym = examples.labels[rows] == "synonym"
        mlps.append(fit_mlp(features[rows], is_synonym, THIRD_STAGE_HYPERPARAMETERS))
        logits[~rows] = mlps[-1].compute_logits(features[~rows])[:, 0]
    return ThirdStage(feature_names, merge_mlps(mlps, 1 / FOLD_COUNT)), sigmoid(logits)


def print_cross_validation(labels: np.ndarray, probabilities: np.ndarray) -> None:
    """Print the average precision on the labelled pairs, and the calibration by decile."""
    is_synonym = labels[labels != UNLABELLED] == "synonym"
    probabilities = probabilities[labels != UNLABELLED]
    print(f"average precision {average_precision_score(is_synonym, probabilities):.3f}")
    deciles = (10 * probabilities).astype(int)
    for decile in np.unique(deciles):
        flags = is_synonym[deciles == decile]
        print(f"from {decile / 10:.1f}: {flags.mean():.2f} of {len(flags):,} labels")


def main() -> None:
    parser = create_argument_parser(__doc__, str(STRICT_WEIGHTS_PATH))
    parser.add_argument(
        "--lexicon", action="append", default=[], help="a list of related words; repeatable"
    )
    parser.add_argument("--labels", type=Path, default=LABELS_PATH, help="the labelled digests")
    arguments = parser.parse_args()
    lexicon = read_lexicon(arguments.lexicon, arguments.antonyms)
    labels = read_labels(arguments.labels)
    corpora = [build_evidence(*paths) for paths in arguments.corpus]

    first_stage, lexicon_weights = fit_first_stage(corpora, lexicon)
    first_logits = [compute_logits(evidence, first_stage) for evidence in corpora]
    corpora = list(map(add_first_stage_tables, corpora, first_logits))

    schema = build_schema(SECOND_STAGE_NAME, corpora[0], first_stage.schema, SECOND_STAGE_GROUPS)
    parts = [
        collect_examples(evidence, logits, schema, labels, lexicon)
        for evidence, logits in zip(corpora, first_logits, strict=True)
    ]
    examples = Examples.concatenate(parts)
    fold_stages = fit_second_stage(schema, examples, lexicon_weights)

    column_sets = [
        compute_third_stage_columns(
            evidence, compute_out_of_fold_logits(evidence, logits, fold_stages), part.pair_keys
        )
        for evidence, logits, part in zip(corpora, first_logits, parts, strict=True)
    ]
    third_stage, probabilities = fit_third_stage(column_sets, examples)
    print_cross_validation(examples.labels, probabilities)
    np.savez_compressed(
        arguments.output,
        **first_stage.to_arrays(),
        **average_stages(fold_stages).to_arrays(),
        **third_stage.to_arrays(),
    )


if __name__ == "__main__":
    main()
