"""Encodings, line endings and compression, as `prepare` reads them."""

import bz2
import gzip
import lzma

import pytest
from xopen import xopen

import hanvec
from hanvec.core.errors import InputError
from hanvec.text.reader import read_lines

from helpers.sample_text import (
    RAW_TEXT,
    decode_lines,
    decode_text,
    format_workbook,
    get_case_id,
    prepare_file,
)


@pytest.mark.parametrize(
    ("filename", "content"),
    [
        ("bom.txt", RAW_TEXT.encode("utf-8-sig")),
        ("gbk.txt", RAW_TEXT.encode("gbk")),
        ("utf16.txt", RAW_TEXT.encode("utf-16")),
        ("crlf.txt", RAW_TEXT.replace("\n", "\r\n\r\n").strip().encode()),
        ("cr.txt", RAW_TEXT.replace("\n", "\r").encode()),
        ("full_width.txt", RAW_TEXT.replace(",", "，").replace("人民", "⼈\u200b⺠").encode()),
        ("a.gz", gzip.compress(RAW_TEXT.encode())),
        ("a.bz2", bz2.compress(RAW_TEXT.encode())),
        ("a.xz", lzma.compress(RAW_TEXT.encode())),
    ],
    ids=get_case_id,
)
def test_fingerprint_is_independent_of_encoding_and_compression(tmp_path, filename, content):
    expected_fingerprint = prepare_file(tmp_path, RAW_TEXT).fingerprint
    assert prepare_file(tmp_path, content, filename).fingerprint == expected_fingerprint


@pytest.mark.parametrize("extension", ["gz", "bz2", "xz", "zst"])
def test_truncated_archive_raises_input_error_with_the_line_number(tmp_path, extension):
    path = tmp_path / f"a.{extension}"
    lines = (f"{index**3} {RAW_TEXT[index % 50 :][:9]}\n" for index in range(50_000))
    with xopen(path, "wb") as file:
        file.write("".join(lines).encode())
    path.write_bytes(path.read_bytes()[:-500])
    with pytest.raises(InputError, match=r"line [\d,]+: corrupt or truncated archive"):
        hanvec.prepare(path, threads=1)


def test_skip_bad_lines_keeps_the_lines_before_a_truncation(tmp_path):
    archive = lzma.compress(RAW_TEXT.encode())
    with pytest.warns(UserWarning, match="line 61: corrupt or truncated archive"):
        corpus = prepare_file(tmp_path, archive + archive[:40], skip_bad_lines=True)
    assert len(decode_lines(corpus)) == 60


@pytest.mark.parametrize(
    ("encoding", "expected_name"), [("gbk", "gb18030"), ("big5", "big5"), ("utf-8", "utf-8")]
)
@pytest.mark.parametrize("line_number", [1, 16, 40])
@pytest.mark.parametrize("stray_byte", [b"\x80", b"\xff"])
def test_stray_byte_is_reported_with_its_line_and_encoding(
    tmp_path, encoding, expected_name, line_number, stray_byte
):
    lines = ["醫生在醫院裡給病人看病，今年的經濟發展很快。".encode(encoding)] * 40
    lines[line_number - 1] = stray_byte + lines[0]
    content = b"\n".join(lines)
    with pytest.raises(InputError, match=f"line {line_number}: .* not valid {expected_name}"):
        prepare_file(tmp_path, content)
    with pytest.warns(UserWarning, match=f"skipped 1 bad line; .*line {line_number}:"):
        corpus = prepare_file(tmp_path, content, encoding=expected_name, skip_bad_lines=True)
    assert corpus.counts[corpus.tokens.index("。")] == 39


def test_wrong_encoding_is_not_skipped_as_bad_lines(tmp_path):
    with pytest.raises(InputError, match="not valid utf-8; set encoding to gb18030"):
        prepare_file(tmp_path, RAW_TEXT.encode("gbk"), encoding="utf-8", skip_bad_lines=True)


def test_stray_byte_in_a_corpus_on_one_line_skips_only_its_surroundings(tmp_path):
    text = RAW_TEXT.replace("\n", "") * 10
    with pytest.warns(UserWarning, match="skipped 1 bad line"):
        corpus = prepare_file(tmp_path, b"\xff".join([text.encode()] * 2), skip_bad_lines=True)
    assert len("".join(decode_text(corpus))) >= 2 * len(text) - 2000


def test_compression_is_identified_by_content_and_not_by_name(tmp_path):
    assert (
        prepare_file(tmp_path, RAW_TEXT, "a.gz").tokens == prepare_file(tmp_path, RAW_TEXT).tokens
    )


def test_workbook_is_read_as_tab_separated_text(tmp_path):
    path = tmp_path / "a.xlsx"
    path.write_bytes(format_workbook({"一": [[], ["医生", 1, 0.5]], "二": [["护士"]]}))
    with pytest.warns(UserWarning, match="only '一' is read"):
        assert list(read_lines(path)) == [(2, "医生\t1\t0.5")]
