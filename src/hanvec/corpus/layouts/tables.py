"""Finding the header and the text columns in the rows of a CSV file or a worksheet."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from statistics import fmean
from typing import IO, NamedTuple

from hanvec.core.errors import InputError
from hanvec.corpus.layouts.fields import (
    SAMPLE_RECORD_COUNT,
    UnreadFields,
    find_default_field,
    find_label_fields,
    has_sentence_punctuation,
    is_known_name,
    is_metadata_name,
)
from hanvec.corpus.layouts.records import Source
from hanvec.text.normalisation import has_han, has_letter
from hanvec.text.workbooks import iter_sheets

_MAX_TITLE_ROW_COUNT = 10
_MAX_CHINESE_NAME_CHARS = 16
_MIN_PHRASE_CHARS = 6
_is_numeric = re.compile(r"[-+]?\d[\d.,:/ %-]*").fullmatch


class Row(NamedTuple):
    """A non-empty row."""

    line_number: int
    cells: list[str]
    line_count: int = 1


class MissingColumnError(InputError):
    """The option `field` names no column of a table."""


def _get_width(cells: Sequence[str]) -> int:
    """Return the number of `cells` up to the last non-empty one."""
    return max((index + 1 for index, cell in enumerate(cells) if cell), default=0)


def _normalise_name(cell: str) -> str:
    return cell.strip().lower()


def _list_values(rows: Sequence[Row], column: int) -> list[str]:
    cells = (row.cells[column].strip() for row in rows if column < len(row.cells))
    return [cell for cell in cells if cell]


def _is_known_name(name: str, fields: Sequence[str]) -> bool:
    is_requested = name in fields and not name.isdecimal()
    return is_requested or is_known_name(name)


def _count_title_rows(rows: Sequence[Row], fields: Sequence[str]) -> int:
    """Return the number of initial `rows`, such as titles and notes, that precede a header."""
    filled_counts = [sum(map(bool, row.cells)) for row in rows]
    usual_count = Counter(reversed(filled_counts)).most_common(1)[0][0]
    for index, row in enumerate(rows[:_MAX_TITLE_ROW_COUNT]):
        names = list(map(_normalise_name, row.cells))
        has_known_name = any(_is_known_name(name, fields) for name in names)
        is_table_row = filled_counts[index] >= usual_count or (
            filled_counts[index] > 1 and has_known_name
        )
        if is_table_row and not names[0].startswith("# "):
            return index if _is_header(rows[index:], fields) else 0
    return 0


def _is_header(rows: Sequence[Row], fields: Sequence[str]) -> bool:
    """Return whether the first of `rows` names the columns, by comparing it with the others."""
    names = list(map(_normalise_name, rows[0].cells))
    if any(
        has_han(name)
        and name not in fields
        and (len(name) > _MAX_CHINESE_NAME_CHARS or re.search("[，。！]", name))
        for name in names
    ):
        return False
    if names in (
        [str(index) for index in range(len(names))],
        ["", *map(str, range(len(names) - 1))],
    ):
        return True  # the default column names of pandas
    body = [row for row in rows[1:] if row.cells != rows[0].cells]
    score = 0.0
    for column, name in enumerate(names):
        values = _list_values(body, column)
        if not name:
            continue
        if name in map(str.lower, values):
            score -= 2  # A category recurs in its column.
        elif _is_numeric(name):
            score -= 2
        elif _is_known_name(name, fields):
            score += 3 if name in fields else 1.5
        elif values and all(map(_is_numeric, values)):
            score += 2
        elif any(map(has_han, values)):
            is_short = len(name) <= 4 and 2 * len(name) < fmean(map(len, values))
            is_name = not has_han(name) or (is_short and not has_sentence_punctuation(name))
            score += 1 if is_name else -0.25
    return score > 0


def _resolve_fields(names: Sequence[str], rows: Sequence[Row], source: Source) -> set[int]:
    """Return the indices of the columns in `source.fields`, given the column `names`."""
    columns = set()
    for field in source.fields:
        named_columns = {index for index, name in enumerate(names) if name == field.lower()}
        is_index = field.isdecimal() and 1 <= int(field) <= len(names)
        # A number is a column's name only if that column has text, as under pandas's header 0,1.
        has_text = any(any(map(has_han, _list_values(rows, index))) for index in named_columns)
        if is_index and not has_text:
            named_columns = {int(field) - 1}
        if not named_columns:
            raise MissingColumnError(
                f"{source.name} has no column {field!r}; set field to the name or number of the "
                f"column with the text (the columns: {', '.join(names):.200})"
            )
        columns |= named_columns
    return columns


def _select_columns(
    names: Sequence[str], rows: Sequence[Row], source: Source
) -> tuple[set[int], set[int]]:
    """Return the columns that are read, and those of which only Chinese values are read."""
    if source.fields:
        return _resolve_fields(names, rows, source), set()
    values_by_name: dict[str, list[str]] = defaultdict(list)
    for column, name in enumerate(names):
        values_by_name[name] += _list_values(rows, column)
    if default_name := find_default_field(values_by_name):
        return {index for index, name in enumerate(names) if name == default_name}, set()
    label_names = find_label_fields(values_by_name)
    columns = {index for index, name in enumerate(names) if name not in label_names}
    text_columns = {index for index in columns if any(map(has_han, values_by_name[names[index]]))}
    return text_columns, columns - text_columns


def _find_row_defect(cells: Sequence[str], column_count: int, text_columns: set[int]) -> str | None:
    """Return the remedy for a row without `column_count` cells, or None if it is readable."""
    if len(cells) >= column_count:
        return "enclose the text in quotes" if any(cells[column_count:]) else None
    # Some programs omit empty cells at the end of a row. If other cells are missing, the text has
    # moved out of its column.
    texts = [cells[column] for column in text_columns if column < len(cells)]
    is_shifted = any(map(has_han, cells)) and not any(map(has_han, texts))
    if is_shifted or (not texts and any(map(has_letter, cells))):
        return "add the missing cells"
    return None


def _lacks_index_name(header: Sequence[str], rows: Sequence[Row]) -> bool:
    """Return whether `rows` start with a row number that `header` does not name, as R writes."""
    return (
        len(header) > 1
        and {len(row.cells) for row in rows} == {len(header) + 1}
        and any(row.cells[-1] for row in rows)
        and _list_values(rows, 0) == [str(number) for number in range(1, len(rows) + 1)]
        and not is_metadata_name(header[0])
    )


def _split_header(sample: list[Row], source: Source) -> tuple[list[str], list[Row]]:
    """Return the header of `sample`, which is empty if there is none, and the rows after it."""
    fields = [field.lower() for field in source.fields]
    first_cells = sample[0].cells
    # Unquoted commas in a table of one column make its header resemble a title.
    if (
        len(first_cells) == 1
        and _is_known_name(_normalise_name(first_cells[0]), fields)
        and not (len(sample) > 1 and len(sample[1].cells) > 1 and _is_header(sample[1:], fields))
    ):
        return first_cells, sample[1:]
    if title_count := _count_title_rows(sample, fields):
        source.report.record("rows above a table's header", source.name, "info", count=title_count)
    elif not _is_header(sample, fields):
        return [], sample
    header = sample[title_count].cells
    rows = sample[title_count + 1 :]
    unknown_names = [name for name in header if not _is_known_name(_normalise_name(name), fields)]
    has_phrase = any(has_han(name) and len(name) >= _MIN_PHRASE_CHARS for name in unknown_names)
    if has_phrase or len(unknown_names) == len(header):
        location = f"{source.name}: {', '.join(header)!r:.60}"
        source.report.record("rows taken for a header", location, "info")
    return ["", *header] if _lacks_index_name(header, rows) else header, rows


def iter_table_texts(rows: Iterator[Row], source: Source, delimiter: str = " ") -> Iterator[str]:
    """Yield the values of the text columns of `rows`, and report all other Chinese text.

    In a table of one column, `delimiter` is part of the text. Raises MissingColumnError.
    """
    sample = list(islice(rows, SAMPLE_RECORD_COUNT))
    if not sample:
        return
    header, sample = _split_header(sample, source)
    column_count = len(header) or Counter(len(row.cells) for row in sample).most_common(1)[0][0]
    names = [
        _normalise_name(name) or f"column {number}"
        for number, name in enumerate(header or [""] * column_count, 1)
    ]
    text_columns, optional_columns = _select_columns(names, sample, source)

    unread_fields = UnreadFields(source)
    for line_number, cells, line_count in chain(sample, rows):
        if cells == header:  # Concatenated files repeat it.
            continue
        if column_count == 1:
            cells = [delimiter.join(cells[: _get_width(cells)])]
        elif remedy := _find_row_defect(cells, column_count, text_columns):
            noun = "cell" if len(cells) == 1 else "cells"
            defect = f"{len(cells)} {noun} where {column_count} were expected"
            source.reject("lines with a wrong cell count", line_number, defect, remedy, line_count)
            continue
        for column, cell in enumerate(cells):
            if column in text_columns:
                yield cell
            elif not cell.isascii():
                if column in optional_columns and has_han(cell):
                    yield cell
                else:
                    unread_fields.add_value(names[column], cell)
    unread_fields.record_counts()


def iter_workbook_texts(stream: IO[bytes], source: Source) -> Iterator[str]:
    """Yield the values of the text columns of each visible sheet of the workbook in `stream`.

    A sheet that lacks `source.fields` is reported. Raises InputError if all of them do.
    """
    errors = []
    visible_count = 0
    for sheet in iter_sheets(stream, source.name):
        sheet_source = replace(source, name=f"{source.name}, sheet {sheet.name}")
        if not sheet.is_visible:
            source.report.record("hidden sheets", sheet_source.name, "warning", "unhide them")
            continue
        visible_count += 1
        rows = (Row(number, cells) for number, cells in enumerate(sheet.rows, 1) if any(cells))
        try:
            yield from iter_table_texts(rows, sheet_source)
        except MissingColumnError as error:
            errors.append(error)
            source.report.record("sheets without the field", sheet_source.name, "warning")
    if errors and len(errors) == visible_count:
        raise errors[0]
