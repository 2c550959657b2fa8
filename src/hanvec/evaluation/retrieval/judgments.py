"""Reading a table of relevance judgments, as BEIR, TREC, pandas or a spreadsheet writes it."""

import csv
import math
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from hanvec.core.errors import InputError
from hanvec.text.normalisation import normalise_text
from hanvec.text.reader import read_small_file
from hanvec.text.tables import NumberedLine, make_parse_error

# The names of the columns of the query, the document and the grade, without their separators.
_COLUMN_PATTERNS = [
    re.compile(pattern)
    for pattern in ("(query|q|topic)(id)?", "(corpus|doc|document|d|p)(id)?", "score|rel(evance)?")
]
# A semicolon precedes a comma, which may be a decimal separator. A space means any whitespace.
_DELIMITERS = "\t;, "
_MAX_HEADER_INDEX = 5
_MAX_LINE_LENGTH = 100_000
_MAX_GRADE = 1e6
_TREC_FIELD_COUNT = 4


class _Layout(NamedTuple):
    delimiter: str
    columns: list[int]
    """The indices of the query, the document and the grade."""
    field_count: int
    first_row_index: int


def _split_line(line: str, delimiter: str) -> list[str]:
    """Return the stripped fields of `line`, up to the last that is not empty."""
    if delimiter == " ":
        return line.split()
    fields = [field.strip() for field in next(csv.reader([line], delimiter=delimiter))]
    while fields and not fields[-1]:
        fields.pop()
    return fields


def _detect_delimiter(line: str) -> str:
    return next((item for item in _DELIMITERS if len(_split_line(line, item)) > 2), " ")


def _detect_layout(rows: list[NumberedLine]) -> _Layout:
    for index, (_, line) in enumerate(rows[:_MAX_HEADER_INDEX]):
        delimiter = _detect_delimiter(line)
        fields = _split_line(normalise_text(line).lower(), delimiter)
        names = [re.sub(r"[\W_]", "", field) for field in fields]
        matches = [[bool(item.fullmatch(name)) for name in names] for item in _COLUMN_PATTERNS]
        if all(map(any, matches)):
            columns = [flags.index(True) for flags in matches]
            return _Layout(delimiter, columns, len(fields), index + 1)
    _, line = rows[0]
    delimiter = _detect_delimiter(line)
    fields = _split_line(line, delimiter)
    if len(fields) == _TREC_FIELD_COUNT:
        return _Layout(delimiter, [0, 2, 3], _TREC_FIELD_COUNT, 0)
    # A header with other names, such as Chinese ones, has no number at all.
    is_header = len(fields) == len(_COLUMN_PATTERNS) and not re.search(r"\d", line)
    return _Layout(delimiter, [0, 1, 2], len(_COLUMN_PATTERNS), int(is_header))


def _parse_row(line: str, layout: _Layout) -> tuple[str, str, float]:
    """Return the query id, the document id and the grade. Raises ValueError."""
    fields = _split_line(line, layout.delimiter)
    if not max(layout.columns) < len(fields) <= layout.field_count:
        raise ValueError(line)
    query_id, document_id, grade_text = (fields[column] for column in layout.columns)
    grade = float(normalise_text(grade_text).replace(",", "."))
    if not (query_id and document_id and math.fabs(grade) <= _MAX_GRADE):
        raise ValueError(line)
    return query_id, document_id, grade


def read_judgments(path: Path) -> dict[str, dict[str, float]]:
    """Return the positive grades in `path`, by query id and then by document id.

    The columns are those that a header names. Otherwise they are the query, the document and the
    grade, with TREC's unused second column if there are four. Raises InputError if a row is
    malformed, or contradicts another.
    """
    lines = enumerate(read_small_file(path).split("\n"), 1)
    rows = [row for row in lines if row[1].strip(',;" \t') and not row[1].startswith("# ")]
    if not rows:
        raise InputError(f"{path} is empty")
    expected = "a query id, a document id and a numeric score"
    if len((longest_row := max(rows, key=lambda row: len(row[1])))[1]) > _MAX_LINE_LENGTH:
        raise make_parse_error(path, longest_row, expected)
    layout = _detect_layout(rows)
    grades_by_query: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for line_number, line in rows[layout.first_row_index :]:
        try:
            query_id, document_id, grade = _parse_row(line, layout)
        except ValueError as error:
            raise make_parse_error(path, (line_number, line), expected) from error
        if (first_grade := grades_by_query[query_id].setdefault(document_id, grade)) != grade:
            raise InputError(
                f"{path}, line {line_number}: query {query_id!r:.40} and document "
                f"{document_id!r:.40} already have the score {first_grade:g}"
            )
    return {
        query_id: positive_grades
        for query_id, grades in grades_by_query.items()
        if (positive_grades := {key: grade for key, grade in grades.items() if grade > 0})
    }
