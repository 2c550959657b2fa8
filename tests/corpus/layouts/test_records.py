"""Extracting the text from JSON, CSV and WikiExtractor files."""

import json

import pytest

import hanvec
from hanvec.corpus import inputs

from helpers.sample_text import (
    LABELLED_ROWS,
    NUMBERED_ROWS,
    RAW_LINES,
    RAW_TEXT,
    decode_lines,
    format_csv,
    format_jsonl,
    prepare_file,
)

# Each file contains RAW_LINES. The second item is the `field` option that it requires.
CONTENT_AND_FIELD_BY_FILENAME = {
    "a.jsonl": (format_jsonl(), None),
    "wiki_00": (format_jsonl(ensure_ascii=False), None),
    "named.jsonl": (format_jsonl("answer"), "answer"),
    "nested.jsonl": ("".join(json.dumps({"a": {"b": line}}) + "\n" for line in RAW_LINES), "a.b"),
    "array.json": (json.dumps([{"content": line} for line in [*RAW_LINES, None]], indent=1), None),
    "paragraphs.json": (json.dumps({"text": RAW_LINES}), None),
    "wiki_01": (
        "".join(f'<doc id="1" title="标题">\n{line}\n</doc>\n' for line in RAW_LINES),
        None,
    ),
    "a.csv": (format_csv([["id", "text"], *NUMBERED_ROWS]), None),
    "no extension": (format_csv([["类别", "正文"], *LABELLED_ROWS]), None),
    "excel.csv": (
        format_csv([["新闻"], [], ["类别", "内容"], *LABELLED_ROWS, ["", ""]], delimiter=";"),
        None,
    ),
    "no header.csv": (format_csv(NUMBERED_ROWS), None),
    "one Chinese column.csv": (format_csv([["id", "answer"], *NUMBERED_ROWS]), None),
    "one column.csv": (format_csv([["text"], *([line] for line in RAW_LINES)]), None),
    "named.csv": (format_csv([["类别", "答案"], *LABELLED_ROWS]), "答案"),
    "numbered.tsv": (format_csv(LABELLED_ROWS, delimiter="\t"), 2),
    "multiline cell.csv": (format_csv([["id", "text"], [1, RAW_TEXT]]), None),
}


@pytest.fixture(scope="module")
def expected_fingerprint():
    return hanvec.prepare(RAW_LINES).fingerprint


@pytest.mark.parametrize("chunk_chars", [300, 1 << 18])
@pytest.mark.parametrize("filename", CONTENT_AND_FIELD_BY_FILENAME)
def test_only_the_text_field_is_read(
    tmp_path, monkeypatch, expected_fingerprint, filename, chunk_chars
):
    monkeypatch.setattr(inputs, "CHUNK_CHARS", chunk_chars)
    content, field = CONTENT_AND_FIELD_BY_FILENAME[filename]
    corpus = prepare_file(tmp_path, content.encode("gb18030"), filename, field=field, threads=1)
    assert corpus.fingerprint == expected_fingerprint


def test_tsv_text_may_start_with_an_unmatched_quotation_mark(tmp_path):
    corpus = prepare_file(tmp_path, '1\t" 医生 说\n2\t护士 来 了\n', "a.tsv")
    assert decode_lines(corpus) == [['"', "医生", "说"], ["护士", "来", "了"]]
