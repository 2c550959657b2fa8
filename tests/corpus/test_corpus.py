"""The validation of a stored corpus."""

import numpy as np
import pytest

import hanvec
from hanvec.core.errors import StoreError
from hanvec.corpus.corpus import Corpus
from hanvec.storage.reader import Artifact
from hanvec.storage.writer import lock_output_directory


@pytest.mark.parametrize(
    ("array_name", "replacement", "expected_message"),
    [
        ("counts", np.int64([1]), "'counts' has 1 rows; expected 2"),
        ("ids", np.int32([0, -1, 1]), r"'ids' ends with \[1\]; expected the line terminator -1"),
        ("ids", np.int32([0, 2, -1]), "'ids' must contain int32 values from -1 to 1"),
        ("ids", np.int32([0, -2, -1]), "'ids' must contain int32 values from -1 to 1"),
        ("ids", np.int64([0, 1, -1]), "'ids' must contain int32 values"),
        ("syntax", np.zeros((2, 3), np.int16), r"'syntax' has shape \(2, 3\); expected \(3, 3\)"),
        ("syntax", np.full((3, 3), 4, np.int16), "'syntax' must contain int16 label ids .* to 3"),
        ("labels", None, "the manifest has no entry 'labels'"),
    ],
)
def test_inconsistent_array_raises_store_error_that_names_it(
    tmp_path, array_name, replacement, expected_message
):
    artifact = hanvec.prepare(["医生/n 看病/v"]).to_artifact()
    arrays = dict(artifact.arrays)
    if replacement is None:
        del arrays[array_name]
    else:
        arrays[array_name] = replacement
    with lock_output_directory(tmp_path / "corpus", "corpus") as writer:
        writer.write(Artifact(artifact.metadata, arrays))
    with pytest.raises(StoreError, match=expected_message):
        Corpus.load(tmp_path / "corpus")
