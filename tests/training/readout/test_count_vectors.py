"""Count-based vectors against a dense implementation of their description in methods.md."""

import random

import numpy as np
import pytest

import hanvec
from hanvec.numeric.linalg import normalise_rows
from hanvec.training.readout import count_vectors

from helpers.corpora import get_topic


def compute_vectors(corpus, dim, thread_count=1):
    word_ids = np.arange(len(corpus.tokens), dtype=np.int32)
    return np.float32(
        count_vectors.compute_count_vectors(corpus, word_ids, corpus.counts, dim, 1, thread_count)
    )


def compute_reference_vectors(lines, corpus, context_count):
    """Return the unit rows of U * sqrt(S) for the full SVD of the three PPMI blocks."""
    blocks = np.zeros((3, len(corpus.tokens), context_count))
    for line in lines:
        ids = list(map(corpus.tokens.index, line))
        for position, word_id in enumerate(ids):
            for other_position, context_id in enumerate(ids):
                offset = other_position - position
                if 0 < abs(offset) <= 5 and context_id < context_count:
                    weights = [offset == -1, offset == 1, (6 - abs(offset)) / 5]
                    blocks[:, word_id, context_id] += weights
    context_weights = corpus.counts[:context_count] ** 0.75
    expected_counts = blocks.sum(2, keepdims=True) * context_weights / context_weights.sum()
    ppmi = np.log(np.maximum(blocks / expected_counts.clip(1e-9), 1))
    left_vectors, singular_values, _ = np.linalg.svd(
        np.hstack(normalise_rows(ppmi)), full_matrices=False
    )
    return normalise_rows(left_vectors * np.sqrt(singular_values))


@pytest.mark.parametrize("context_count", [30, 12])
def test_cosines_match_the_dense_reference(monkeypatch, context_count):
    monkeypatch.setattr(count_vectors, "_MAX_CONTEXT_COUNT", context_count)
    rng = random.Random(0)
    words = [chr(0x4E00 + 40 * index) + "子" for index in range(30)]
    lines = [rng.choices(words, range(10, 40), k=rng.randint(1, 14)) for _ in range(200)]
    corpus = hanvec.prepare(lines)
    vectors = compute_vectors(corpus, dim=40)
    expected_vectors = compute_reference_vectors(lines, corpus, context_count)
    np.testing.assert_allclose(
        vectors @ vectors.T, expected_vectors @ expected_vectors.T, atol=2e-3
    )


def test_sampled_windows_and_partial_basis_separate_topics(monkeypatch, sentences):
    monkeypatch.setattr(count_vectors, "_MAX_WINDOWS_PER_WORD", 40)
    monkeypatch.setattr(count_vectors, "_MAX_BASIS_WORD_COUNT", 25)
    corpus = hanvec.prepare(sentences)
    vectors = compute_vectors(corpus, dim=8)
    nearest_ids = np.argsort(vectors @ vectors.T)[:, -2]
    topics = np.array(list(map(get_topic, corpus.tokens)))
    np.testing.assert_array_equal(topics[nearest_ids], topics)


def test_word_without_any_context_has_a_zero_vector(sentences):
    corpus = hanvec.prepare(sentences + [["孤岛"]] * 9)
    is_nonzero = compute_vectors(corpus, dim=8).any(1)
    assert is_nonzero.tolist() == [token != "孤岛" for token in corpus.tokens]


def test_vectors_are_independent_of_the_thread_count(sentences):
    corpus = hanvec.prepare(sentences)
    np.testing.assert_array_equal(compute_vectors(corpus, 8), compute_vectors(corpus, 8, 3))
