"""Subword vectors, fitted to trained word vectors, for composing out-of-vocabulary words.

Ridge regression fits a vector to each subword feature (a character, a word-initial character or a
word-final character) so that a word's features sum to its vector. A second regression fits
component features to the character vectors; it is the fallback for characters in no trained word.
"""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import count
from typing import Any, Self

import numpy as np

from hanvec.core.arrays import Float32Array, iter_slices
from hanvec.core.threads import map_threads
from hanvec.numeric.linalg import compute_norms
from hanvec.text.characters import find_character
from hanvec.text.normalisation import HAN_RANGES, Normalisation, canonicalise_words, normalise_words

SubwordFeatures = list[tuple[str, float]]
"""The name and weight of each feature of a word or character."""

# A subword is one Han character, or a run of other letters such as the A of A股.
_SUBWORD_PATTERN = re.compile(f"[{HAN_RANGES}]|[^\\W\\d_{HAN_RANGES}]+")
_BOUNDARY_FEATURE_WEIGHT = 0.7
_RIDGE_PENALTY = 2.0
_MAX_SOLVER_ITERATIONS = 10
_SOLVER_TOLERANCE = 1e-12
_SOLVER_BATCH_COLUMNS = 32


def _extract_word_features(word: str) -> SubwordFeatures:
    """Return the subwords of `word`, plus "^first" and "last$" if it has two or more."""
    subwords = _SUBWORD_PATTERN.findall(word.lower())
    weight = max(1, len(subwords)) ** -0.5
    features = [(subword, weight) for subword in subwords]
    if len(subwords) > 1:
        boundary_weight = weight * _BOUNDARY_FEATURE_WEIGHT
        features += [(f"^{subwords[0]}", boundary_weight), (f"{subwords[-1]}$", boundary_weight)]
    return features


def _extract_component_features(char: str) -> SubwordFeatures:
    """Return "role:form" for each component of `char`; nothing if it is not a known character."""
    character = find_character(char)
    components = character.components if character else []
    return [(f"{component.role}:{component.form}", 1.0) for component in components]


def _solve_conjugate_gradient(gram_matrix: Any, right_hand_side: Float32Array) -> Float32Array:
    """Return an approximate solution X of `gram_matrix` @ X = `right_hand_side`.

    All columns are solved as one system, with the diagonal (Jacobi) preconditioner.
    """
    preconditioner = 1 / gram_matrix.diagonal()[:, None]
    residual = right_hand_side.copy()
    solution = np.zeros_like(residual)
    direction = preconditioner * residual
    squared_residual = np.einsum("ij,ij", residual, direction)
    for _ in range(_MAX_SOLVER_ITERATIONS):
        if squared_residual < _SOLVER_TOLERANCE:
            break
        gram_direction = gram_matrix @ direction
        step_size = squared_residual / np.einsum("ij,ij", direction, gram_direction)
        solution += step_size * direction
        residual -= step_size * gram_direction
        previous_squared_residual = squared_residual
        squared_residual = np.einsum("ij,ij", residual, preconditioner * residual)
        reduction_ratio = squared_residual / previous_squared_residual
        direction = preconditioner * residual + reduction_ratio * direction
    return solution


def _fit_ridge_regression(
    examples: Iterable[SubwordFeatures], targets: Float32Array, thread_count: int
) -> tuple[list[str], Float32Array]:
    """Return the distinct features of `examples` and one vector for each.

    The weighted sum of an example's feature vectors approximates its normalised row of `targets`.
    """
    from scipy import sparse

    id_by_feature: defaultdict[str, int] = defaultdict(count().__next__)
    feature_ids = array("i")
    weights = array("f")
    offsets = array("i", [0])
    for features in examples:
        for feature, weight in features:
            feature_ids.append(id_by_feature[feature])
            weights.append(weight)
        offsets.append(len(feature_ids))
    shape = len(targets), len(id_by_feature)
    design_matrix = sparse.csr_array((weights, feature_ids, offsets), shape, np.float32)
    penalty_matrix = _RIDGE_PENALTY * sparse.eye_array(len(id_by_feature), dtype=np.float32)
    gram_matrix = (design_matrix.T @ design_matrix + penalty_matrix).tocsr()

    # The solution overwrites the right-hand side, one batch of columns at a time. Batches bound
    # the memory, because the solver allocates several arrays of its input's size.
    solution = (design_matrix.T * (1 / compute_norms(targets))).astype(np.float32) @ targets

    def solve_columns(columns: slice) -> None:
        solution[:, columns] = _solve_conjugate_gradient(gram_matrix, solution[:, columns])

    batches = iter_slices(solution.shape[1], _SOLVER_BATCH_COLUMNS)
    list(map_threads(solve_columns, batches, thread_count))
    return list(id_by_feature), solution


class SubwordComposer:
    """Predicts a word's vector from its spelling.

    Attributes:
        features: The names of the subword features, then of the component features.
        vectors: One row for each of `features`.
    """

    def __init__(self, features: Sequence[str], vectors: Float32Array) -> None:
        self.features = features
        self.vectors = np.asarray(vectors)

    @classmethod
    def fit(
        cls,
        words: Sequence[str],
        word_vectors: Float32Array,
        normalisation: Normalisation,
        thread_count: int = 1,
    ) -> Self:
        """Fit both regressions to `word_vectors`, which has one row for each of `words`."""
        subword_features, subword_vectors = _fit_ridge_regression(
            map(_extract_word_features, canonicalise_words(normalise_words(words), normalisation)),
            word_vectors,
            thread_count,
        )
        character_rows = [
            row for row, feature in enumerate(subword_features) if find_character(feature)
        ]
        character_vectors = subword_vectors[character_rows]
        component_features, component_vectors = _fit_ridge_regression(
            (_extract_component_features(subword_features[row]) for row in character_rows),
            character_vectors,
            thread_count,
        )
        # The regression normalises its targets, so restore the scale of the character vectors.
        component_vectors *= np.median(compute_norms(character_vectors)) if character_rows else 0
        vectors = np.concatenate([subword_vectors, component_vectors])
        return cls(subword_features + component_features, vectors)

    @cached_property
    def _row_by_feature(self) -> dict[str, int]:
        return {feature: row for row, feature in enumerate(self.features)}

    def compose_vector(self, word: str) -> Float32Array | None:
        """Return the prediction of the unit vector of `word`, or None if it has no known feature.

        `word` must be canonical. The less its features determine, the smaller the result's norm.
        """
        row_by_feature = self._row_by_feature
        rows = []
        weights = []
        for feature, weight in _extract_word_features(word):
            if feature in row_by_feature:
                rows.append(row_by_feature[feature])
                weights.append(weight)
                continue
            for fallback_feature, fallback_weight in _extract_component_features(feature):
                if fallback_feature in row_by_feature:
                    rows.append(row_by_feature[fallback_feature])
                    weights.append(weight * fallback_weight)
        if not rows:
            return None
        return np.array(weights, np.float32) @ self.vectors.take(rows, 0)
