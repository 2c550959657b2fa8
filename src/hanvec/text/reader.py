"""Decompressing and decoding input files. Every user-supplied file is read through this module."""

import codecs
import io
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import IO, cast

from xopen import xopen

from hanvec.core.errors import InputError, SettingError, describe_error
from hanvec.core.paths import STANDARD_INPUT, PathLike, open_binary
from hanvec.text.encodings import UNDECODABLE, ContentType, detect_content_type, diagnose_encoding
from hanvec.text.skip_report import SkipReport
from hanvec.text.streams import HEAD_BYTES, PeekableStream, SourceStream
from hanvec.text.workbooks import convert_first_sheet

_MAX_TABLE_CHARS = 1 << 28
# With more invalid sequences per character than this, a single line has the wrong encoding.
_MAX_STRAY_BYTE_FRACTION = 0.05
_CONVERT_REMEDY = "convert it to plain text"
_EXTRACT_REMEDY = "extract it, and pass the extracted files"
# The binary formats that contain text: their name in messages, and the remedy.
_DOCUMENT_TYPE_BY_MIME_SUBSTRING = {
    "pdf": ("a PDF", _CONVERT_REMEDY),
    "wordprocessing": ("a .docx", _CONVERT_REMEDY),
    "presentation": ("a presentation", _CONVERT_REMEDY),
    "opendocument": ("an OpenDocument file", _CONVERT_REMEDY),
    "ole-storage": ("a .doc or another Office file", _CONVERT_REMEDY),
    "epub": ("an EPUB", _CONVERT_REMEDY),
    "parquet": ("a Parquet file", "convert it to JSON Lines"),
    "application/zip": ("a .zip", _EXTRACT_REMEDY),
    "x-tar": ("a .tar", _EXTRACT_REMEDY),
    "vnd.rar": ("a .rar", _EXTRACT_REMEDY),
    "x-7z": ("a .7z", _EXTRACT_REMEDY),
}


class UnsupportedFileError(InputError):
    """A file's format cannot be read. `is_document` is true if the format contains text."""

    def __init__(self, message: str, is_document: bool = False) -> None:
        super().__init__(message)
        self.is_document = is_document


def check_encoding(encoding: str | None) -> None:
    """Raise SettingError unless `encoding` is None or the name of a text encoding."""
    try:
        "".encode(encoding or "utf-8")
    except LookupError as error:
        raise SettingError(f"encoding {encoding!r} is not a known text encoding") from error


def get_display_name(path: PathLike) -> str:
    """Return the name by which error messages refer to `path`."""
    return "standard input" if path == STANDARD_INPUT else os.fspath(path)


class InputFile:
    """An open, decompressed input file, as `open_input_file` yields it.

    Attributes:
        name: The file's name in error messages.
        head: The first 64 KB of the content, for format detection.
        stream: The whole content, including `head`.
        encoding: The encoding in use. It is set when `iter_chunks` starts.
    """

    def __init__(self, source: IO[bytes], name: str) -> None:
        self._raw_stream = PeekableStream(source)
        self.name = name
        self.head = self._raw_stream.head
        self.stream = io.BufferedReader(self._raw_stream, HEAD_BYTES)

    @cached_property
    def content_type(self) -> ContentType:
        """The encoding and MIME type of `head`."""
        return detect_content_type(self.head)

    @property
    def is_workbook(self) -> bool:
        """Whether the file is an Excel or OpenDocument workbook."""
        encoding, mime_type = self.content_type
        # The generic containers, zip and OLE, do not always show their content in `head`.
        has_extension = self.name.lower().endswith((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"))
        return encoding is None and ("spreadsheet" in mime_type or has_extension)

    def detect_encoding(self) -> str:
        """Return the encoding of `head`; raise UnsupportedFileError if the content is binary."""
        encoding, mime_type = self.content_type
        if encoding:
            return encoding
        for substring, (file_type, remedy) in _DOCUMENT_TYPE_BY_MIME_SUBSTRING.items():
            if substring in mime_type:
                raise UnsupportedFileError(
                    f"{self.name} is not text but {file_type}; {remedy}", is_document=True
                )
        raise UnsupportedFileError(
            f"{self.name} is not text but binary ({mime_type}); {_CONVERT_REMEDY}"
        )

    def resolve_encoding(self, encoding: str | None) -> str:
        """Return `encoding`, or the detected one for None; raise UnsupportedFileError if binary."""
        # Control characters alone do not overrule the user, but NUL occurs only in wide encodings.
        if encoding and self.content_type.mime_type == "application/octet-stream":
            is_wide = codecs.lookup(encoding).name.startswith(("utf-16", "utf-32"))
            if is_wide or b"\0" not in self.head:
                return encoding
        detected_encoding = self.detect_encoding()
        return encoding or detected_encoding

    def check_not_truncated(self, location: str, report: SkipReport | None = None) -> None:
        """Raise InputError if a decompression error ended `stream` at `location` ("line 12").

        If `report` skips bad lines, the error is recorded there instead.
        """
        if not self._raw_stream.read_error:
            return
        defect = f"{self.name}, {location}: corrupt or truncated archive"
        remedy = "replace it with an intact copy"
        if not (report and report.skips_bad_lines):
            raise InputError(f"{defect} ({self._raw_stream.read_error}); {remedy}")
        report.record("file remainders of unknown length", defect, "warning", remedy)

    def iter_chunks(
        self, encoding: str | None, chunk_chars: int, report: SkipReport | None = None
    ) -> Iterator[tuple[int, str]]:
        """Yield the number of the first line and the text of each chunk of the file.

        A chunk has `chunk_chars` characters, and then extends to the next newline by at most as
        many again. Invalid bytes become UNDECODABLE, and byte order marks are removed. `encoding`
        is detected if it is None. Raises InputError if the file cannot be decoded at all, or as
        `check_not_truncated` does.
        """
        text_stream = io.TextIOWrapper(self.stream, encoding or self.detect_encoding(), "hanvec")
        self.encoding = text_stream.encoding
        line_number = 1
        try:
            while chunk := text_stream.read(chunk_chars):
                chunk += text_stream.readline(chunk_chars)
                if self._raw_stream.read_error:  # Drop the incomplete last line.
                    chunk = chunk[: chunk.rfind("\n") + 1]
                yield line_number, chunk.replace("\ufeff", "")
                line_number += chunk.count("\n")
        except UnicodeError as error:  # The utf-16 codec requires a byte order mark.
            raise InputError(
                f"cannot decode {self.name} with encoding {self.encoding}: {error}"
            ) from error
        self.check_not_truncated(f"line {line_number:,}", report)

    def _make_decoding_error(self, line_number: int) -> InputError:
        """Return the error for bytes at `line_number` that are invalid in `self.encoding`."""
        encoding, invalid_line_number = diagnose_encoding(self.head) or (self.encoding, None)
        if codecs.lookup(encoding) == codecs.lookup(self.encoding):
            remedy = "correct them, specify the file's encoding, or set skip_bad_lines for a corpus"
        elif invalid_line_number:
            line_number = invalid_line_number
            remedy = f"correct them, or set encoding to {encoding} and skip_bad_lines for a corpus"
        else:
            remedy = f"set encoding to {encoding}"
            encoding = self.encoding
        return InputError(
            f"{self.name}, line {line_number:,}: bytes that are not valid {encoding}; {remedy}"
        )

    def iter_text(
        self, encoding: str | None, chunk_chars: int, report: SkipReport | None = None
    ) -> Iterator[str]:
        """Yield the text in the chunks of `iter_chunks`. `encoding` is detected if it is None.

        Invalid bytes raise InputError. If `report` skips bad lines, and the bytes are too few to
        indicate a wrong encoding, they are yielded as UNDECODABLE for the caller to record.
        """
        has_seen_non_ascii = False
        chunks = self.iter_chunks(self.resolve_encoding(encoding), chunk_chars, report)
        for first_line_number, chunk in chunks:
            error_offset = chunk.find(UNDECODABLE)
            if error_offset >= 0 and (
                not (report and report.skips_bad_lines)
                or (not has_seen_non_ascii and _has_wrong_encoding(chunk))
            ):
                line_number = first_line_number + chunk.count("\n", 0, error_offset)
                raise self._make_decoding_error(line_number)
            has_seen_non_ascii |= not chunk.isascii()
            yield chunk


def _has_wrong_encoding(chunk: str) -> bool:
    """Return whether `chunk` has so many invalid bytes that skipping them would hide the cause."""
    lines = [line for line in chunk.split("\n") if not line.isascii()]
    if len(lines) == 1:
        return chunk.count(UNDECODABLE) > _MAX_STRAY_BYTE_FRACTION * len(lines[0])
    return 2 * sum(UNDECODABLE in line for line in lines) > len(lines)


@contextmanager
def open_input_stream(source: IO[bytes], name: str) -> Iterator[InputFile]:
    """Yield the content of `source`, decompressed if its first bytes identify a compression."""
    buffered_source = io.BufferedReader(SourceStream(source, name), HEAD_BYTES)
    with xopen(buffered_source, "rb", threads=0) as decompressed:
        yield InputFile(cast(IO[bytes], decompressed), name)


@contextmanager
def open_input_file(path: PathLike) -> Iterator[InputFile]:
    """Open `path`, which may be compressed: a local file, a URL, or "-" for standard input.

    Raises InputError if it cannot be opened.
    """
    name = get_display_name(path)
    with ExitStack() as stack:
        try:
            if path == STANDARD_INPUT:
                source = sys.stdin.buffer
            else:
                source = stack.enter_context(open_binary(path))
        except OSError as error:
            raise InputError(f"cannot read {name}: {describe_error(error)}") from error
        yield stack.enter_context(open_input_stream(source, name))


def read_text(
    path: PathLike, encoding: str | None = None, chunk_chars: int = 1 << 18
) -> Iterator[str]:
    """Yield the text of `path` in chunks of about `chunk_chars` characters.

    Line endings become "\\n", and byte order marks are removed. `encoding` is detected if it is
    None. A workbook yields its first sheet as tab-separated text. Raises InputError if the file is
    unreadable or has invalid bytes.
    """
    with open_input_file(path) as file:
        if file.is_workbook:
            yield convert_first_sheet(file.stream, file.name)
        else:
            yield from file.iter_text(encoding, chunk_chars)


def read_small_file(path: PathLike) -> str:
    """Return all the text of the word list or table at `path`; raise InputError if too large."""
    buffer = io.StringIO()
    for chunk in read_text(path):
        buffer.write(chunk)
        if buffer.tell() > _MAX_TABLE_CHARS:
            raise InputError(
                f"{path} has over {_MAX_TABLE_CHARS:,} characters, the limit for a word list "
                "or table"
            )
    return buffer.getvalue()


def read_lines(path: PathLike) -> Iterator[tuple[int, str]]:
    """Yield the number and stripped text of each line of `path`, except blanks and # comments.

    The file is read into memory. Raises InputError if it is too large or cannot be decoded.
    """
    for line_number, line in enumerate(read_small_file(path).split("\n"), 1):
        line = line.strip()
        if line and not line.startswith("#"):
            yield line_number, line
