"""The fitted classifiers of the synonym method, with the names of their input features.

The first stage has one multilayer perceptron for each of CLASSES, fitted on lexicons. The second
stage averages boosted trees and a perceptron, fitted on strictly labelled pairs. It also reads the
first stage's logits, and the weights of the characters by which two terms differ. The third stage
is a small perceptron that corrects the second stage's score from those of the other pairs.
"""

from collections import defaultdict
from collections.abc import Iterable
from importlib.resources import files
from typing import NamedTuple, Self

import numpy as np

from hanvec.core.arrays import Float32Array, Int64Array
from hanvec.core.types import Relation
from hanvec.storage.arrays import pack_strings, unpack_strings
from hanvec.storage.reader import NamedArrays
from hanvec.synonyms.blend.classifier import Mlp, sigmoid
from hanvec.synonyms.blend.schema import StageSchema
from hanvec.synonyms.blend.tables import NamedColumns, stack_columns
from hanvec.synonyms.strict.spelling import DIFFERENCE_HASH_BITS, SUBSTITUTION_HASH_COUNT
from hanvec.synonyms.strict.trees import BoostedTrees
from hanvec.synonyms.validation import check_shape

STRICT_WEIGHTS_PATH = files("hanvec.synonyms.strict") / "weights.npz"
CLASSES = ("synonym", "antonym", "sibling", "hierarchy")
OTHER_RELATIONS: tuple[Relation, ...] = ("sibling", "antonym", "broader", "narrower", "related")
"""The relations of the pairs that are not interchangeable."""
FIRST_STAGE_NAME = "lexicon"
SECOND_STAGE_NAME = "strict"
THIRD_STAGE_NAME = "consistency"
_DIFFERENCES_KEY = "strict_differences"
_DIFFERENCES_SHAPE = 1 << DIFFERENCE_HASH_BITS, 2


def create_schema(stage_name: str, feature_names: Iterable[str]) -> StageSchema:
    """Return the schema of `feature_names`, "group.column" each, with each group's adjacent."""
    groups: defaultdict[str, tuple[str, ...]] = defaultdict(tuple)
    for name in feature_names:
        group, _, column = name.partition(".")
        groups[group] += (column,)
    return StageSchema(stage_name, dict(groups))


def _read_schema(arrays: NamedArrays, stage_name: str) -> StageSchema:
    return create_schema(stage_name, unpack_strings(arrays[f"{stage_name}_features"]))


def _pack_schema(schema: StageSchema) -> NamedArrays:
    return {f"{schema.name}_features": pack_strings(schema.feature_names)}


class FirstStage(NamedTuple):
    """The classifiers of CLASSES."""

    schema: StageSchema
    classifiers: list[Mlp]

    @classmethod
    def from_arrays(cls, arrays: NamedArrays) -> Self:
        """Read the stage. Raises ValueError or KeyError if an array is malformed or missing."""
        schema = _read_schema(arrays, FIRST_STAGE_NAME)
        feature_count = len(schema.feature_names)
        prefixes = (f"{schema.name}_{name}" for name in CLASSES)
        return cls(schema, [Mlp.from_arrays(arrays, prefix, feature_count) for prefix in prefixes])

    def to_arrays(self) -> NamedArrays:
        """Return the arrays that `from_arrays` reads."""
        arrays = _pack_schema(self.schema)
        for name, classifier in zip(CLASSES, self.classifiers, strict=True):
            arrays |= classifier.to_arrays(f"{self.schema.name}_{name}")
        return arrays

    def compute_logits(self, features: Float32Array) -> Float32Array:
        """Return the logits of the rows of `features`, shape (pairs, CLASSES)."""
        return np.hstack([classifier.compute_logits(features) for classifier in self.classifiers])


def sum_difference_weights(weights: Float32Array, hashes: Int64Array) -> Float32Array:
    """Return two sums for each column of `weights`, given `Spellings.hash_differences`.

    One is over all hashes of a pair, and one over the hashes that pair characters of both words.
    """
    values = weights[hashes].astype(np.float32)
    return np.hstack([values.sum(1), values[:, :SUBSTITUTION_HASH_COUNT].sum(1)])


class SecondStage(NamedTuple):
    """The classifier of interchangeable pairs, and one for each of OTHER_RELATIONS."""

    schema: StageSchema
    difference_weights: Float32Array
    """For each hash of a difference, its weight from the lexicons and from the labelled pairs."""
    trees: BoostedTrees
    mlp: Mlp
    relation_classifiers: list[Mlp]

    @classmethod
    def from_arrays(cls, arrays: NamedArrays) -> Self:
        """Read the stage. Raises ValueError or KeyError if an array is malformed or missing."""
        schema = _read_schema(arrays, SECOND_STAGE_NAME)
        check_shape(_DIFFERENCES_KEY, arrays[_DIFFERENCES_KEY], _DIFFERENCES_SHAPE)
        feature_count = len(schema.feature_names) + len(CLASSES) + 2 * _DIFFERENCES_SHAPE[1]
        trees = BoostedTrees.from_arrays(arrays, schema.name, feature_count)
        mlp = Mlp.from_arrays(arrays, schema.name, feature_count)
        relation_classifiers = [
            Mlp.from_arrays(arrays, f"{schema.name}_{relation}", feature_count)
            for relation in OTHER_RELATIONS
        ]
        return cls(schema, arrays[_DIFFERENCES_KEY], trees, mlp, relation_classifiers)

    def to_arrays(self) -> NamedArrays:
        """Return the arrays that `from_arrays` reads."""
        arrays = {
            **_pack_schema(self.schema),
            _DIFFERENCES_KEY: self.difference_weights.astype(np.float16),
            **self.trees.to_arrays(self.schema.name),
            **self.mlp.to_arrays(self.schema.name),
        }
        for relation, classifier in zip(OTHER_RELATIONS, self.relation_classifiers, strict=True):
            arrays |= classifier.to_arrays(f"{self.schema.name}_{relation}")
        return arrays

    def build_inputs(
        self, features: Float32Array, logits: Float32Array, hashes: Int64Array
    ) -> Float32Array:
        """Return the classifiers' input, given pairs' features, first-stage logits and hashes."""
        return np.hstack(
            [features, logits, sum_difference_weights(self.difference_weights, hashes)]
        )

    def compute_logits(self, inputs: Float32Array) -> Float32Array:
        """Return the logit that each row of `inputs` is an interchangeable pair."""
        return self.trees.compute_logits(inputs) + self.mlp.compute_logits(inputs)[:, 0]

    def classify_relations(self, inputs: Float32Array) -> Int64Array:
        """Return the index in OTHER_RELATIONS of the likeliest relation of each row of `inputs`."""
        logits = [classifier.compute_logits(inputs) for classifier in self.relation_classifiers]
        indices: Int64Array = np.hstack(logits).argmax(1)
        return indices


class ThirdStage(NamedTuple):
    """The classifier of the final score. Its calibration is part of its weights."""

    feature_names: list[str]
    mlp: Mlp

    @classmethod
    def from_arrays(cls, arrays: NamedArrays) -> Self:
        """Read the stage. Raises ValueError or KeyError if an array is malformed or missing."""
        feature_names = unpack_strings(arrays[f"{THIRD_STAGE_NAME}_features"])
        return cls(feature_names, Mlp.from_arrays(arrays, THIRD_STAGE_NAME, len(feature_names)))

    def to_arrays(self) -> NamedArrays:
        """Return the arrays that `from_arrays` reads."""
        names = {f"{THIRD_STAGE_NAME}_features": pack_strings(self.feature_names)}
        return names | self.mlp.to_arrays(THIRD_STAGE_NAME)

    def compute_probabilities(self, columns: NamedColumns) -> Float32Array:
        """Return each pair's probability, given the result of `compute_consistency_features`."""
        return sigmoid(self.mlp.compute_logits(stack_columns(columns, self.feature_names))[:, 0])
