"""Reading the cells of Excel and OpenDocument workbooks, with calamine."""

import csv
import io
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

from hanvec.core.errors import InputError, describe_error
from hanvec.core.warnings import warn_caller

_MAX_WORKBOOK_BYTES = 1 << 29


class Sheet(NamedTuple):
    """A non-empty worksheet."""

    name: str
    is_visible: bool
    rows: Iterable[list[str]]
    """The cells as strings, from row 1 and from the first non-empty column."""


def _format_cell(value: object) -> str:
    """Return `value` as a spreadsheet displays it. Workbooks store integers as floats."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def iter_sheets(stream: IO[bytes], name: str) -> Iterator[Sheet]:
    """Yield the sheets of the workbook in `stream`. Raises InputError, with `name`, if invalid."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    content = stream.read(_MAX_WORKBOOK_BYTES + 1)
    if len(content) > _MAX_WORKBOOK_BYTES:
        raise InputError(
            f"{name} exceeds the limit of {_MAX_WORKBOOK_BYTES:,} bytes for a workbook; "
            "save it as CSV"
        )
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for metadata in workbook.sheets_metadata:
            if metadata.typ != SheetTypeEnum.WorkSheet:
                continue
            sheet = workbook.get_sheet_by_name(metadata.name, load_merged_cells=False)
            if sheet.start:
                rows = (list(map(_format_cell, row)) for row in sheet.iter_rows())
                yield Sheet(metadata.name, metadata.visible == SheetVisibleEnum.Visible, rows)
    except CalamineError as error:
        raise InputError(
            f"cannot read the workbook {name} ({describe_error(error)}); "
            "save it again as .xlsx without a password, or as CSV"
        ) from error


def convert_first_sheet(stream: IO[bytes], name: str) -> str:
    """Return the first visible sheet as tab-separated text, with one line for each row.

    Warns if the workbook has other visible sheets.
    """
    sheets = [sheet for sheet in iter_sheets(stream, name) if sheet.is_visible]
    if len(sheets) > 1:
        warn_caller(
            f"{name} has {len(sheets)} sheets, and only {sheets[0].name!r} is read; "
            "move all the rows to that sheet"
        )
    buffer = io.StringIO()
    writer = csv.writer(buffer, delimiter="\t", lineterminator="\n")
    for row in sheets[0].rows if sheets else []:
        writer.writerow([" ".join(cell.splitlines()) for cell in row] if any(row) else [])
    return buffer.getvalue()
