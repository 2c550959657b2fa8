"""A word-by-word implementation of the read-out that methods.md describes."""

import numpy as np

from hanvec.text.normalisation import find_han_characters


def normalise_vector(vector):
    """Return `vector` with unit length, or unchanged if it is zero."""
    return vector / (np.linalg.norm(vector) or 1)


def centre_rows(rows):
    """Return each row's unit vector minus the mean of those vectors, normalised."""
    unit_rows = [normalise_vector(row) for row in rows]
    mean = np.mean(unit_rows, axis=0)
    return [normalise_vector(row - mean) for row in unit_rows]


def whiten_rows(rows):
    """Return the unit vectors after ZCA whitening, with variances of at least 1% of their mean."""
    centred_rows = rows - np.mean(rows, axis=0)
    _, singular_values, axes = np.linalg.svd(centred_rows, full_matrices=False)
    variances = np.maximum(singular_values**2, 0.01 * np.mean(singular_values**2))
    return [normalise_vector((axes @ row / np.sqrt(variances)) @ axes) for row in centred_rows]


def compute_reference_readout(
    lexicon,
    input_weights,
    output_weights,
    character_weights,
    weighted_count_vectors=0,
    containing_words_weight=2,
    non_compositional_words=(),
):
    """Return JWE's vectors in float64, and each word's unclipped compositionality factor.

    `character_weights` has each word's weight before that factor.
    """
    words, characters, _ = lexicon.names.values()
    word_rows, character_rows, part_rows = np.split(
        np.float64(input_weights), [len(words), len(words) + len(characters)]
    )
    characters_by_word = {word: find_han_characters(word) for word in words}
    characters_by_word |= {word: [] for word in non_compositional_words}

    # The context vector: the sum of the word's input and output rows, each mean-centred,
    # and then its count vector.
    row_vectors = {
        word: normalise_vector(input_row + output_row)
        for word, input_row, output_row in zip(
            words, centre_rows(word_rows), centre_rows(np.float64(output_weights)), strict=True
        )
    }
    summed_rows = np.array(list(row_vectors.values())) + weighted_count_vectors
    row_vectors = dict(zip(words, map(normalise_vector, summed_rows), strict=True))

    # A character's vector: its trained row plus the mean of its words, both whitened.
    words_by_character = {
        character: [word for word in words if character in characters_by_word[word]]
        for character in characters
    }
    word_means = [
        normalise_vector(
            np.mean([row_vectors[word] for word in words_by_character[character]], axis=0)
        )
        for character in characters
    ]
    character_vectors = {
        character: normalise_vector(trained_row + containing_words_weight * word_mean)
        for character, trained_row, word_mean in zip(
            characters, whiten_rows(character_rows), whiten_rows(word_means), strict=True
        )
    }

    word_vectors = []
    unclipped_factors = []
    for word, base_weight in zip(words, character_weights, strict=True):
        character_sum = np.zeros_like(row_vectors[word])
        other_word_sum = np.zeros_like(row_vectors[word])
        for character in characters_by_word[word]:
            character_sum += character_vectors[character]
            containing_words = words_by_character[character]
            for other_word in set(containing_words) - {word}:
                other_word_sum += row_vectors[other_word] / (len(containing_words) + 1)
        unclipped_factors.append(0.5 + 1.2 * normalise_vector(other_word_sum) @ row_vectors[word])

        weight = base_weight * np.clip(unclipped_factors[-1], 0, 1.2)
        word_vectors.append(
            normalise_vector(row_vectors[word] + weight * normalise_vector(character_sum))
        )

    vectors = np.array([*word_vectors, *character_vectors.values(), *centre_rows(part_rows)])
    return vectors, unclipped_factors
