"""The multilayer perceptrons (MLPs) that map a pair's features to the logits of its relations."""

from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import NamedTuple, Self

import numpy as np

from hanvec.core.arrays import Float32Array
from hanvec.storage.reader import NamedArrays
from hanvec.synonyms.blend.schema import StageSchema
from hanvec.synonyms.validation import check_shape

PACKAGED_WEIGHTS_PATH = files("hanvec.synonyms.blend") / "weights.npz"

# Parts of stored array names such as first_alike_a. The format fixes these strings.
_SYNONYM_KEY = "alike"
_ANTONYM_KEY = "opposite"
_LOWER_BOUNDS_KEY = "a"
_UPPER_BOUNDS_KEY = "b"
_LAYER_KEYS = ("c", "d", "e")


class Layer(NamedTuple):
    """A fully connected layer. It is stored as one matrix, with `bias` as the last row."""

    weight: Float32Array
    """Shape (inputs, outputs)."""
    bias: Float32Array
    """Shape (outputs,)."""


class Mlp(NamedTuple):
    """A binary classifier with ReLU activations."""

    lower_bounds: Float32Array
    upper_bounds: Float32Array
    """Features are clipped to the bounds seen in fitting, to prevent extrapolation."""
    layers: list[Layer]

    @classmethod
    def from_arrays(cls, arrays: NamedArrays, prefix: str, feature_count: int) -> Self:
        """Read the MLP whose names in `arrays` start with `prefix`.

        Raises ValueError unless it maps `feature_count` inputs to one output, and KeyError if
        an array is missing.
        """
        bound_names = [f"{prefix}_{_LOWER_BOUNDS_KEY}", f"{prefix}_{_UPPER_BOUNDS_KEY}"]
        lower_bounds, upper_bounds = (arrays[name] for name in bound_names)
        if lower_bounds.size != feature_count:
            raise ValueError(
                f"classifier '{prefix}' takes {lower_bounds.size} features, "
                f"but its feature schema has {feature_count}"
            )
        for name in bound_names:
            check_shape(name, arrays[name], (feature_count,))
        first_name, *optional_names = (f"{prefix}_{key}" for key in _LAYER_KEYS)
        layer_names = [first_name, *(name for name in optional_names if name in arrays)]
        layers = []
        input_count = feature_count
        for name in layer_names:
            matrix = arrays[name]
            check_shape(name, matrix, (input_count + 1, 1 if name == layer_names[-1] else None))
            layers.append(Layer(weight=matrix[:-1], bias=matrix[-1]))
            input_count = matrix.shape[1]
        return cls(lower_bounds, upper_bounds, layers)

    def to_arrays(self, prefix: str) -> NamedArrays:
        """Return the arrays that `from_arrays` reads. The format allows at most three layers."""
        arrays = {_LOWER_BOUNDS_KEY: self.lower_bounds, _UPPER_BOUNDS_KEY: self.upper_bounds}
        for key, layer in zip(_LAYER_KEYS[: len(self.layers)], self.layers, strict=True):
            arrays[key] = np.vstack([layer.weight, layer.bias])
        return {f"{prefix}_{key}": array.astype(np.float32) for key, array in arrays.items()}

    def compute_logits(self, features: Float32Array) -> Float32Array:
        """Return the logits, shape (pairs, 1), of `features`, shape (pairs, features)."""
        *hidden_layers, output_layer = self.layers
        activations = features.clip(self.lower_bounds, self.upper_bounds)
        for layer in hidden_layers:
            activations = np.maximum(activations @ layer.weight + layer.bias, 0)
        logits: Float32Array = activations @ output_layer.weight + output_layer.bias
        return logits


class RelationClassifiers(NamedTuple):
    """The two classifiers of one stage, which take the same features."""

    synonym: Mlp
    antonym: Mlp

    @classmethod
    def from_arrays(cls, arrays: NamedArrays, stage: StageSchema) -> Self:
        """Read the classifiers of `stage` from `arrays`, raising as `Mlp.from_arrays` does."""
        feature_count = len(stage.feature_names)
        return cls(
            synonym=Mlp.from_arrays(arrays, f"{stage.name}_{_SYNONYM_KEY}", feature_count),
            antonym=Mlp.from_arrays(arrays, f"{stage.name}_{_ANTONYM_KEY}", feature_count),
        )

    def to_arrays(self, stage: StageSchema) -> NamedArrays:
        """Return the arrays that `from_arrays` reads for `stage`."""
        synonym_arrays = self.synonym.to_arrays(f"{stage.name}_{_SYNONYM_KEY}")
        return synonym_arrays | self.antonym.to_arrays(f"{stage.name}_{_ANTONYM_KEY}")

    def compute_logits(self, features: Float32Array) -> Float32Array:
        """Return the synonym and the antonym logit of each row of `features`, shape (pairs, 2)."""
        return np.hstack([classifier.compute_logits(features) for classifier in self])


def sigmoid(logits: Float32Array) -> Float32Array:
    """Return 1 / (1 + exp(-`logits`)), without overflow."""
    # scipy.special.expit rounds differently, which would change the stored scores.
    probabilities: Float32Array = np.exp(-np.logaddexp(0, -logits))
    return probabilities


def load_packaged_weights(path: Traversable = PACKAGED_WEIGHTS_PATH) -> NamedArrays:
    """Return the arrays of the classifiers that new thesauri use, from the package's `path`.

    A thesaurus stores a copy, so that refitting the packaged weights does not change its scores.
    """
    with path.open("rb") as file:
        return dict(np.load(file))
