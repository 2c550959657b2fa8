"""The steps of `readout="blend"`, which modify the plain vectors in place."""

import numpy as np

from hanvec.core.arrays import Float32Array, iter_slices
from hanvec.numeric.linalg import add_unit_rows, normalise_rows
from hanvec.training.models.vocabulary import Vocabulary

# The compositionality factor is linear in a cosine, and clipped to [0, the maximum].
_COMPOSITIONALITY_INTERCEPT = 0.5
_COMPOSITIONALITY_SLOPE = 1.2
_MAX_COMPOSITIONALITY_FACTOR = 1.2

# In a character's vector, the weight of the words that contain it, relative to its trained row.
_CONTAINING_WORDS_WEIGHT = 2
# Whitening treats a variance below this fraction of the mean variance as equal to that fraction.
_MIN_RELATIVE_VARIANCE = 0.01


def _compute_mean_unit_vector(vectors: Float32Array) -> Float32Array:
    """Return the mean of the rows of `vectors` after normalising each."""
    total: Float32Array = np.sum(
        [normalise_rows(vectors[span]).sum(0) for span in iter_slices(len(vectors))], axis=0
    )
    return total / np.float32(len(vectors))


def _whiten_rows(vectors: Float32Array) -> Float32Array:
    """Return the rows after ZCA whitening and normalisation, which decorrelates the characters."""
    centred = vectors - vectors.mean(0)
    variances, axes = np.linalg.eigh(centred.T @ centred)
    min_variance = _MIN_RELATIVE_VARIANCE * variances.mean() + np.finfo(np.float32).tiny
    scaled_axes = axes / np.sqrt(np.maximum(variances, min_variance))
    return normalise_rows(centred @ scaled_axes @ axes.T)


def add_output_rows(word_vectors: Float32Array, output_weights: Float32Array) -> None:
    """Replace each word vector by the normalised sum of itself and its output row, both centred."""
    input_mean = _compute_mean_unit_vector(word_vectors)
    output_mean = _compute_mean_unit_vector(output_weights)
    for span in iter_slices(len(word_vectors)):
        centred_inputs = normalise_rows(word_vectors[span]) - input_mean
        # An imported word that the corpus lacks has no output row.
        is_trained = output_weights[span].any(1, keepdims=True)
        centred_outputs = (normalise_rows(output_weights[span]) - output_mean) * is_trained
        word_vectors[span] = normalise_rows(
            normalise_rows(centred_inputs) + normalise_rows(centred_outputs)
        )


def add_character_vectors(
    word_vectors: Float32Array,
    character_vectors: Float32Array,
    vocabulary: Vocabulary,
    base_weights: Float32Array,
) -> None:
    """Compute the final character vectors and add them to the word vectors, both in place.

    The weight of a word's characters is its item of `base_weights` times a factor that grows with
    its compositionality, which is high for 火车 and low for 沙发.
    """
    # Shape (word count, character count): how often each word contains each character.
    occurrence_matrix = vocabulary.characters_by_word.to_csr(len(character_vectors))
    occurrence_matrix.sum_duplicates()
    incidence_matrix = occurrence_matrix.sign()
    # For each character, the sum and the number of the words that contain it.
    word_vector_sums = incidence_matrix.T @ word_vectors
    containing_word_counts = incidence_matrix.sum(0)
    character_vectors[:] = normalise_rows(
        _whiten_rows(character_vectors)
        + _CONTAINING_WORDS_WEIGHT * _whiten_rows(normalise_rows(word_vector_sums))
    )

    for span in iter_slices(len(word_vectors)):
        # Compositionality is the cosine between a word and the other words with its characters.
        # The word is subtracted, or a rare character would make any word seem compositional.
        mean_weights = occurrence_matrix[span] * (1 / (containing_word_counts + 1))
        other_word_means = (
            mean_weights @ word_vector_sums - mean_weights.sum(1)[:, None] * word_vectors[span]
        )
        cosines = np.einsum("ij,ij->i", normalise_rows(other_word_means), word_vectors[span])
        compositionality_factors = np.minimum(
            _COMPOSITIONALITY_INTERCEPT + _COMPOSITIONALITY_SLOPE * cosines,
            _MAX_COMPOSITIONALITY_FACTOR,
        ).clip(0)
        weights = base_weights[span] * compositionality_factors
        character_sums = normalise_rows(occurrence_matrix[span] @ character_vectors)
        add_unit_rows(word_vectors[span], character_sums, weights)
