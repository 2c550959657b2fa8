"""Reading the files that contain verdicts, or from which verdicts are imported."""

import io
import os
import re
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from hanvec.core.errors import HanvecError, InputError
from hanvec.core.paths import PathLike
from hanvec.core.warnings import warn_caller
from hanvec.synonyms.review.lists import ListVerdict, parse_list_verdicts
from hanvec.synonyms.review.records import (
    COLUMN_NAMES,
    VerdictRecord,
    format_time,
    get_current_time,
)
from hanvec.synonyms.review.tables import VerdictTable
from hanvec.text.reader import InputFile, open_input_file
from hanvec.text.workbooks import convert_first_sheet

REVIEW_FILENAME = "review.tsv"
"""A file of this name in a thesaurus's directory is applied whenever the thesaurus is loaded."""
HEADER_LINE = "\t".join(COLUMN_NAMES) + "\n"

_MAX_FILE_BYTES = 1 << 28
# A line that hanvec wrote: the header, or a verdict with its time.
_WRITTEN_LINE_PATTERN = re.compile(rb"\tverdict\ttime\t|\t\d{4}-\d\d-\d\dT[\d:.]{12}Z\t")
_INCOMPLETE_VERDICTS = {
    verdict[:length]
    for verdict in (b"accept", b"reject", b"one-way", b"undecided")
    for length in range(len(verdict))
}


def find_incomplete_line(content: bytes) -> int | None:
    """Return the offset of a last line that an interrupted append left in `content`, if any."""
    start = content.rfind(b"\n") + 1
    previous_line = content[content.rfind(b"\n", 0, max(start - 1, 0)) + 1 : start]
    if start == len(content) or not _WRITTEN_LINE_PATTERN.search(previous_line):
        return None
    fields = content[start:].rstrip(b"\0").split(b"\t")
    try:
        content[start:].decode()
    except UnicodeDecodeError as error:
        return start if error.end == len(content) - start else None
    if re.search(rb"[ ,;#]|\xef\xbc\x8c|\xe3\x80\x80", b"".join(fields)):
        return None  # typed by hand, with another delimiter
    is_incomplete = len(fields) < 3 or (len(fields) == 3 and fields[2] in _INCOMPLETE_VERDICTS)
    return start if is_incomplete else None


def detect_encoding(content: bytes, path: PathLike) -> str:
    """Return the encoding of `content`, which was read from `path`."""
    # A few rows are too little evidence for statistical detection. Strict decoding is decisive.
    for strict_encoding, encoding in [("utf-8", "utf-8"), ("gb2312", "gb18030")]:
        with suppress(UnicodeDecodeError):
            if "\0" not in content.decode(strict_encoding):
                return encoding
    return InputFile(io.BytesIO(content), os.fspath(path)).detect_encoding()


def decode_review(content: bytes, path: PathLike) -> str:
    """Return the text of `content`, with a warning instead of an incomplete last line.

    Raises InputError, which names `path`, if `content` is not text.
    """
    if (offset := find_incomplete_line(content)) is not None:
        fragment = content[offset:].decode(errors="replace")
        warn_caller(f"{path} ends with the incomplete line {fragment!r:.40}, which is ignored")
        content = content[:offset]
    encoding = detect_encoding(content, path)
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line_number = content.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}, line {line_number}: bytes that are not valid {encoding}; save it as UTF-8"
        ) from error
    return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")


def format_modification_time(status: os.stat_result) -> str:
    """Return `format_time` of the modification time in `status`."""
    return format_time(datetime.fromtimestamp(status.st_mtime, UTC))


def read_review_text(path: PathLike) -> str:
    """Return the decoded text of `path`. Raises InputError if it is unreadable or too large."""
    with open_input_file(path) as file:
        if file.is_workbook:
            return convert_first_sheet(file.stream, file.name)
        content = file.stream.read(_MAX_FILE_BYTES + 1)
        file.check_not_truncated("the end")
    if len(content) > _MAX_FILE_BYTES:
        raise InputError(f"{path} has over {_MAX_FILE_BYTES:,} bytes, the limit for a review file")
    return decode_review(content, path)


def read_review(path: PathLike, list_verdict: ListVerdict | None = None) -> list[VerdictRecord]:
    """Return the verdicts of a review file, a spreadsheet or a list, in the order they apply.

    Args:
        path: A local file, a URL, or "-" for standard input.
        list_verdict: The verdict on everything in a list; see `parse_list_verdicts`.

    Raises:
        InputError: If the file cannot be read, or is malformed or ambiguous.
    """
    text = read_review_text(path)
    is_local = os.path.isfile(path)
    file_time = format_modification_time(os.stat(path)) if is_local else get_current_time()
    table = VerdictTable(text, path)
    if list_verdict and table.has_explicit_verdicts():
        raise InputError(f"{path} has its own verdicts, so it cannot be read as {list_verdict}")
    if list_verdict or table.is_word_list():
        return parse_list_verdicts(text, path, file_time, list_verdict)
    return table.parse_records(file_time)


def _is_verdict_table(path: Path) -> bool:
    """Return whether the start of `path` is a table of verdicts, and not a list or other data."""
    try:
        with open_input_file(path) as file:
            if file.is_workbook:
                text = convert_first_sheet(file.stream, file.name)
            else:
                _, text = next(file.iter_chunks(None, len(file.head) + 1), (1, ""))
        return not VerdictTable(text, path).is_word_list()
    except HanvecError:
        return False


def holds_verdicts(path: Path) -> bool:
    """Return whether `path` is a review file or a spreadsheet with a verdict, even a malformed one.

    A list of synonyms is not, since an export is such a list.
    """
    if not (path.is_file() and _is_verdict_table(path)):
        return False
    try:
        return bool(read_review(path))
    except InputError:
        return True


def is_appendable(path: Path) -> bool:
    """Return whether `path` is missing, or is a table of verdicts in uncompressed text."""
    if not path.exists():
        return True
    with open_input_file(path) as file, path.open("rb") as raw_file:
        is_plain_text = not file.is_workbook and raw_file.read(len(file.head)) == file.head
    return is_plain_text and _is_verdict_table(path)
