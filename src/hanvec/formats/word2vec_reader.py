"""A reader for word2vec's text and binary formats, and the variants that other trainers write."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple, NoReturn

import numpy as np

from hanvec.core.arrays import Float32Array
from hanvec.core.errors import InputError
from hanvec.core.threads import map_threads
from hanvec.core.validation import MAX_DIM
from hanvec.formats.float_parser import ParsedRows, parse_rows
from hanvec.text.reader import InputFile

# In bytes for a binary file, and in characters for a text file, where it also limits a line.
_CHUNK_SIZE = 1 << 20
_MAX_WORD_BYTES = 1 << 12
# The dimension of a text file is inferred from this many initial lines.
_SAMPLE_LINE_COUNT = 20

_HEADER_PATTERN = re.compile(
    r"\s*(?P<row_count>\d{1,18})[ \t]+(?P<dim>\d{1,18})[ \t\r]*\n", re.ASCII
)
_NUMBER_PATTERN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|[-+]?(nan|inf)", re.IGNORECASE)
_TRAILING_SPARSE_ENTRY_PATTERN = re.compile(r"[ \t]\d+:[-+.\deE]+\s*$")
# A word may end in a number (iPhone 6), but one with 3 or more decimal places is a surplus value.
_TRAILING_FLOAT_PATTERN = re.compile(r"[ \t][-+]?\d*\.\d{3,}(e[-+]?\d+)?[ \t]*$", re.IGNORECASE)


class VectorBatch(NamedTuple):
    """Consecutive rows of a vector file."""

    words: list[str]
    """Bytes that cannot be decoded are replaced by `UNDECODABLE`."""
    vectors: Float32Array
    end_location: str
    """The last line or row that was read, such as "line 12", for error messages."""


def _decode_utf8(data: bytes) -> str:
    """Decode `data`, replacing invalid bytes by `UNDECODABLE` and removing byte order marks."""
    return data.decode(errors="hanvec").replace("\ufeff", "")


def _check_dimension(dim: int, file_name: str) -> None:
    if not 1 <= dim <= MAX_DIM:
        raise InputError(
            f"{file_name} has vectors of dimension {dim:,}, but the dimension must be from 1 to "
            f"{MAX_DIM:,}; use a file with a word followed by its values on each line"
        )


def _count_trailing_numbers(line: str) -> int:
    """Return the number of consecutive numeric fields at the end of `line`, after its first."""
    value_fields = re.split("[ \t]+", line.rstrip(" \t"))[1:]
    for number_count, field in enumerate(reversed(value_fields)):
        if not _NUMBER_PATTERN.fullmatch(field):
            return number_count
    return len(value_fields)


def _check_not_sparse(line: str, location: str) -> None:
    if _TRAILING_SPARSE_ENTRY_PATTERN.search(line[-100:]):
        raise InputError(
            f"{location}: the row is a sparse vector of index:value pairs; "
            "use a file of dense vectors"
        )


def _raise_line_error(line: str, location: str, dim: int) -> NoReturn:
    """Raise an InputError that says why `line` is not a word followed by `dim` finite numbers."""
    _check_not_sparse(line, location)
    number_count = _count_trailing_numbers(line)
    if number_count == dim:
        raise InputError(f"{location}: a value is NaN or infinite; correct or delete the row")
    raise InputError(
        f"{location}: expected a word and {dim} values, but the line that starts with "
        f"{line[:20]!r} has {number_count} values; correct the row, or obtain a complete copy"
    )


def _is_binary_format(file_prefix: bytes) -> bool:
    """Return whether `file_prefix` has a header and a first row that does not end in numbers."""
    prefix_text = file_prefix.decode("latin-1")
    header = _HEADER_PATTERN.match(prefix_text)
    if not header:
        return False
    first_row = prefix_text[header.end() :].lstrip("\r\n").partition("\n")[0]
    last_fields = first_row.encode("latin-1").split()[1:][-3:]
    # With a dimension below 3, the other fields may belong to a word that contains spaces.
    value_fields = last_fields[-min(int(header["dim"]), 3) :]
    is_printable = all(re.fullmatch(rb"[!-~]+", field) for field in value_fields)
    has_number = any(re.fullmatch(rb"(?i)[-+.,:\denaif]+", field) for field in last_fields)
    return bool(first_row) and not (is_printable and has_number)


class Word2VecReader:
    """An iterable of the `VectorBatch`es of a text or binary vector file.

    Iteration raises InputError if the file is malformed or truncated.

    Args:
        file: The open input file.
        encoding: The encoding of the words. None detects it for text, and means UTF-8 for binary.
        row_limit: The maximum number of rows to read, or infinity. Later rows are not validated.
        thread_count: The number of threads that parse a text file.
    """

    def __init__(
        self, file: InputFile, encoding: str | None, row_limit: float, thread_count: int
    ) -> None:
        self._file = file
        self._encoding = encoding
        self._row_limit = row_limit
        self._thread_count = thread_count
        self._header_row_count: int | None = None

    def __iter__(self) -> Iterator[VectorBatch]:
        is_binary = _is_binary_format(self._file.head)
        batches = self._iter_binary_batches() if is_binary else self._iter_text_batches()
        row_count = 0
        end_location = "line 1"
        for batch in batches:
            row_count += len(batch.words)
            end_location = batch.end_location
            yield batch
        self._check_row_count(row_count, end_location)

    def _check_row_count(self, row_count: int, end_location: str) -> None:
        """Raise InputError if `row_count` contradicts the header, allowing for the row limit."""
        expected_count = self._header_row_count
        if expected_count is None:
            return
        if row_count > expected_count or row_count < min(expected_count, self._row_limit):
            raise InputError(
                f"{self._file.name}, {end_location}: read {row_count:,} rows, but the header "
                f"declares {expected_count:,}; obtain a complete copy, or correct the header"
            )

    def _record_header(self, header: re.Match[str]) -> int:
        """Store the row count of `header` for `_check_row_count`, and return its dimension."""
        self._header_row_count = int(header["row_count"])
        dim = int(header["dim"])
        _check_dimension(dim, self._file.name)
        return dim

    def _iter_binary_batches(self) -> Iterator[VectorBatch]:
        stream = self._file.stream
        header = _HEADER_PATTERN.match(self._file.head.decode("latin-1"))
        assert header  # _is_binary_format matched the same bytes
        stream.read(header.end())
        dim = self._record_header(header)
        # A row is an optional newline, a word, a separator and `dim` float32 values.
        row_pattern = re.compile(
            rb"\n?([^ \t\n]{1,%d})[ \t](.{%d})" % (_MAX_WORD_BYTES, 4 * dim), re.DOTALL
        )
        max_row_bytes = _MAX_WORD_BYTES + 4 * dim + 2
        buffer = b""
        row_count = 0
        while row_count < self._row_limit and (chunk := stream.read(_CHUNK_SIZE)):
            buffer += chunk
            offset = 0
            words: list[str] = []
            encoded_vectors = []
            while row_count + len(words) < self._row_limit:
                row_match = row_pattern.match(buffer, offset)
                if not row_match:
                    break
                words.append(row_match[1].decode(self._encoding or "utf-8", "hanvec"))
                encoded_vectors.append(row_match[2])
                offset = row_match.end()
            vectors = np.frombuffer(b"".join(encoded_vectors), "<f4").reshape(-1, dim)
            non_finite_rows = np.flatnonzero(~np.isfinite(vectors).all(1))
            if len(non_finite_rows):
                raise InputError(
                    f"{self._file.name}, row {row_count + non_finite_rows[0] + 1:,}: "
                    "a value is NaN or infinite"
                )
            buffer = buffer[offset:]
            row_count += len(words)
            yield VectorBatch(words, vectors, f"row {row_count:,}")
            if len(buffer) > max_row_bytes:  # the next row is malformed, not just incomplete
                break
        if row_count < self._row_limit:
            self._file.check_not_truncated(f"row {row_count + 1:,}")
            if buffer.strip():
                raise InputError(
                    f"{self._file.name}, row {row_count + 1:,}: expected a word and {dim} "
                    "float32 values; obtain a complete copy"
                )

    def _iter_utf8_chunks(self) -> Iterator[tuple[int, bytes]]:
        """Yield chunks of newline-terminated UTF-8 lines, each with its first line number."""
        encoding = self._file.resolve_encoding(self._encoding)
        if encoding == "utf-8":
            # Latin-1 passes the bytes through unchanged, in a tenth of the time of decoding UTF-8.
            read_encoding = output_encoding = "latin-1"
        else:
            read_encoding = encoding
            output_encoding = "utf-8"
        for line_number, chunk in self._file.iter_chunks(read_encoding, _CHUNK_SIZE):
            if len(chunk) - chunk.rfind("\n") > _CHUNK_SIZE:
                raise InputError(f"{self._file.name} has a line of over {_CHUNK_SIZE:,} characters")
            if not chunk.endswith("\n"):
                chunk += "\n"
            yield line_number, chunk.encode(output_encoding, "surrogatepass")

    def _parse_first_chunk(self, chunk: str) -> tuple[int, str]:
        """Return the dimension, and `chunk` with blank lines for its header to keep line numbers.

        Without a header, the dimension is the most common value count of the initial lines.
        """
        file_name = self._file.name
        header = _HEADER_PATTERN.match(chunk)
        if header:
            chunk = "\n" * header[0].count("\n") + chunk[header.end() :]
        initial_lines = chunk.split("\n", _SAMPLE_LINE_COUNT)[:-1]
        numbered_lines = [
            (line_number, line) for line_number, line in enumerate(initial_lines, 1) if line.strip()
        ]
        if not numbered_lines:
            raise InputError(
                f"{file_name} contains no vectors" if header else f"{file_name} is empty"
            )
        first_line_number, first_line = numbered_lines[0]
        location = f"{file_name}, line {first_line_number}"
        _check_not_sparse(first_line, location)
        value_counts = Counter(_count_trailing_numbers(line) for _, line in numbered_lines)
        inferred_dim = value_counts.most_common(1)[0][0]
        if not header:
            _check_dimension(inferred_dim, file_name)
            return inferred_dim, chunk
        dim = self._record_header(header)
        # CWE's tab-separated files have a position column, which may be numeric.
        max_value_count = dim + 1 if "\t" in first_line else dim
        if inferred_dim > max_value_count:
            _raise_line_error(first_line, location, dim)
        return dim, chunk

    def _iter_text_batches(self) -> Iterator[VectorBatch]:
        chunks = self._iter_utf8_chunks()
        _, first_chunk = next(chunks, (1, b""))
        dim, first_text = self._parse_first_chunk(_decode_utf8(first_chunk))
        chunks = chain([(1, first_text.encode(errors="surrogatepass"))], chunks)

        def parse_chunk(numbered_chunk: tuple[int, bytes]) -> tuple[int, bytes, ParsedRows]:
            first_line_number, chunk = numbered_chunk
            return first_line_number, chunk, parse_rows(chunk, dim)

        remaining_count = self._row_limit
        parsed_chunks = map_threads(parse_chunk, chunks, self._thread_count)
        for first_line_number, chunk, parsed_rows in parsed_chunks:
            row_count = int(min(remaining_count, len(parsed_rows.words)))
            remaining_count -= row_count
            words = list(map(_decode_utf8, parsed_rows.words[:row_count]))
            line_indices = parsed_rows.line_indices[:row_count]

            # Every line up to the row limit must be blank, or parsed with no surplus value.
            checked_line_count = parsed_rows.line_count if remaining_count else line_indices[-1] + 1
            is_valid = np.zeros(checked_line_count, bool)
            is_valid[line_indices] = [not _TRAILING_FLOAT_PATTERN.search(word) for word in words]
            if not is_valid.all():
                lines = _decode_utf8(chunk).split("\n")
                for line_index in np.flatnonzero(~is_valid):
                    if lines[line_index].strip(" \t"):
                        location = f"{self._file.name}, line {first_line_number + line_index:,}"
                        _raise_line_error(lines[line_index], location, dim)

            # Remove CWE's position column, which follows the character after a tab.
            words = [word.partition("\t")[0].strip(" ") or word for word in words]
            last_line_number = first_line_number + parsed_rows.line_count - 1
            yield VectorBatch(words, parsed_rows.vectors[:row_count], f"line {last_line_number:,}")
            if not remaining_count:
                return
