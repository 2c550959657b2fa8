"""Searches with the int8 index, compared with searches without it."""

from itertools import product
from unittest.mock import Mock

import numpy as np
import pytest

import hanvec
from hanvec.text.normalisation import Normalisation
from hanvec.vectors import quantised_index
from hanvec.vectors.lexicon import Lexicon

WORD_COUNT = 20_000


def build_random_model(dim):
    rng = np.random.default_rng(dim)
    vectors = rng.standard_normal((WORD_COUNT, dim), np.float32) * rng.lognormal(size=dim)
    # These rows differ from row 0 by less than the int8 quantisation error.
    vectors[1000:1500] = vectors[0] + 0.01 * vectors[1000:1500]
    words = [f"w{row}" for row in range(WORD_COUNT)]
    lexicon = Lexicon({"word": words, "char": [], "component": []}, Normalisation("keep"))
    return hanvec.Model.from_vectors(
        lexicon, vectors.astype("f4"), np.ones(WORD_COUNT), {}, fit_word_count=10
    )


@pytest.mark.parametrize("dim", [1, 7, 50])
def test_index_does_not_change_search_results(dim):
    model = build_random_model(dim)
    searches = list(product(["w0", "w1200", "w19999"], [1, 30, 900, 30_000]))
    unindexed_results = [model.most_similar(word, topn=topn) for word, topn in searches]
    model.make_index()
    for (word, topn), expected in zip(searches, unindexed_results, strict=True):
        actual = model.most_similar(word, topn=topn)
        assert word not in dict(actual)
        assert model.most_similar_each(["w7", word, "w8"], topn)[1] == actual
        np.testing.assert_allclose(
            [score for _, score in actual], [score for _, score in expected], atol=1e-6
        )
        assert actual[0].score == pytest.approx(model.similarity(word, actual[0].word), abs=1e-6)


@pytest.mark.parametrize("method_name", ["most_similar", "most_similar_each"])
def test_index_is_built_once_by_the_hundredth_search(monkeypatch, method_name):
    index_constructor = Mock(wraps=quantised_index.QuantisedIndex)
    monkeypatch.setattr(quantised_index, "QuantisedIndex", index_constructor)
    run_search = getattr(build_random_model(dim=7), method_name)
    for search_number in range(1, 103):
        run_search(["w0"])
        assert index_constructor.call_count == (0 if search_number < 100 else 1)
