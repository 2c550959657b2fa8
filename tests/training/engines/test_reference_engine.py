"""The reference engine against the models' definitions, and against numerical gradients."""

import numpy as np
import pytest

import hanvec
from hanvec.text.normalisation import find_han_characters
from hanvec.training.engines.base import Batch
from hanvec.training.engines.reference import ReferenceEngine

from helpers.engines import (
    BASELINE_VARIANTS,
    JWE_VARIANTS,
    NON_COMPOSITIONAL_WORD,
    WORDS,
    build_test_plan,
    format_test_id,
    generate_random_batch,
)

DIM = 5


def create_float64_engine(plan, rng):
    """Return a reference engine with random weights, in float64 for numerical gradients."""
    engine = ReferenceEngine(plan, DIM)
    engine.input_weights = rng.normal(size=engine.input_weights.shape)
    engine.output_weights = rng.normal(size=engine.output_weights.shape)
    return engine


def compute_hidden_vectors(overrides, vocabulary, input_weights, context, target):
    """Return the hidden vector of each head as the model's paper defines it, without a plan."""
    words, characters, parts = vocabulary.lexicon.names.values()
    rows_per_character = 4 if overrides.get("char_positions") else 1

    def list_characters(word):
        return [] if word == NON_COMPOSITIONAL_WORD else find_han_characters(word)

    def get_word_vector(word):
        return input_weights[words.index(word)]

    def list_character_vectors(word):
        word_characters = list_characters(word)
        # With char_positions, a character's rows are for: single, first, middle and last.
        positions = [0] * len(word_characters)
        if rows_per_character > 1 and len(word_characters) > 1:
            positions = [1, *[2] * (len(word_characters) - 2), 3]
        return [
            input_weights[len(words) + rows_per_character * characters.index(character) + position]
            for character, position in zip(word_characters, positions, strict=True)
        ]

    def list_part_vectors(word, part_kind):
        records = map(hanvec.character, list_characters(word))
        if part_kind == "radicals":
            forms = [record.radical for record in records]
        else:
            forms = [component.form for record in records for component in record.components]
        return [input_weights[len(words) + len(characters) + parts.index(form)] for form in forms]

    def compute_cwe_vector(word):
        if not list_characters(word):
            return get_word_vector(word)
        return (get_word_vector(word) + np.mean(list_character_vectors(word), 0)) / 2

    model = overrides.get("model", "jwe")
    if model in ("cbow", "skipgram"):
        return [np.mean([get_word_vector(word) for word in context], 0)]
    cwe_vector = np.mean([compute_cwe_vector(word) for word in context], 0)
    if model == "cwe":
        return [cwe_vector]
    if model == "mge":
        radical_mean = np.mean(list_part_vectors(target, "radicals") or [np.zeros(DIM)], 0)
        # The second is equation 2 of Yin et al., whose context mean is twice CWE's.
        return [cwe_vector, (2 * cwe_vector + radical_mean) / 2]
    vectors_by_head = [
        [get_word_vector(word) for word in context],
        [vector for word in context for vector in list_character_vectors(word)],
    ]
    if overrides["parts"] != "none":
        words_by_source = {"context": context, "target": [target], "both": [*context, target]}
        vectors_by_head.append(
            [
                vector
                for word in words_by_source[overrides["parts_from"]]
                for vector in list_part_vectors(word, overrides["parts"])
            ]
        )
    return [np.mean(vectors, 0) for vectors in vectors_by_head if vectors]


@pytest.mark.parametrize("overrides", JWE_VARIANTS + BASELINE_VARIANTS, ids=format_test_id)
def test_loss_matches_paper_definition(overrides):
    rng = np.random.default_rng(0)
    vocabulary, plan = build_test_plan(overrides)
    engine = create_float64_engine(plan, rng)
    for _ in range(40):
        batch = generate_random_batch(rng, 1)
        target_position = batch.target_positions[0]
        target_id = batch.word_ids[target_position]
        context = [
            WORDS[batch.word_ids[position]]
            for position in range(batch.context_starts[0], batch.context_stops[0])
            if position != target_position
        ]
        hidden_vectors = compute_hidden_vectors(
            overrides, vocabulary, engine.input_weights, context, WORDS[target_id]
        )
        labelled_ids = [(1, target_id)]
        labelled_ids += [(-1, word_id) for word_id in batch.negative_ids[0] if word_id != target_id]
        expected_loss = sum(
            np.log1p(np.exp(-label * hidden_vector @ engine.output_weights[word_id]))
            for hidden_vector in hidden_vectors
            for label, word_id in labelled_ids
        )
        loss = engine.train_batch(batch, 0.0)
        assert loss.negative_log_likelihood == pytest.approx(expected_loss, rel=1e-5)
        assert loss.prediction_count == len(hidden_vectors)


def compute_numerical_gradient(engine, weights, batch, epsilon=1e-5):
    """Return the central-difference gradient of the loss with respect to `weights`."""
    gradient = np.zeros_like(weights)
    for index in np.ndindex(weights.shape):
        for sign in (1, -1):
            weights[index] += sign * epsilon
            loss = engine.train_batch(batch, 0.0)
            gradient[index] += sign * loss.negative_log_likelihood / (2 * epsilon)
            weights[index] -= sign * epsilon
    return gradient


@pytest.mark.parametrize("overrides", JWE_VARIANTS + BASELINE_VARIANTS, ids=format_test_id)
def test_divided_updates_match_numerical_gradient(overrides):
    rng = np.random.default_rng(1)
    learning_rate = 0.1
    _, plan = build_test_plan(overrides | {"gradient": "divided"})
    engine = create_float64_engine(plan, rng)
    batch = generate_random_batch(rng, 2, group_size=2, block_size=2)
    matrices = engine.input_weights, engine.output_weights
    expected_matrices = [
        matrix - learning_rate * compute_numerical_gradient(engine, matrix, batch)
        for matrix in matrices
    ]
    engine.train_batch(batch, learning_rate)
    for matrix, expected_matrix in zip(matrices, expected_matrices, strict=True):
        np.testing.assert_allclose(matrix, expected_matrix, atol=1e-6)


@pytest.mark.parametrize(
    ("overrides", "expected_factor"),
    [
        ({"model": "cbow"}, 3),
        ({"model": "cwe"}, 6),
        ({"gradient": "undivided"}, 3),
        ({"word_gain": 5}, 5),
    ],
)
def test_undivided_gradient_and_word_gain_scale_the_exact_update(overrides, expected_factor):
    batch = Batch(
        word_ids=np.int32([0, 1, 6, 7]),
        target_positions=np.int32([1]),
        context_starts=np.int32([0]),
        context_stops=np.int32([4]),
        negative_ids=np.int32([[4, 5]]),
        group_size=1,
        block_size=1,
    )

    def compute_first_row_update(variant):
        engine = create_float64_engine(build_test_plan(variant)[1], np.random.default_rng(2))
        initial_row = engine.input_weights[0].copy()
        engine.train_batch(batch, 0.1)
        return engine.input_weights[0] - initial_row

    exact_update = compute_first_row_update(overrides | {"gradient": "divided", "word_gain": 1})
    np.testing.assert_allclose(
        compute_first_row_update(overrides), expected_factor * exact_update, rtol=1e-5
    )
