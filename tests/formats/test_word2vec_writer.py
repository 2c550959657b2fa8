"""Exported word2vec files, loaded by gensim."""

import numpy as np
import pytest

import hanvec

from helpers.corpora import FAST_TRAINING_OPTIONS


@pytest.mark.parametrize("filename", ["vectors.txt", "vectors.gz"])
@pytest.mark.parametrize("format", ["word2vec", "word2vec-binary"])
@pytest.mark.parametrize("kind", ["word", "char", "component"])
def test_gensim_loads_identical_names_and_vectors(
    model, tmp_path, filename, format, kind, keyed_vectors_class
):
    path = tmp_path / filename
    row_count = hanvec.export(model, path, format=format, kind=kind)
    gensim_vectors = keyed_vectors_class.load_word2vec_format(path, binary=format != "word2vec")
    assert row_count == len(gensim_vectors)
    expected_names, expected_vectors = model.of_kind(kind)
    assert gensim_vectors.index_to_key == expected_names
    np.testing.assert_array_equal(gensim_vectors.vectors, expected_vectors)
    assert [file.name for file in tmp_path.iterdir()] == [filename]


def test_space_in_token_is_exported_as_underscore(tmp_path, keyed_vectors_class):
    model = hanvec.train([["纽约", "New York", "城市"]] * 50, **FAST_TRAINING_OPTIONS)
    hanvec.export(model, tmp_path / "vectors")
    gensim_vectors = keyed_vectors_class.load_word2vec_format(tmp_path / "vectors")
    np.testing.assert_array_equal(gensim_vectors["New_York"], model["New York"])
