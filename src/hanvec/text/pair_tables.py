"""Reducing a table of word pairs, as a spreadsheet saves it, to its words and scores."""

import csv
import re

from hanvec.text.normalisation import has_letter
from hanvec.text.tables import NumberedLine, split_fields

_MAX_TITLE_ROW_COUNT = 5
_WORD_NAME = r"(?:word|term|w|[单單]?[词詞][语語汇彙]?)[ _-]?"
_is_first_name = re.compile(rf"(?i){_WORD_NAME}[1a一]?|source|原[词詞]").fullmatch
_is_second_name = re.compile(rf"(?i){_WORD_NAME}[2b二]|target|synonym|[同近][义義][词詞]").fullmatch
_is_score_name = re.compile(
    r"(?i)(human[ _-]?)?(score|sim(ilarity)?|rating|mean)|.{0,2}(相似度|分[数數]|得分|[评評]分)"
).fullmatch
_is_id_name = re.compile(r"(?i)id|no\.?|index|[序编編][号號]").fullmatch
# A Markdown fence, or the line in which Excel names the delimiter.
_is_directive = re.compile(r'```\w*|"?sep=.?"?').fullmatch
_is_total = re.compile(r'(?i)"?(total|[合总總][计計])"?(\t\t|,,|;;)').match
_ROW_ID = re.compile(r'"?((?:[A-Za-z]{1,4}[-_]?)?\d{1,9})(?:\.0)?"?(?:[.、)] *|[\t,; ])[\t ]*')


def _split_cells(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter))]


def _select_named_columns(rows: list[NumberedLine]) -> list[NumberedLine] | None:
    """Return the word and score columns that a header names, or None if there is no such header."""
    for header_index, (_, header_line) in enumerate(rows[: _MAX_TITLE_ROW_COUNT + 1]):
        for delimiter in "\t;,":
            names = _split_cells(header_line, delimiter)
            first, second, score = (
                next((index for index, name in enumerate(names) if is_name(name)), None)
                for is_name in (_is_first_name, _is_second_name, _is_score_name)
            )
            if first is None or second is None or any(name[:1].isdecimal() for name in names):
                continue
            body = [
                (line_number, _split_cells(line, delimiter))
                for line_number, line in rows[header_index + 1 :]
            ]
            # Stripping a line removes the empty name above pandas's row numbers.
            offset = int(bool(body) and all(len(cells) > len(names) for _, cells in body))
            if offset and not all(cells[0].isdecimal() for _, cells in body):
                offset = 0
            last_word_column = max(first, second)
            score_columns = range(last_word_column + 1, len(names)) if score is None else [score]
            columns = [offset + column for column in (first, second, *score_columns)]
            return [
                (line_number, "\t".join(cells[column] for column in columns if column < len(cells)))
                for line_number, cells in body
            ]
    return None


def _remove_row_numbers(rows: list[NumberedLine]) -> list[NumberedLine]:
    """Return `rows` without a first column of distinct numbers or ids, and without its header."""
    matches = [_ROW_ID.match(line) for _, line in rows]
    has_header = len(rows) > 1 and not matches[0]
    if len({match[1] for match in matches if match}) < len(rows) - has_header:
        return rows
    stripped_rows = [
        (line_number, line[match.end() :])
        for (line_number, line), match in zip(rows, matches, strict=True)
        if match
    ]
    if has_header and _is_id_name(split_fields(rows[0][1], 2)[0]):
        return stripped_rows
    # Otherwise the numbers may be words, as in "110 警察 8".
    pair_count = sum(
        sum(map(bool, map(has_letter, split_fields(line, 2)[:2]))) == 2 for _, line in stripped_rows
    )
    return stripped_rows if 2 * pair_count > len(stripped_rows) else rows


def select_pair_columns(rows: list[NumberedLine]) -> list[NumberedLine]:
    """Return `rows` with the two words of each pair first, and then any score.

    Row numbers, a total and the titles above a header with known names are removed.
    """
    rows = [row for row in rows if not _is_directive(row[1])]
    if rows and _is_total(rows[-1][1]):
        rows = rows[:-1]
    named_rows = _select_named_columns(rows)
    return _remove_row_numbers(rows) if named_rows is None else named_rows
