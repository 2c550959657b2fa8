"""Headers, text columns and invalid rows of CSV files and workbooks."""

import pytest

from hanvec.core.errors import InputError

from helpers.cli import run_cli_json
from helpers.sample_text import (
    SEGMENTED_TEXT,
    SENTENCES,
    TOKENISED_LINES,
    decode_lines,
    decode_text,
    format_csv,
    format_workbook,
    normalise_lines,
    prepare_file,
)

TYPES = ["文本", "图片", "文本", "语音", "内容", "文本", "图片"]
TYPED_ROWS = [[index, *cells] for index, cells in enumerate(zip(TYPES, SENTENCES, strict=True), 1)]
PAIR_ROWS = [[first, second, 0] for first, second in zip(SENTENCES, SENTENCES[::-1], strict=True)]
PAIR_LINES = [line for row in PAIR_ROWS for line in row[:2]]

ROWS_AND_FIELD_BY_CASE = {
    "label with a default name": ([["id", "类型", "消息"], *TYPED_ROWS], None),
    "unknown column names": ([["甲", "乙", "丙"], *TYPED_ROWS], None),
    "no header, first label with a default name": (TYPED_ROWS, None),
    "no header or numbers": ([row[1:] for row in TYPED_ROWS], None),
    "default name above labels": (
        [["id", "review", "评语"], *([1, 5, s] for s in SENTENCES)],
        None,
    ),
    "number that is also a cell": ([[row[0], row[2], 2] for row in TYPED_ROWS], 2),
    "pandas header": ([["", 0, 1], *TYPED_ROWS], 1),
    "row numbers without a name": ([["kind", "text"], *TYPED_ROWS], None),
    "title and note": (
        [["客服记录"], ["导出于周一"], [], ["id", "类型", "消息"], *TYPED_ROWS],
        None,
    ),
    "repeated header": (
        [["id", "类型", "消息"], *TYPED_ROWS[:3], ["id", "类型", "消息"], *TYPED_ROWS[3:]],
        None,
    ),
    "omitted empty cells": ([["id", "type", "text", "note"], *TYPED_ROWS], None),
    "one column without a header": ([[line] for line in SENTENCES], None),
}


@pytest.mark.parametrize("delimiter", [",", ";", "\t", "|", "xlsx"])
@pytest.mark.parametrize("case", ROWS_AND_FIELD_BY_CASE)
def test_text_column_is_found(tmp_path, case, delimiter):
    rows, field = ROWS_AND_FIELD_BY_CASE[case]
    if delimiter == "xlsx":
        if case == "row numbers without a name":
            rows = [["", *rows[0]], *rows[1:]]
        corpus = prepare_file(tmp_path, format_workbook({"一": rows}), "a.xlsx", field=field)
    else:
        corpus = prepare_file(tmp_path, format_csv(rows, delimiter=delimiter), "a.csv", field=field)
    assert decode_text(corpus) == normalise_lines(SENTENCES)


@pytest.mark.parametrize("field", [None, ["sentence1", "sentence2"], [1, 2]])
def test_two_text_columns_are_both_read(tmp_path, field):
    content = format_csv([["sentence1", "sentence2", "label"], *PAIR_ROWS])
    corpus = prepare_file(tmp_path, content, "a.csv", field=field)
    assert decode_text(corpus) == normalise_lines(PAIR_LINES)
    assert not corpus.skipped


def test_field_option_may_be_repeated(tmp_path):
    expected = prepare_file(tmp_path, format_csv([["text", "b", "c"], *PAIR_ROWS]), field=[1, 2])
    arguments = [tmp_path / "corpus.txt", "-o", tmp_path / "output", "--field", "text"]
    metadata = run_cli_json("prepare", *arguments, "--field", "b")
    assert metadata["fingerprint"] == expected.fingerprint
    assert run_cli_json("prepare", *arguments)["skipped"] == {"values of the field 'b'": 7}


def test_prose_beside_a_default_column_is_reported(tmp_path):
    with pytest.warns(UserWarning, match="values of the field 'reply': 7 .*repeat field"):
        corpus = prepare_file(tmp_path, format_csv([["text", "reply", "n"], *PAIR_ROWS]), "a.csv")
    assert decode_text(corpus) == normalise_lines(SENTENCES)


def test_declared_input_overrides_the_extension(tmp_path):
    content = format_csv(PAIR_ROWS)
    with pytest.warns(UserWarning, match="read whole, because input is raw"):
        corpus = prepare_file(tmp_path, content, "a.csv", input="raw")
    assert decode_text(corpus) == normalise_lines(content.splitlines())


def test_unquoted_commas_in_a_single_column_are_text(tmp_path):
    lines = [line.replace("，", ",") for line in [*SENTENCES, "好，很好，非常好"]]
    corpus = prepare_file(tmp_path, "\n".join(["text", *lines]), "a.csv")
    assert decode_text(corpus) == lines


@pytest.mark.parametrize(
    ("header", "bad_line", "expected_message"),
    [
        ("id,label,text", "2,少了一格的文字", "2 cells where 3"),
        ("id,label,text", "只有一格的文字", "1 cell where 3"),
        ("id,label,text,year", "2,少了一格的文字,2020", "3 cells where 4"),
        ("id,label,text", '2,0,"没有结束的引号', "invalid CSV"),
    ],
)
@pytest.mark.parametrize("quote", ["", '"'])
def test_bad_rows_are_errors_or_are_counted_exactly(
    tmp_path, header, bad_line, expected_message, quote
):
    suffix = ",2020" if "year" in header else ""
    valid_lines = [f"1,0,{quote}{line}{quote}{suffix}" for line in SENTENCES]
    content = "\n".join([header, *valid_lines, bad_line, *valid_lines, bad_line, *valid_lines])
    with pytest.raises(InputError, match=f"line 9: {expected_message}"):
        prepare_file(tmp_path, content, "a.csv")
    with pytest.warns(UserWarning, match="skipped 2 bad lines; the first was .*line 9"):
        corpus = prepare_file(tmp_path, content, "a.csv", skip_bad_lines=True)
    assert decode_text(corpus) == normalise_lines(SENTENCES * 3)


def test_bad_row_that_spans_lines_is_counted_by_its_lines(tmp_path):
    content = "\n".join(["id,text", *(f"1,{line}" for line in SENTENCES), '2,"甲', '3,乙",丙'])
    with pytest.warns(UserWarning, match="skipped 2 bad lines"):
        prepare_file(tmp_path, content, "a.csv", skip_bad_lines=True)


def test_categories_are_not_the_text(tmp_path):
    rows = [["id", "review", "评语"], *([1, "好评", line] for line in SENTENCES)]
    assert decode_text(prepare_file(tmp_path, format_csv(rows))) == normalise_lines(SENTENCES)
    with pytest.raises(InputError, match=r"no Chinese text was read.*'类型': 7"):
        prepare_file(tmp_path, format_csv([["id", "类型"], *[[1, "图片"]] * 7]), "a.csv")


def test_unknown_column_lists_the_columns(tmp_path):
    with pytest.raises(InputError, match=r"no column 'txt'.*id, 类型, 消息"):
        prepare_file(tmp_path, format_csv([["id", "类型", "消息"], *TYPED_ROWS]), field="txt")


def test_every_visible_sheet_is_read_and_other_sheets_are_reported(tmp_path):
    rows = [["id", "类型", "消息"], *TYPED_ROWS]
    sheets = {"一": rows, "空": [], "二": rows, "说明": [["请勿外传"]], "隐": rows}
    with pytest.warns(UserWarning, match="sheet"):
        corpus = prepare_file(tmp_path, format_workbook(sheets, ["隐"]), "a", field="消息")
    assert decode_text(corpus) == normalise_lines(SENTENCES * 2)
    assert corpus.skipped["hidden sheets"] == corpus.skipped["sheets without the field"] == 1


def test_truncated_workbook_raises_input_error(tmp_path):
    with pytest.raises(InputError, match="cannot read the workbook"):
        prepare_file(tmp_path, format_workbook({"一": TYPED_ROWS})[:-300], "a.xlsx")


@pytest.mark.parametrize(
    ("filename", "header", "template"),
    [
        ("a.csv", "id,text\n", '7,"{}"\n'),
        ("a.csv", "", '7,"{}"\n'),
        ("a.csv", "text\n", '"{}"\n'),
        ("a.tsv", "", "{}\t1\n"),
        ("a.jsonl", "", '{{"text": "{}"}}\n'),
    ],
)
def test_declared_segmentation_applies_to_the_text_field(tmp_path, filename, header, template):
    content = header + "".join(map(template.format, SEGMENTED_TEXT.splitlines()))
    corpus = prepare_file(tmp_path, content, filename, input="segmented")
    assert decode_lines(corpus) == TOKENISED_LINES


@pytest.mark.parametrize(
    ("filename", "separator"), [("a.csv", " "), ("a.tsv", "\t"), ("a.json", " ")]
)
def test_declared_segmentation_applies_to_lines_without_cells(tmp_path, filename, separator):
    content = SEGMENTED_TEXT.replace(" ", separator)
    with pytest.warns(UserWarning, match="read whole"):
        corpus = prepare_file(tmp_path, content, filename, input="segmented")
    assert decode_lines(corpus) == TOKENISED_LINES


def test_chinese_header_identifies_a_table_in_a_text_file(tmp_path):
    content = format_csv([["编号", "评论内容"], *enumerate(SENTENCES)], delimiter="\t")
    corpus = prepare_file(tmp_path, content.encode("utf-16"))
    assert decode_text(corpus) == normalise_lines(SENTENCES)


def test_doubtful_header_is_counted(tmp_path):
    rows = [["评论", "今天天气不错"], *(["新闻", line] for line in SENTENCES)]
    assert prepare_file(tmp_path, format_csv(rows), "a.csv").skipped["rows taken for a header"] == 1


def test_rows_after_many_unclosed_quotes_are_read(tmp_path):
    valid_rows = "".join(f"1,{line}\n" for line in SENTENCES * 30)
    content = "id,text\n" + valid_rows + '2,甲","乙\n' * 500 + valid_rows
    with pytest.warns(UserWarning, match="skipped 500 bad lines"):
        corpus = prepare_file(tmp_path, content, "a.csv", skip_bad_lines=True)
    assert decode_text(corpus) == normalise_lines(SENTENCES * 60)
