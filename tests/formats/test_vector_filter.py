"""Rows that `import_vectors` skips."""

import numpy as np
import pytest

import hanvec

from helpers.vector_files import TEXT_WITH_HEADER, VECTORS, WORDS, encode_binary_file

ENCODED_WORD = "河流".encode()
TRUNCATED_WORD = ENCODED_WORD[:-1]


@pytest.mark.parametrize(
    "content",
    [
        TEXT_WITH_HEADER.replace("2008", "医生").encode().replace(ENCODED_WORD, TRUNCATED_WORD),
        encode_binary_file(["医生", "护士", "医生", TRUNCATED_WORD]),
    ],
    ids=["text", "binary"],
)
def test_duplicate_and_undecodable_words_are_skipped_and_counted(import_content, content):
    with pytest.warns(UserWarning, match="1 with a duplicate word, 1 with an undecodable word"):
        model = import_content(content)
    np.testing.assert_array_equal(model.vectors, VECTORS[:2])


def test_zero_vector_is_skipped_with_a_warning_attributed_to_the_caller(tmp_path):
    path = tmp_path / "vectors"
    path.write_text(TEXT_WITH_HEADER.replace("7.0 8.0 9.0", "0 0 0"), "utf-8")
    with pytest.warns(UserWarning, match="1 with a zero vector") as warning_records:
        model = hanvec.import_vectors(path)
    assert model.words == [word for word in WORDS if word != "2008"]
    assert [record.filename for record in warning_records] == [__file__]
