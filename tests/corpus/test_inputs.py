"""Corpus paths, invalid input, and the input options."""

import gzip
import io
import json
import zipfile

import pytest
from xopen import xopen

import hanvec
from hanvec.core.errors import InputError, SettingError
from hanvec.corpus.layouts import records

from helpers.cli import run_cli, run_cli_json
from helpers.corpora import FAST_TRAINING_OPTIONS
from helpers.sample_text import (
    LABELLED_ROWS,
    NUMBERED_ROWS,
    RAW_LINES,
    RAW_TEXT,
    TOKENISED_LINES,
    format_csv,
    format_jsonl,
    get_case_id,
    prepare_file,
)


def build_docx():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("word/document.xml", RAW_TEXT)
    return buffer.getvalue()


def insert_bad_line(valid_text, bad_line):
    """Return the bytes `bad_line` between two copies of `valid_text`."""
    return valid_text.encode() + bad_line + valid_text.encode()


def test_directory_may_mix_encodings_and_compression(tmp_path):
    text = "醫生在醫院裡給病人看病。\n今年的經濟發展很快，人民的生活是幸福的。\n" * 20
    directory = tmp_path / "新闻 语料"
    directory.mkdir()
    encoding_by_filename = {"a.txt": "big5", "b.zst": "gbk", "c.gz": "utf-16", "d.txt": "utf-16-le"}
    for filename, encoding in encoding_by_filename.items():
        with xopen(directory / filename, "wb") as file:
            file.write(text.encode(encoding))
    assert hanvec.prepare(directory).fingerprint == hanvec.prepare([text] * 4).fingerprint


@pytest.mark.parametrize("corpus_input", ["新闻", ["新闻.txt"]])
def test_missing_path_is_not_read_as_a_sentence(corpus_input):
    with pytest.raises(InputError, match="does not exist"):
        hanvec.prepare(corpus_input)


def test_long_token_list_from_an_iterator_is_trained_in_every_epoch():
    class TokenCounter(hanvec.Progress):
        token_count = 0

        def trained(self, tokens):
            self.token_count += tokens

    words = [word for line in TOKENISED_LINES[:3] for word in line[:5]]
    counter = TokenCounter()
    hanvec.train(iter([words * 7000]), progress=counter, **FAST_TRAINING_OPTIONS | {"epochs": 2})
    assert counter.token_count == 2 * 105_000


@pytest.mark.parametrize(
    ("filename", "content", "expected_message"),
    [
        ("bytes.txt", insert_bad_line(RAW_TEXT, b"\xe5\x8c \xff\n"), "bytes that are not"),
        ("a.jsonl", insert_bad_line(format_jsonl(), '{"text": "断\n'.encode()), "invalid JSON"),
        ("b.jsonl", insert_bad_line(format_jsonl(), b'{"id": 1}\n'), "no field 'text'"),
        ("a.csv", insert_bad_line(format_csv(NUMBERED_ROWS), "1,甲,乙\n".encode()), "3 cells"),
    ],
    ids=get_case_id,
)
def test_bad_line_raises_input_error_unless_skipped(tmp_path, filename, content, expected_message):
    with pytest.raises(InputError, match=f"{filename}, line 61: {expected_message}"):
        prepare_file(tmp_path, content, filename)
    with pytest.warns(UserWarning, match=f"skipped 1 bad line; .*line 61: {expected_message}"):
        corpus = prepare_file(tmp_path, content, filename, skip_bad_lines=True)
    assert corpus.fingerprint == hanvec.prepare(RAW_LINES * 2).fingerprint


def test_skipped_lines_warning_is_attributed_to_the_caller(tmp_path):
    path = tmp_path / "corpus.txt"
    path.write_bytes(insert_bad_line(RAW_TEXT, b"\xff\n"))
    with pytest.warns(UserWarning, match="skipped 1 bad line") as recorded_warnings:
        hanvec.prepare(path, skip_bad_lines=True)
    assert recorded_warnings.pop(UserWarning).filename == __file__


@pytest.mark.parametrize(
    ("filename", "content", "expected_message"),
    [
        ("a.pdf", b"%PDF-1.4\n" + gzip.compress(RAW_TEXT.encode()), "a PDF"),
        ("a.docx", build_docx(), "a .docx"),
        ("a.html", f"<!DOCTYPE html><p>{RAW_TEXT}".encode(), "HTML"),
        ("gbk.txt", b"\xff".join([RAW_TEXT.encode("gbk")] * 2), "line 61: .* not valid gb18030"),
        ("long.jsonl", b'{"text": "' + b"a" * 2_000_000, "line 1: the record exceeds the limit"),
        ("long.csv", b"text\n" + b"a" * 2_000_000, "line 2: the record exceeds the limit"),
    ],
    ids=get_case_id,
)
def test_unreadable_file_raises_input_error_despite_skip_bad_lines(
    tmp_path, monkeypatch, filename, content, expected_message
):
    monkeypatch.setattr(records, "MAX_RECORD_CHARS", 1_000_000)
    with pytest.raises(InputError, match=expected_message):
        prepare_file(tmp_path, content, filename, skip_bad_lines=True)


@pytest.mark.parametrize("keyword", ["inherited_dictionary", "encodng"])
def test_unknown_keyword_raises_setting_error(keyword):
    with pytest.raises(SettingError, match=f"{keyword} is not an option of prepare"):
        hanvec.prepare(RAW_LINES, **{keyword: "utf-8"})


@pytest.mark.parametrize(
    "command", [["prepare"], ["train", "--dim", 8], ["thesaurus", "--method", "lin"]]
)
def test_every_command_accepts_the_input_options(tmp_path, command):
    dictionary_path = tmp_path / "terms"
    dictionary_path.write_text("给病人\n", "utf-8")
    corpus_path = tmp_path / "input"
    corpus_path.write_bytes(
        format_csv([["类别", "答案"], *LABELLED_ROWS]).encode("gbk") + b"\xff\n"
    )
    arguments = [*command, corpus_path, "-o", tmp_path / "output", "--encoding", "gbk"]
    arguments += ["--input", "csv", "--field", "答案", "--dictionary", dictionary_path]

    failed_process = run_cli(*arguments)
    assert failed_process.returncode == 1
    assert failed_process.stderr.count("\n") == 1
    assert "line 62" in failed_process.stderr

    metadata = run_cli_json(*arguments, "--skip-bad-lines")
    assert hanvec.prepare(RAW_LINES, dictionary=["给病人"]).fingerprint in json.dumps(metadata)
