"""Encoding and merging files, sentences and prepared corpora."""

import gzip
from collections import Counter

import pytest

import hanvec
from hanvec.core.errors import InputError, SettingError
from hanvec.corpus import inputs

from helpers.sample_text import (
    RAW_LINES,
    RAW_TEXT,
    SEGMENTED_TEXT,
    TOKENISED_LINES,
    decode_lines,
    get_case_id,
    prepare_file,
)


def test_ids_and_counts_match_the_text(tmp_path):
    corpus = prepare_file(tmp_path, SEGMENTED_TEXT)
    assert decode_lines(corpus) == TOKENISED_LINES
    expected_counts = Counter(token for line in TOKENISED_LINES for token in line)
    assert dict(zip(corpus.tokens, corpus.counts, strict=True)) == expected_counts
    assert corpus.counts.tolist() == sorted(expected_counts.values(), reverse=True)


def test_iterables_of_sentences_give_the_same_corpus_as_files(tmp_path):
    assert decode_lines(hanvec.prepare(iter(TOKENISED_LINES))) == TOKENISED_LINES
    expected_fingerprint = prepare_file(tmp_path, RAW_TEXT).fingerprint
    assert hanvec.prepare(line for line in RAW_LINES).fingerprint == expected_fingerprint


def test_files_directories_and_prepared_corpora_are_concatenated_in_order(tmp_path):
    (tmp_path / "directory").mkdir()
    lines_by_filename = {
        "a.txt": TOKENISED_LINES[:7],
        "directory/b.txt": TOKENISED_LINES[7:30],
        "c.txt": TOKENISED_LINES[30:],
    }
    for filename, lines in lines_by_filename.items():
        (tmp_path / filename).write_text("\n".join(map(" ".join, lines)), "utf-8")
    hanvec.prepare(tmp_path / "c.txt", tmp_path / "prepared")
    corpus = hanvec.prepare([tmp_path / name for name in ("a.txt", "directory", "prepared")])
    assert decode_lines(corpus) == TOKENISED_LINES


@pytest.mark.parametrize(
    "text",
    [RAW_TEXT, RAW_TEXT.replace("\n", ""), SEGMENTED_TEXT.replace("\n", " ")],
    ids=["raw lines", "one raw line", "one segmented line"],
)
def test_fingerprint_is_independent_of_chunk_size_and_worker_count(tmp_path, monkeypatch, text):
    expected_fingerprint = prepare_file(tmp_path, text * 10, threads=1).fingerprint
    monkeypatch.setattr(inputs, "CHUNK_CHARS", 500)
    assert prepare_file(tmp_path, text * 10, threads=2).fingerprint == expected_fingerprint


def test_scripts_are_merged_under_the_most_frequent_spelling():
    lines = ["經濟發展"] * 3 + ["经济发展"] * 2
    corpus = hanvec.prepare(lines)
    assert dict(zip(corpus.tokens, corpus.counts, strict=True)) == {"經濟": 5, "發展": 5}
    assert set(hanvec.prepare(lines, script="keep").tokens) == {"經濟", "發展", "经济", "发展"}
    with pytest.raises(SettingError, match="prepared with script merge"):
        hanvec.prepare(corpus, script="keep")


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        (b"", "is empty"),
        (b" \n\n", "is empty"),
        (b"only English here\n", "has no Chinese"),
        (bytes(range(256)) * 9, "is not text"),
        (
            RAW_TEXT.encode() * 50 + b"\xff\xfe" + RAW_TEXT.encode(),
            "bytes that are not valid utf-8",
        ),
        (gzip.compress(RAW_TEXT.encode() * 50)[:-30], "truncated archive"),
    ],
    ids=get_case_id,
)
def test_invalid_file_raises_input_error_and_leaves_no_output(tmp_path, content, expected_message):
    with pytest.raises(InputError, match=f"corpus.txt.*{expected_message}"):
        prepare_file(tmp_path, content, output=tmp_path / "output")
    assert not (tmp_path / "output").exists()
