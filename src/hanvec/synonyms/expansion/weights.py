"""The fitted coefficients of query expansion, and their JSON file."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import orjson
from numpy.typing import NDArray

from hanvec.core.arrays import Float32Array
from hanvec.core.errors import InputError
from hanvec.core.paths import PathLike
from hanvec.synonyms.expansion.features import ClauseFeatures, WordFeatures
from hanvec.text.reader import read_small_file

PACKAGED_WEIGHTS_PATH = Path(__file__).with_name("weights.json")

_FORMAT_NAME = "hanvec-expansion-weights"
_FEATURE_NAMES = {"word": WordFeatures._fields, "clause": ClauseFeatures._fields}
MAX_COEFFICIENT = 10
# No word of a query counts more than e**2 times, or less than e**-2 times, as much as under BM25.
_MAX_LOG_IMPORTANCE = 2.0


class ExpansionWeights(NamedTuple):
    """The coefficients of a log-linear model of importance and a logistic model of weight."""

    word: Float32Array
    """One for each field of `WordFeatures`."""
    clause: Float32Array
    """One for each field of `ClauseFeatures`."""

    def compute_importances(self, word_features: Float32Array) -> Float32Array:
        """Return the factor by which each row's term counts more than under BM25."""
        return np.exp((word_features @ self.word).clip(-_MAX_LOG_IMPORTANCE, _MAX_LOG_IMPORTANCE))

    def compute_clause_weights(
        self, clause_features: Float32Array, is_equivalent: NDArray[np.bool]
    ) -> Float32Array:
        """Return how much a match of each row's clause counts, from 0 to 1."""
        return np.where(is_equivalent, 1, (1 + np.tanh(clause_features @ self.clause / 2)) / 2)

    def to_json(self) -> bytes:
        """Return the content of a weights file."""
        content: dict[str, Any] = {"format": _FORMAT_NAME}
        for (group, names), values in zip(_FEATURE_NAMES.items(), self, strict=True):
            content[group] = dict(zip(names, values.astype(float).round(3).tolist(), strict=True))
        return orjson.dumps(content, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)

    @classmethod
    def from_file(cls, path: PathLike) -> Self:
        """Invert `to_json`. A missing feature has the coefficient 0.

        Raises InputError if `path` cannot be read, or is not a valid weights file.
        """
        return cls.from_json(read_small_file(path), path)

    @classmethod
    def from_json(cls, text: str, path: PathLike) -> Self:
        """Invert `to_json`. Raises InputError, which names `path`, if `text` is invalid."""
        try:
            content = orjson.loads(text)
        except orjson.JSONDecodeError:
            content = None
        if not (isinstance(content, dict) and content.get("format") == _FORMAT_NAME):
            raise InputError(
                f"{path} is not a JSON file of expansion weights; "
                "write one with hanvec evaluate --retrieval DIRECTORY --fit-weights FILE"
            )
        return cls(*(_parse_coefficients(path, group, content) for group in _FEATURE_NAMES))


def _parse_coefficients(path: PathLike, group: str, content: Mapping[str, Any]) -> Float32Array:
    coefficients, names = content.get(group), _FEATURE_NAMES[group]
    if not isinstance(coefficients, dict):
        raise InputError(f"{path}: {group!r} must be an object of coefficients by feature name")
    for name, value in coefficients.items():
        if name not in names:
            raise InputError(f"{path}: {name!r:.40} is not a {group} feature; refit the weights")
        if type(value) not in (int, float) or abs(value) > MAX_COEFFICIENT:
            raise InputError(
                f"{path}: {name} must be a number from {-MAX_COEFFICIENT} to {MAX_COEFFICIENT}, "
                f"not {value!r:.40}"
            )
    return np.array([coefficients.get(name, 0) for name in names], np.float32)


@cache
def _load_packaged_weights() -> ExpansionWeights:
    # Detecting the encoding, as `from_file` does, would take a tenth of `hanvec expand`.
    text = PACKAGED_WEIGHTS_PATH.read_text("utf-8")
    return ExpansionWeights.from_json(text, PACKAGED_WEIGHTS_PATH)


def load_weights(path: PathLike | None = None) -> ExpansionWeights:
    """Return the weights of the file `path`, or for None the packaged weights."""
    return _load_packaged_weights() if path is None else ExpansionWeights.from_file(path)
