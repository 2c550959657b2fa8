"""Composed vectors of out-of-vocabulary words."""

import pickle

import numpy as np
import pytest

import hanvec
from hanvec.core.errors import UnknownWordError

from helpers.corpora import FAST_TRAINING_OPTIONS, get_topic


@pytest.fixture(scope="module", params=["jwe", "cbow"])
def trained_model(request, sentences):
    return hanvec.train(sentences, model=request.param, **FAST_TRAINING_OPTIONS)


@pytest.mark.parametrize(
    ("word", "topic"),
    [("医药", "medicine"), ("足球场馆", "sport"), ("瘟疫", "medicine"), ("溪", "water")],
)
def test_oov_word_is_composed_from_characters_or_components(trained_model, word, topic):
    assert word not in trained_model
    assert trained_model.lookup(word).kind == "composed"
    assert get_topic(trained_model.most_similar(word)[0].word) == topic
    unpickled_model = pickle.loads(pickle.dumps(trained_model))
    np.testing.assert_array_equal(trained_model[word], unpickled_model[word])


def test_oov_word_is_close_to_its_trained_homophone(model):
    homophone_distance = 1 - model.similarity("货必", "货币")
    control_distance = 1 - model.similarity("货心", "货币")
    assert homophone_distance < control_distance / 2


def test_oov_vector_depends_on_character_order(model):
    assert model.similarity("球医", "医球") < 0.99


@pytest.mark.parametrize("query", ["xyz", "", "。", "龜", "河" * 101])
def test_query_that_cannot_be_composed_has_no_vector(model, query):
    with pytest.raises(UnknownWordError):
        model[query]
    assert model.similarities([(query, "医生"), ("医生", "医生")]) == [None, pytest.approx(1)]


def test_batch_of_words_equals_single_lookups(model):
    words = ["医生", "醫生", "货必", "貨必", "足球场馆", "医\n药", "溪"]
    unknown_words = ["xyz", "", "河" * 101]
    rows, unit_vectors = model.look_up_words(unknown_words + words)
    matches = [model.lookup(word, "word") for word in words]
    assert rows == [None] * len(unknown_words) + [match.row for match in matches]
    assert not unit_vectors[: len(unknown_words)].any()
    expected_vectors = [match.vector / np.linalg.norm(match.vector) for match in matches]
    np.testing.assert_allclose(unit_vectors[len(unknown_words) :], expected_vectors, atol=1e-6)
