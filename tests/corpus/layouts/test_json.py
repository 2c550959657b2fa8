"""Nested values, field selection and invalid records in JSON."""

import json

import pytest

from hanvec.core.errors import InputError
from hanvec.corpus import inputs
from hanvec.corpus.layouts import json_scanner

from helpers.sample_text import SENTENCES, decode_lines, decode_text, normalise_lines, prepare_file

RECORDS = [{"id": index, "类别": "新闻", "text": line} for index, line in enumerate(SENTENCES)]
DOCUMENT_AND_FIELD_BY_CASE = {
    "strings": (SENTENCES, None),
    "lists": ([SENTENCES[:3], SENTENCES[3:]], None),
    "lists in an object": ({"dialogues": [SENTENCES[:3], SENTENCES[3:]]}, None),
    "named lists": ({"dialogues": [SENTENCES[:3], SENTENCES[3:]]}, "dialogues"),
    "nested objects": ({"chapters": [{"paragraphs": [line]} for line in SENTENCES]}, None),
    "named parent": ({"chapters": [{"paragraphs": [line]} for line in SENTENCES]}, "chapters"),
    "path through a list": ({"version": "1", "data": RECORDS}, "data.text"),
    "last key only": ({"version": "1", "data": RECORDS}, "text"),
    "wrapped records": ({"data": RECORDS, "count": 7}, None),
    "ids as keys": ({f"doc{index}": line for index, line in enumerate(SENTENCES)}, None),
    "text as keys": ({line: index for index, line in enumerate(SENTENCES)}, None),
    "messages": ([{"messages": [{"role": "用户", "content": s}]} for s in SENTENCES], None),
    "objects in a default field": ([{"content": [{"k": "p", "v": s}]} for s in SENTENCES], None),
    "two named fields": ([{"a": SENTENCES[:4], "b": SENTENCES[4:], "c": "其他"}], ["a", "b"]),
    "characters": ([{"tokens": list(line), "tags": ["O"] * 9} for line in SENTENCES], None),
}


@pytest.fixture(params=["buffered", "streamed"])
def buffer_size(request, monkeypatch):
    if request.param == "streamed":
        monkeypatch.setattr(inputs, "CHUNK_CHARS", 40)
        monkeypatch.setattr(json_scanner, "_LOOKAHEAD_CHARS", 100)
        monkeypatch.setattr(json_scanner, "_MAX_BUFFERED_CONTAINER_CHARS", 250)


@pytest.mark.usefixtures("buffer_size")
@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("case", DOCUMENT_AND_FIELD_BY_CASE)
def test_nested_strings_are_read_in_order(tmp_path, case, indent):
    document, field = DOCUMENT_AND_FIELD_BY_CASE[case]
    content = json.dumps(document, indent=indent, ensure_ascii=False)
    corpus = prepare_file(tmp_path, content, "input", field=field, threads=1)
    assert decode_text(corpus) == normalise_lines(SENTENCES)


def test_short_turns_and_other_languages_are_read(tmp_path):
    turns = [["Hello there", "How are you"], ["在吗？", "在。"], SENTENCES[:2]]
    corpus = prepare_file(tmp_path, json.dumps({"turns": turns}), "a.json")
    assert decode_text(corpus) == normalise_lines(line for lines in turns for line in lines)


def test_lists_of_words_keep_their_segmentation(tmp_path):
    lines = [["清晨的", "市场", "很", "热闹"], ["发动", "机", "坏", "了"]]
    content = "".join(json.dumps(line) + "\n" for line in lines)
    assert decode_lines(prepare_file(tmp_path, content, "a.jsonl")) == lines


@pytest.mark.usefixtures("buffer_size")
@pytest.mark.parametrize("separator", [", ", ",\n"])
@pytest.mark.parametrize("template", ["[%s]", '{"data": [%s], "count": 1}'])
@pytest.mark.parametrize(
    "bad_record",
    [
        '{"id": 1, "text": "他说"好"就走了"}',
        '{"id": 1, "text": "没有结束的引号}',
        '{"id": 1, "text": "没有结束的括号"',
        "{'id': 1, 'text': '单引号'}",
        '{"id": 1, "text": "坏的字节\udcff"}',
    ],
    ids=["inner quotes", "open quote", "open brace", "single quotes", "invalid byte"],
)
def test_reading_resumes_after_bad_records(tmp_path, bad_record, template, separator):
    valid_records = [json.dumps(record, ensure_ascii=False) for record in RECORDS]
    records = [*valid_records, bad_record, *valid_records, bad_record, *valid_records]
    content = (template % separator.join(records)).encode(errors="surrogateescape")
    with pytest.raises(InputError, match=f"line {8 if '\n' in separator else 1}: "):
        prepare_file(tmp_path, content, "a.json", threads=1)
    with pytest.warns(UserWarning, match="skipped 2 bad records"):
        corpus = prepare_file(tmp_path, content, "a.json", skip_bad_lines=True, threads=1)
    assert decode_text(corpus) == normalise_lines(SENTENCES * 3)


def test_consecutive_bad_lines_are_each_counted(tmp_path):
    valid_lines = [json.dumps(record) for record in RECORDS]
    content = "\n".join(['{"text": "断', "不是记录", "}也不是", *valid_lines, '{"text": "又断'])
    with pytest.warns(UserWarning, match="skipped 4 bad lines"):
        corpus = prepare_file(tmp_path, content, "a.jsonl", skip_bad_lines=True)
    assert decode_text(corpus) == normalise_lines(SENTENCES)


def test_array_that_ends_between_records_raises_input_error(tmp_path):
    with pytest.raises(InputError, match="the file ends before ']'"):
        prepare_file(tmp_path, json.dumps(RECORDS)[:-1], "a.json")


@pytest.mark.parametrize("skip_bad_lines", [False, True])
@pytest.mark.parametrize("field", ["txt", ["text", "txt"]])
def test_unknown_field_raises_input_error(tmp_path, field, skip_bad_lines):
    with pytest.raises(InputError, match=r"field 'txt'.*keys.*类别"):
        prepare_file(tmp_path, json.dumps(RECORDS), field=field, skip_bad_lines=skip_bad_lines)
