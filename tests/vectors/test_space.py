"""Lookup and similarity queries on a trained model."""

import numpy as np
import pytest

from hanvec.core.errors import InputError, SettingError, UnknownWordError

from helpers.corpora import get_topic


@pytest.fixture(scope="module")
def gensim_vectors(model, keyed_vectors_class):
    vectors = keyed_vectors_class(model.vector_size)
    vectors.add_vectors(model.words, np.array(model.vectors))
    return vectors


def assert_same_neighbours(actual, expected):
    assert [word for word, _ in actual] == [word for word, _ in expected]
    expected_scores = [score for _, score in expected]
    assert [neighbour.score for neighbour in actual] == pytest.approx(expected_scores, abs=1e-5)


@pytest.mark.parametrize(
    "arguments",
    [
        {"positive": "医生"},
        {"positive": "河流", "topn": 1},
        {"positive": ["医生", "足球"], "negative": ["银行"], "topn": 1000},
        {"negative": ["银行"]},
        {"positive": [np.arange(24, dtype=np.float32)]},
    ],
)
def test_most_similar_matches_gensim(model, gensim_vectors, arguments):
    expected = gensim_vectors.most_similar(**arguments)
    assert_same_neighbours(model.most_similar(**arguments), expected)


def test_similarity_and_analogy_match_gensim(model, gensim_vectors):
    expected_cosine = gensim_vectors.similarity("医生", "护士")
    assert model.similarity("医生", "护士") == pytest.approx(expected_cosine, abs=1e-6)
    expected_neighbours = gensim_vectors.most_similar(["医院", "教练"], ["医生"])
    assert_same_neighbours(model.analogy("医生", "医院", "教练"), expected_neighbours)


def test_words_characters_and_components_share_one_vector_space(model):
    kinds = [model.lookup(query).kind for query in ("河流", "河", "疒")]
    assert kinds == ["word", "char", "component"]
    assert get_topic(model.most_similar("疒")[0].word) == "medicine"
    assert get_topic(model.most_similar("河")[0].word) == "water"
    assert "氵" in dict(model.most_similar("湖泊", kind="component"))
    assert "河" not in dict(model.most_similar("河", kind="char", topn=1000))


def test_lookup_searches_only_the_given_kind(model):
    assert model.lookup("水").kind == "char"
    assert not np.allclose(model.lookup("水", "component").vector, model["水"])
    with pytest.raises(UnknownWordError, match="not a component"):
        model.lookup("河", "component")


def test_queries_are_normalised_like_the_corpus(model):
    for spelling in ("經濟", " 经\u200b济 "):
        assert spelling in model
        np.testing.assert_array_equal(model[spelling], model["经济"])


def test_indexing_returns_a_copy(model):
    model["医生"][:] = 0
    assert model["医生"].any()


def test_indexing_with_a_list_returns_a_matrix(model):
    assert model[["医生", "护士"]].shape == (2, 24)
    queries = ["医生", "医药", "疒", "醫生"]
    np.testing.assert_array_equal(model[queries], [model[query] for query in queries])
    assert model[[]].shape == (0, model.vector_size)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "both empty"),
        (["医生", "医生"], "sum to zero"),
        ([np.zeros(24)], "must be nonzero"),
        ([np.full(24, np.nan)], "must be finite"),
        ([np.ones(3)], r"shape \(24,\), but this one has shape \(3,\)"),
    ],
)
def test_invalid_query_raises_input_error(model, arguments, message):
    with pytest.raises(InputError, match=message):
        model.most_similar(*arguments)


def test_zero_topn_raises_setting_error(model):
    with pytest.raises(SettingError, match="topn"):
        model.most_similar("医生", topn=0)


@pytest.mark.parametrize("kind", ["word", "char", "component"])
@pytest.mark.parametrize("topn", [1, 7, 1000])
def test_most_similar_each_matches_single_queries(model, kind, topn):
    queries = [*model.words, "河", "疒", "足球场馆", np.arange(24.0)]
    expected = [model.most_similar(query, topn=topn, kind=kind) for query in queries]
    assert model.most_similar_each(queries, topn, kind=kind) == expected
    assert model.most_similar_each([]) == []
