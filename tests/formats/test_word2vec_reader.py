"""Reading the variants of word2vec's text and binary formats."""

import gzip

import numpy as np
import pytest

import hanvec
from hanvec.core.errors import InputError
from hanvec.formats import word2vec_reader

from helpers.vector_files import (
    TEXT_LINES,
    TEXT_WITH_HEADER,
    TEXT_WITHOUT_HEADER,
    VECTORS,
    WORDS,
    encode_binary_file,
)

# JWE writes a tab after each word. CWE separates all fields by tabs, and adds a position column.
JWE_ROWS = "".join(line.replace(" ", "\t", 1) for line in TEXT_LINES)
CWE_ROWS = "".join(line.replace(" ", " s ", 1) for line in TEXT_LINES).replace(" ", "\t")

CONTENT_BY_VARIANT = {
    "text": TEXT_WITH_HEADER,
    "no header, no final newline": TEXT_WITHOUT_HEADER.strip(),
    "BOM, CRLF and trailing spaces": "\ufeff" + TEXT_WITH_HEADER.replace("\n", " \r\n") + "\r\n",
    "compressed": gzip.compress(TEXT_WITH_HEADER.encode()),
    "GBK": TEXT_WITH_HEADER.encode("gbk"),
    "UTF-16": TEXT_WITH_HEADER.encode("utf-16"),
    "JWE": "5 3\n</s>\t1 2 3 \n" + JWE_ROWS,
    "CWE": "4\t3\n" + CWE_ROWS,
    "binary": encode_binary_file(),
    "binary after a blank line": b"\n" + encode_binary_file(),
    "binary without newlines": encode_binary_file(terminator=b""),
    "binary with tabs": gzip.compress(encode_binary_file(separator=b"\t")),
}


@pytest.mark.parametrize("variant", CONTENT_BY_VARIANT)
def test_every_format_variant_gives_the_same_model(import_content, variant):
    content = CONTENT_BY_VARIANT[variant]
    model = import_content(content)
    assert model.words == WORDS
    np.testing.assert_array_equal(model.vectors, VECTORS)
    limit = 3 if variant == "JWE" else 2  # the row of </s> counts towards the limit
    assert import_content(content, limit=limit).words == WORDS[:2]


@pytest.mark.parametrize(
    "word", ["医\u3000生", "医\xa0生", "New York", "iPhone 6", "\u3000", "ＧＤＰ"]
)
@pytest.mark.parametrize("text", [TEXT_WITH_HEADER, TEXT_WITHOUT_HEADER])
def test_word_may_contain_spaces(import_content, tmp_path, word, text, keyed_vectors_class):
    model = import_content(text.replace("医生", word))
    assert model.words == [word, *WORDS[1:]]
    np.testing.assert_array_equal(model[word], VECTORS[0])
    hanvec.export(model, tmp_path / "out")
    assert len(keyed_vectors_class.load_word2vec_format(tmp_path / "out")) == 4


def test_queries_match_traditional_and_full_width_spellings_in_the_file(import_content):
    model = import_content(TEXT_WITH_HEADER.replace("医生", "醫生").replace("2008", "２００８"))
    assert "医生" in model
    assert "2008" in model


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("5 3\n" + TEXT_WITHOUT_HEADER, "line 5: read 4 rows, but the header declares 5"),
        ("3 3\n" + TEXT_WITHOUT_HEADER, "line 5: read 4 rows, but the header declares 3"),
        (TEXT_WITH_HEADER.replace(" 8.0", ""), "line 4: expected a word and 3 values"),
        (TEXT_WITHOUT_HEADER.replace(" 2.0", ""), "line 2: expected a word and 3 values"),
        (TEXT_WITH_HEADER.replace("护士", "护士 0.1234"), "line 3: expected a word and 3 values"),
        (TEXT_WITH_HEADER.replace("4 3", "4 2"), "line 2: expected a word and 2 values"),
        (TEXT_WITH_HEADER.replace("8.0", "8,0"), "line 4: expected"),
        (TEXT_WITH_HEADER.replace("8.0", "nan"), "line 4: a value is NaN"),
        (TEXT_WITH_HEADER.replace("8.0", "1e99"), "line 4: a value is NaN or infinite"),
        ("2 99999\n医生 9:0.02 11:0.5\n", "line 2: the row is a sparse vector"),
        ("医生 9:0.02 11:0.5\n", "line 1: the row is a sparse vector"),
        ("1 5000\n医生" + " 1" * 5000, "from 1 to 4,096"),
        ("医生 在 医院\n", "vectors of dimension 0"),
        ("医" * 3_000_000, "a line of over"),
        ("", "is empty"),
        ("0 3\n", "contains no vectors"),
        (encode_binary_file()[:-5], "row 4: expected a word and 3 float32 values"),
        (
            encode_binary_file().replace(np.float32(8).tobytes(), b"\xff" * 4),
            "row 3: a value is NaN",
        ),
        (gzip.compress(TEXT_WITH_HEADER.encode())[:-9], "truncated archive"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_malformed_file_raises_input_error_with_its_location(
    import_content, tmp_path, content, message
):
    with pytest.raises(InputError, match=message):
        import_content(content, output=tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("is_binary", [False, True])
def test_gensim_file_is_read_exactly_across_chunk_boundaries(
    model, tmp_path, monkeypatch, is_binary, keyed_vectors_class
):
    monkeypatch.setattr(word2vec_reader, "_CHUNK_SIZE", 700)
    path = tmp_path / "vectors"
    gensim_vectors = keyed_vectors_class(model.vector_size)
    gensim_vectors.add_vectors(model.words, model.vectors)
    gensim_vectors.save_word2vec_format(path, binary=is_binary)
    np.testing.assert_array_equal(hanvec.import_vectors(path).vectors, model.vectors)
