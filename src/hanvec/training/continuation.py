"""Continued training from a base model, without forgetting the base model's corpus."""

from dataclasses import replace
from typing import Any

import numpy as np

from hanvec.core.arrays import Float32Array, Int64Array, iter_slices, release_mapped_pages
from hanvec.core.errors import SettingError
from hanvec.training.engines.base import Weights
from hanvec.training.models.architectures import get_rows_per_character
from hanvec.training.models.plan import Plan
from hanvec.training.models.settings import Settings
from hanvec.training.models.vocabulary import Vocabulary, WordVocabulary
from hanvec.vectors.lexicon import Lexicon
from hanvec.vectors.model import Model

# These settings determine the layout of the weights, so they must equal the base model's.
_ARCHITECTURE_FIELDS = ("model", "dim", "parts", "parts_from", "char_positions")
# Each imported vector is scaled to this norm, which is typical of trained input rows. The norms of
# published vectors vary widely, and at the usual learning rate a few long rows would diverge.
_TYPICAL_ROW_NORM = 3.0


def derive_settings(base_model: Model, overrides: dict[str, Any]) -> Settings:
    """Return the settings of `base_model` with `overrides` applied.

    `epochs` is not inherited, so that its default follows the size of the new corpus. An imported
    model is continued as skip-gram, with a `sample` that follows that size too. Raises
    SettingError if an override is invalid or changes the architecture.
    """
    if base_model.is_imported:
        skipgram_settings = Settings.from_preset(model="skipgram", dim=base_model.vector_size)
        base_settings = replace(skipgram_settings, sample=None)
    else:
        base_settings = Settings(**base_model.settings)
    settings = replace(base_settings, epochs=None).apply_overrides(**overrides)
    for name in _ARCHITECTURE_FIELDS:
        value = getattr(settings, name)
        base_value = getattr(base_settings, name)
        if value != base_value:
            raise SettingError(
                f"{name} cannot change to {value!r} with from_model; "
                f"the base model has {name}={base_value!r}"
            )
    return settings


def _find_base_rows(lexicon: Lexicon, base_lexicon: Lexicon, settings: Settings) -> Int64Array:
    """Return, for each input row of `lexicon`, its input row in the base model, or -1 if new."""
    base_rows: list[int] = []
    first_base_row = 0
    for kind, names in lexicon.names.items():
        rows_per_name = get_rows_per_character(settings) if kind == "char" else 1
        first_vector_row = base_lexicon.slices[kind].start
        for name in names:
            vector_row = base_lexicon.find_row(name, kind)
            if vector_row is None:
                base_rows += [-1] * rows_per_name
            else:
                start = first_base_row + (vector_row - first_vector_row) * rows_per_name
                base_rows += range(start, start + rows_per_name)
        first_base_row += len(base_lexicon.names[kind]) * rows_per_name
    return np.array(base_rows)


def _compute_new_count_fractions(words: WordVocabulary, plan: Plan) -> Float32Array:
    """Return, for each input row, the fraction of its occurrences that are in the new corpus."""
    rows = np.concatenate([term.rows_by_word.rows for term in plan.terms])
    word_ids = np.concatenate([term.rows_by_word.list_indices for term in plan.terms])
    new_counts = np.bincount(rows, words.counts_in_corpus[word_ids], plan.input_row_count)
    total_counts = np.bincount(rows, words.counts[word_ids], plan.input_row_count)
    return (new_counts / np.maximum(total_counts, 1)).astype(np.float32)


class WeightRegulariser:
    """Keeps each row near its value in the base model, in proportion to its count there.

    Without it, the words of the new corpus would drift away from the words that are absent from it.
    """

    def __init__(
        self,
        base_model: Model,
        words: WordVocabulary,
        vocabulary: Vocabulary,
        plan: Plan,
        settings: Settings,
    ) -> None:
        training_data = base_model.training_data
        if training_data:
            base_weights = Weights(training_data.input_weights, training_data.output_weights)
            self._base_matrices = base_weights.to_arrays()
            self._base_norms = None
        else:
            # An imported model has no output rows, so those are trained from zero.
            self._base_matrices = {"inputs": base_model.vectors}
            self._base_norms = base_model.norms
        # Words have the first input rows, so a prefix of both arrays describes the output rows.
        self._base_rows = _find_base_rows(vocabulary.lexicon, base_model.lexicon, settings)
        self._new_count_fractions = _compute_new_count_fractions(words, plan)

    def _interpolate_rows(self, weights: Weights, fractions: Float32Array) -> None:
        """Set each row that the base model has to base + `fractions[row]` * (current - base)."""
        matrices = weights.to_arrays()
        for name, base_matrix in self._base_matrices.items():
            matrix = matrices[name]
            inherited_rows = np.flatnonzero(self._base_rows[: len(matrix)] >= 0)
            for span in iter_slices(len(inherited_rows)):
                rows = inherited_rows[span]
                base_rows = self._base_rows[rows]
                base_values = base_matrix[base_rows]
                if self._base_norms is not None:
                    base_values *= _TYPICAL_ROW_NORM / self._base_norms[base_rows, None]
                matrix[rows] = base_values + fractions[rows, None] * (matrix[rows] - base_values)
            release_mapped_pages(base_matrix)

    def copy_base_weights(self, weights: Weights) -> None:
        """Overwrite each row of `weights` that the base model has with the base model's row."""
        self._interpolate_rows(weights, np.zeros_like(self._new_count_fractions))

    def interpolate_weights(self, weights: Weights) -> None:
        """Scale each row's offset from the base model by the new corpus's fraction of its count."""
        self._interpolate_rows(weights, self._new_count_fractions)
