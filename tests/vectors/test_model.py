"""Validation of a model's stored arrays, and conversion to gensim."""

import re

import pytest

import hanvec
from hanvec.core.errors import StoreError
from hanvec.storage.reader import Artifact
from hanvec.storage.writer import lock_output_directory


def assert_load_fails(model, replaced_arrays, directory, expected_message):
    """Save `model` with `replaced_arrays` and valid checksums, and check the error on loading."""
    with lock_output_directory(directory, "model") as writer:
        writer.write(Artifact(model.artifact.metadata, model.artifact.arrays | replaced_arrays))
    with pytest.raises(StoreError, match=re.escape(expected_message)):
        hanvec.load(directory)


@pytest.mark.parametrize("key", ["vectors", "norms", "counts", "outputs"])
def test_wrong_row_count_raises_store_error_with_both_sizes(model, tmp_path, key):
    array = model.artifact.arrays[key]
    expected_message = f"array '{key}' has {len(array) - 1} rows; expected {len(array)},"
    assert_load_fails(model, {key: array[:-1]}, tmp_path, expected_message)


@pytest.mark.parametrize(("row_stop", "column_stop"), [(-1, None), (None, -1)])
def test_wrong_subword_vector_shape_raises_store_error_with_both_shapes(
    model, tmp_path, row_stop, column_stop
):
    array = model.artifact.arrays["piece_vectors"]
    truncated_array = array[:row_stop, :column_stop]
    expected_message = (
        f"array 'piece_vectors' has shape {truncated_array.shape}; expected {array.shape},"
    )
    assert_load_fails(model, {"piece_vectors": truncated_array}, tmp_path, expected_message)


def test_to_gensim_preserves_neighbours_counts_and_names(model, keyed_vectors_class):
    gensim_vectors = model.to_gensim()
    assert isinstance(gensim_vectors, keyed_vectors_class)
    expected_scores = dict(model.most_similar("医生"))
    assert dict(gensim_vectors.most_similar("医生")) == pytest.approx(expected_scores, abs=1e-5)
    assert gensim_vectors.get_vecattr(model.words[0], "count") == model.counts[0]
    assert model.to_gensim("component").index_to_key == model.components
