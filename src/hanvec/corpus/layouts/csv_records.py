"""Splitting CSV and TSV into rows. CleverCSV detects the dialect."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from hanvec.corpus.layouts.fields import DEFAULT_TEXT_FIELDS, is_known_name
from hanvec.corpus.layouts.records import MAX_RECORD_CHARS, Source, iter_lines
from hanvec.corpus.layouts.tables import Row, iter_table_texts
from hanvec.text.encodings import UNDECODABLE

_DELIMITERS = "\t,;|"
_SAMPLE_LINE_COUNT = 200
# Shortening runs of ordinary characters keeps the structure, and makes detection much faster.
_LONG_RUN = re.compile(f'([^{_DELIMITERS}"\\n]{{4}})[^{_DELIMITERS}"\\n]+')
_MAX_SAMPLE_CHARS = 1 << 14
_MAX_HEADER_CHARS = 1000
# Excel reads this line as the name of the delimiter.
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?')
# In segmented text, a comma has spaces around it, unless it is inside a number.
_CELL_BOUNDARY = re.compile(r'[^\s\d][,;]\S|\d[,;][^\s\d]|^"\S.*"$|^(?=.* ).*\t')
_is_identifier = re.compile(r"[A-Za-z_][\w.:-]*( [\w.:-]+)?|", re.ASCII).fullmatch


def has_csv_header(prefix: str) -> bool:
    """Return whether `prefix`, the start of a text, has a line of column names and then rows."""
    first_line, *next_lines = prefix.split("\n", 5)[:5]
    if _SEPARATOR_LINE.fullmatch(first_line):
        return True
    for delimiter in _DELIMITERS:
        names = first_line[:_MAX_HEADER_CHARS].replace('"', "").lower().split(delimiter)
        if len(names) > 1 and any(delimiter in line for line in next_lines):
            is_short = max(map(len, names)) <= 30 and not re.search("[，。！？]", first_line)
            has_default_name = is_short and not set(names).isdisjoint(DEFAULT_TEXT_FIELDS)
            has_full_rows = all(
                line.count(delimiter) >= len(names) - 1 for line in next_lines if line
            )
            has_names = all(map(_is_identifier, names)) or (
                is_short and 2 * sum(map(is_known_name, names)) > len(names)
            )
            if has_default_name or (has_full_rows and has_names):
                return True
    return False


def has_csv_cells(prefix: str) -> bool:
    """Return whether `prefix`, the start of a segmented text, is a table and not plain lines."""
    lines = prefix.strip().split("\n", _SAMPLE_LINE_COUNT)[:_SAMPLE_LINE_COUNT]
    row_count = sum(bool(_CELL_BOUNDARY.search(line[:_MAX_HEADER_CHARS])) for line in lines)
    return has_csv_header(prefix) or is_known_name(lines[0]) or 2 * row_count > len(lines)


def _detect_dialect(lines: list[str]) -> dict[str, Any]:
    """Return the keywords for `csv.reader` that split `lines`."""
    from clevercsv import Detector
    from clevercsv.exceptions import Error

    sample = _LONG_RUN.sub(r"\1", "\n".join(lines).replace(UNDECODABLE, ""))[:_MAX_SAMPLE_CHARS]
    dialect = None
    with suppress(Error):
        dialect = Detector().detect(sample, delimiters=list(_DELIMITERS))
    delimiter = dialect.delimiter if dialect and dialect.delimiter else ","
    # Much TSV is written without quoting, and its text may begin with a quotation mark.
    if delimiter == "\t" and dialect and dialect.quotechar != '"' and '"' in sample:
        return {"delimiter": delimiter, "quoting": csv.QUOTE_NONE}
    has_escapes = dialect and dialect.escapechar == "\\" and '\\"' in sample
    return {
        "delimiter": delimiter,
        "escapechar": "\\" if has_escapes else None,
        "skipinitialspace": True,
        "strict": True,
    }


def _iter_rows(lines: Iterator[str], dialect: dict[str, Any], source: Source) -> Iterator[Row]:
    """Yield the rows of `lines`. After invalid quoting, resume at the row's second line."""
    pending_lines: deque[str] = deque()
    row_lines: list[str] = []

    def get_next_line() -> str | None:
        # An earlier row was inside quotes at this line too and failed, so this row would fail.
        if row_lines and pending_lines:
            return None
        line = pending_lines.popleft() if pending_lines else next(lines, None)
        if line is None:
            return None
        row_lines.append(line)
        return line + "\n"

    line_number = 1
    reader = csv.reader(iter(get_next_line, None), **dialect)
    while True:
        row_lines.clear()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            pending_lines.extendleft(reversed(row_lines[1:]))
            del row_lines[1:]
            reader = csv.reader(iter(get_next_line, None), **dialect)
            if dialect["delimiter"] != "\t":
                source.reject(
                    "lines of invalid CSV",
                    line_number,
                    f"invalid CSV ({error})",
                    "correct its quoting",
                )
                line_number += 1
                continue
            cells = row_lines[0].split("\t")
        if any(UNDECODABLE in line for line in row_lines):
            source.reject_undecodable(line_number)
        elif any(cells):
            yield Row(line_number, cells, len(row_lines))
        line_number += len(row_lines)


def iter_csv_texts(fragments: Iterable[str], source: Source) -> Iterator[str]:
    """Yield the values of the text columns in `fragments`, and report invalid rows."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARS))
    lines = iter_lines(fragments, source)
    sample_lines = list(islice(lines, _SAMPLE_LINE_COUNT))
    if sample_lines and _SEPARATOR_LINE.fullmatch(sample_lines[0]):
        sample_lines[0] = ""
    dialect = _detect_dialect(sample_lines)
    rows = _iter_rows(chain(sample_lines, lines), dialect, source)
    return iter_table_texts(rows, source, dialect["delimiter"])
