"""Files for TensorBoard's embedding projector."""

import numpy as np
import pytest

from hanvec.formats.projector import write_projector

from helpers.cli import run_cli


def test_projector_files_contain_one_label_and_vector_per_word(model, model_path, tmp_path):
    assert run_cli("export", model_path, "-o", tmp_path, "--format", "projector").returncode == 0
    assert (tmp_path / "metadata.tsv").read_text("utf-8").splitlines() == model.words
    vectors = np.loadtxt(tmp_path / "vectors.tsv", np.float32, delimiter="\t")
    np.testing.assert_array_equal(vectors, model.vectors)


def test_rows_past_the_display_limit_are_written_with_a_warning(tmp_path):
    names = [f"词{index}" for index in range(100_001)]
    with pytest.warns(UserWarning, match="only the first 100,000 of the 100,001"):
        write_projector(tmp_path, names, np.ones((len(names), 2), np.float32))
    assert (tmp_path / "metadata.tsv").read_text("utf-8").splitlines() == names
