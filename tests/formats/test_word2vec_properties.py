"""Properties of the word2vec formats that hold for any words and vectors."""

import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import hanvec
from hanvec.text.normalisation import Normalisation, normalise_word
from hanvec.vectors.lexicon import Lexicon

from helpers.property_testing import PROPERTY_SETTINGS, SHORT_TEXTS


@pytest.mark.filterwarnings("ignore::UserWarning")
@PROPERTY_SETTINGS
@given(
    st.lists(SHORT_TEXTS.map(normalise_word).filter(bool), min_size=1, max_size=6, unique=True),
    st.sampled_from(["word2vec", "word2vec-binary"]),
    st.data(),
)
def test_export_and_import_round_trip(words, export_format, data):
    shape = (len(words), data.draw(st.integers(1, 20)))
    vectors = data.draw(arrays("f4", shape, elements=st.floats(-1e9, 1e9, width=32)))
    # The importer skips zero vectors.
    vectors[~vectors.any(axis=1), 0] = 1
    lexicon = Lexicon({"word": words, "char": [], "component": []}, Normalisation())
    model = hanvec.Model.from_vectors(lexicon, vectors, vectors[:, 0], {})
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "vectors")
        hanvec.export(model, path, format=export_format)
        imported_model = hanvec.import_vectors(path)
    assert imported_model.words == words
    np.testing.assert_array_equal(imported_model.vectors, vectors)
