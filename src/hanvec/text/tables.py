"""Reading and writing small delimited tables of words, typed by hand or saved by a spreadsheet."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from hanvec.core.errors import InputError
from hanvec.core.paths import PathLike
from hanvec.text.normalisation import normalise_text
from hanvec.text.reader import read_lines

NumberedLine = tuple[int, str]
"""A line's number and its normalised text."""

_MAX_ROW_CHARS = 100_000
# Matches the empty prefix of a field that would be read as a formula or a comment. A field that
# looks already escaped matches too, so that escaping is reversible.
_NEEDS_ESCAPE = re.compile(r"^(?='*[-=+@#＝＋－＠\s])")
_NUMBERED_COLUMN_NAMES = re.compile(r"(.*)[1a一] \1[2b二]", re.IGNORECASE)


def read_rows(path: PathLike, *, allow_empty: bool = False) -> list[NumberedLine]:
    """Return the normalised lines of `path`, except comments and lines with only empty fields.

    Raises InputError if a line is too long, or if there is none and `allow_empty` is false.
    """
    rows = [(line_number, normalise_text(line)) for line_number, line in read_lines(path)]
    rows = [(line_number, line) for line_number, line in rows if line.strip(',;" \t')]
    if not (rows or allow_empty):
        raise InputError(f"{path} is empty")
    for line_number, line in rows:
        if len(line) > _MAX_ROW_CHARS:
            raise InputError(
                f"{path}, line {line_number}: the row has {len(line):,} characters; "
                f"the limit is {_MAX_ROW_CHARS:,}"
            )
    return rows


def split_fields(line: str, min_field_count: int, separators: Iterable[str] = "\t;, ") -> list[str]:
    """Return the non-empty fields of `line`, split at one of `separators`.

    The first separator that gives `min_field_count` fields is used, or else the last. By default
    the semicolon precedes the comma, because a comma may be a decimal separator.
    """
    for separator in separators:
        text = " ".join(line.split()) if separator == " " else line
        stripped_fields = map(str.strip, next(csv.reader([text], delimiter=separator)))
        fields = [field for field in stripped_fields if field]
        if len(fields) >= min_field_count:
            break
    return fields


def is_header(line: str, *, has_third_column: bool) -> bool:
    """Return whether `line` is the header of a table of word pairs.

    Numbered column names, such as word1 and word2, are a header. If `has_third_column` is true, so
    are any two ASCII names. Other text is not, so that a pair of Chinese
    words with an invalid third field is reported instead of being skipped.
    """
    column_count = 3 if has_third_column else 2
    column_names = " ".join(split_fields(line, column_count)[:2])
    if _NUMBERED_COLUMN_NAMES.fullmatch(column_names):
        return True
    return has_third_column and column_names.isascii()


def open_table(path: Path) -> IO[str]:
    """Open `path` for `write_rows`, with the byte order mark that Excel needs to detect UTF-8."""
    return path.open("w", encoding="utf-8-sig", newline="")


def write_rows(file: IO[str], rows: Iterable[Iterable[str | float]]) -> None:
    """Write `rows` to `file` as tab-separated values, with three decimals for each number.

    A string that would be read as a formula or a comment is escaped with a leading apostrophe.
    """
    csv.writer(file, delimiter="\t", lineterminator="\n").writerows(
        [
            _NEEDS_ESCAPE.sub("'", value) if isinstance(value, str) else f"{value:.3f}"
            for value in row
        ]
        for row in rows
    )


def unescape_formula(field: str) -> str:
    """Return `field` without the leading apostrophe that `write_rows` may have added."""
    return field[1:] if field.startswith("'") and _NEEDS_ESCAPE.match(field[1:]) else field


def make_parse_error(path: PathLike, row: NumberedLine, expected: str) -> InputError:
    """Return the error for a malformed `row` of `path`. `expected` describes a valid row."""
    line_number, line = row
    return InputError(f"{path}, line {line_number}: expected {expected}, but found {line[:40]!r}")
