"""Parsing word lists that are delimited tables, with or without a header."""

import csv
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import zip_longest

from hanvec.core.errors import InputError
from hanvec.core.paths import PathLike
from hanvec.text.normalisation import has_letter
from hanvec.text.tables import NumberedLine
from hanvec.text.word_entries import (
    LOCANT_COMMA,
    PLACEHOLDER,
    QUOTED_CELL,
    WordEntry,
    clean_word,
    is_column,
    is_known_tag,
    is_number,
    parse_count,
)
from hanvec.text.word_lines import parse_lines, split_words

_MAX_TITLE_ROW_COUNT = 5
_DELIMITERS = "\t;,"

WORD_COLUMN_NAME = re.compile(
    r"(?i)(term|(key|stop ?)?word|token|phrase|name)s?|entity|.{0,4}([术術][语語]|名[称稱])"
    r"|(关键|關鍵|停用|[专專][业業]|[名单單新])?[词詞][语語条條汇彙]?|实体|實體"
)
_COUNT_COLUMN_NAME = re.compile(
    r"(?i)count|freq(uency)?|[dt]f|weight|[词詞][频頻]|[频頻][率次数數]|(出[现現])?次[数數]|[权權]重"
)
_OTHER_COLUMN_NAME = re.compile(
    r"(?i)id|no\.?|#|tag|pos|score|example|category|type|notes?"
    r"|[序编編][号號]|[词詞]性|[类類][别別型]|[备備][注註]|[释釋][义義]"
)
_TOTAL_ROW_NAMES = ("total", "合计", "合計", "总计", "總計")
_is_identifier = re.compile(r"[A-Za-z]{1,4}[-_]?\d{2,}[.\d]*").fullmatch


def detect_delimiter(lines: Sequence[str]) -> str | None:
    """Return the delimiter of the header, or else the one that most `lines` have."""
    for delimiter in _DELIMITERS if lines else "":
        if count_column_names(_split_cells(lines[0], delimiter)) > 1:
            return delimiter
    for delimiter in _DELIMITERS:
        # The text of a quoted cell and the commas of a chemical name are not evidence.
        matching_lines = [
            line
            for line in (QUOTED_CELL.sub("x", line).strip() for line in lines if delimiter in line)
            if delimiter in line
        ]
        evidence_count = sum(delimiter in LOCANT_COMMA.sub("", line) for line in matching_lines)
        if 2 * len(matching_lines) > len(lines) and 2 * evidence_count >= len(lines):
            return delimiter
    return None


def _split_cells(line: str, delimiter: str) -> list[str]:
    """Return the stripped cells of `line`. Quotes that are not valid CSV are literal."""
    cells = line.split(delimiter)
    if '"' in line:
        with suppress(csv.Error):
            cells = next(
                csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True)
            )
    return [cell.strip() for cell in cells]


def count_column_names(cells: Sequence[str]) -> int:
    """Return how many of `cells` are known column names, or 0 if one is a number or a tag."""
    if any(is_number(cell) or is_known_tag(cell) for cell in cells):
        return 0
    patterns = (WORD_COLUMN_NAME, _COUNT_COLUMN_NAME, _OTHER_COLUMN_NAME)
    return sum(any(pattern.fullmatch(cell) for pattern in patterns) for cell in cells)


def _find_header(rows: Sequence[list[str]], splits_lines: bool) -> int | None:
    """Return the index of the header, which titles may precede, or None if there is none."""
    header_index = None
    is_first_wide_row = True
    for index, cells in enumerate(rows[:_MAX_TITLE_ROW_COUNT]):
        if sum(map(bool, cells)) < 2:
            continue
        if any(is_number(cell) or is_known_tag(cell) for cell in cells):
            break
        name_count = count_column_names(cells)
        if name_count > 1:
            return index
        body = rows[index + 1 :]
        if is_first_wide_row and body:
            has_name_above_numbers = any(
                name
                and _classify_column([row[column] for row in body if column < len(row)]) == "number"
                for column, name in enumerate(cells)
            )
            # In a list with several words per line, one of them may resemble a column name.
            if has_name_above_numbers or (name_count and not splits_lines):
                header_index = index
        is_first_wide_row = False
    return header_index


def _classify_column(cells: Sequence[str]) -> str:
    """Return the kind of a column's `cells`: empty, number, tag, identifier or text."""
    values = [cell for cell in cells if cell]
    if not values:
        return "empty"
    if 2 * sum(not has_letter(value) or bool(is_number(value)) for value in values) > len(values):
        return "number"
    for kind, is_kind in (("tag", is_known_tag), ("identifier", _is_identifier)):
        if is_column(sum(map(bool, map(is_kind, values))), len(values)):
            return kind
    return "text"


def _find_column(header: Sequence[str], name_pattern: re.Pattern[str]) -> int | None:
    return next((index for index, name in enumerate(header) if name_pattern.fullmatch(name)), None)


def parse_table(
    path: PathLike, lines: list[NumberedLine], delimiter: str, splits_lines: bool
) -> list[WordEntry]:
    """Return the entries of the word column of `lines`."""
    rows = [_split_cells(line, delimiter) for _, line in lines]
    header: list[str] = []
    header_line_number = 0
    if (header_index := _find_header(rows, splits_lines)) is not None:
        header, header_line_number = rows[header_index], lines[header_index][0]
        lines, rows = lines[header_index + 1 :], rows[header_index + 1 :]
        if rows and rows[-1][0].lower() in _TOTAL_ROW_NAMES:
            lines, rows = lines[:-1], rows[:-1]
    if not rows:
        return []
    if delimiter == ",":
        # After a row number, the first comma of 3,5-羟色胺 is a delimiter.
        has_row_numbers = all(is_number(cells[0]) for cells in rows if len(cells) > 1)
        for index, (_, line) in enumerate(lines):
            start = line.find(",") + 1 if has_row_numbers else 0
            if LOCANT_COMMA.search(line, start) and len(rows[index]) != len(header):
                cells = _split_cells(
                    line[:start] + LOCANT_COMMA.sub(PLACEHOLDER, line[start:]), ","
                )
                rows[index] = [cell.replace(PLACEHOLDER, ",") for cell in cells]

    table_rows = [cells for cells in rows if len(cells) > 1]
    kinds = [_classify_column(column) for column in zip_longest(*table_rows, fillvalue="")]
    text_columns = [index for index, kind in enumerate(kinds) if kind == "text"]
    if not header and {*kinds} <= {"text", "empty"} and (splits_lines or len(rows) == 1):
        return [
            WordEntry(line_number, word)
            for (line_number, _), cells in zip(lines, rows, strict=True)
            for cell in cells
            for word in (split_words(cell) if splits_lines else [clean_word(cell)])
        ]

    word_column = _find_column(header, WORD_COLUMN_NAME)
    if word_column is None and header:
        # The column names exclude examples, categories and notes.
        candidates = [
            index for index in text_columns if not count_column_names(header[index : index + 1])
        ]
        if not (candidates[:1] == [0] or len(candidates) == 1):
            raise InputError(
                f"{path}, line {header_line_number}: cannot tell which column of the header "
                f"{delimiter.join(header)!r:.60} has the words; name that column 'term'"
            )
        word_column = candidates[0]
    elif word_column is None:
        word_column = next(
            (kinds.index(kind) for kind in ("text", "identifier", "tag") if kind in kinds), 0
        )
    if header:
        count_column = _find_column(header, _COUNT_COLUMN_NAME)
    else:
        later_columns = range(word_column + 1, len(kinds))
        count_column = next((index for index in later_columns if kinds[index] == "number"), None)

    entries = []
    undelimited_lines = []
    for (line_number, line), cells in zip(lines, rows, strict=True):
        if len(cells) == 1:
            if not (word_column and is_number(line)):
                undelimited_lines.append((line_number, line))
        elif word_column < len(cells):
            count = (
                "" if count_column is None or count_column >= len(cells) else cells[count_column]
            )
            word = clean_word(cells[word_column])
            entries.append(WordEntry(line_number, word, parse_count(count)))
    return entries + parse_lines(path, undelimited_lines, splits_lines=False, is_in_table=True)
