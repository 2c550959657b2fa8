"""Sentence vectors from `Model.embed`."""

import numpy as np
import pytest

from hanvec.core.errors import UnknownWordError


def test_related_sentences_have_similar_unit_vectors(news_model):
    vectors = news_model.embed(["医生在医院治疗患者。", "护士给病人药品", "教练带球队去比赛！"])
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, rtol=1e-5)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.3


def test_raw_text_and_token_list_have_the_same_vector(news_model):
    np.testing.assert_allclose(
        news_model.embed("醫生，醫院"), news_model.embed([["医生", "医院"]])[0], atol=1e-6
    )


def test_text_without_known_tokens_raises_unless_unknown_is_zero(news_model):
    with pytest.raises(UnknownWordError, match="text at index 1"):
        news_model.embed(["医生", "?!"])
    assert not news_model.embed(["", "qqq"], unknown="zero").any()


def test_each_text_has_the_same_vector_in_a_batch_as_alone(model):
    first, second, third = model.words[:3]
    texts = [f"{first}\n{second}\r", "", [third], f"<p>{second}</p>\n", f"醫生{first}", third] * 50
    expected = np.vstack([model.embed([text], unknown="zero") for text in texts])
    assert np.array_equal(model.embed(texts, unknown="zero"), expected)
    assert expected[0].any()
