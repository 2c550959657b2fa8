"""A compiled parser for lines of text that consist of a word followed by decimal numbers.

Lines are parsed from right to left, so a word may contain spaces.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hanvec.core.arrays import Float32Array, IndexArray
from hanvec.numeric.jit import inlined, kernel

_POWERS_OF_TEN = 10.0 ** np.arange(309)
# These two limits prevent int64 overflow. Digits beyond the mantissa limit are ignored.
_MANTISSA_LIMIT = 10**17
_MAX_WRITTEN_EXPONENT = 10**6

_SPACE = ord(" ")
_TAB = ord("\t")
_NEWLINE = ord("\n")
_PLUS = ord("+")
_MINUS = ord("-")
_DECIMAL_POINT = ord(".")
_DIGIT_ZERO = ord("0")
_LOWER_CASE_E = ord("e")
_LOWER_CASE_BIT = 0x20


@inlined
def _is_separator(byte: Any) -> Any:
    return (byte == _SPACE) | (byte == _TAB)


@inlined
def _is_sign(byte: Any) -> Any:
    return (byte == _MINUS) | (byte == _PLUS)


@inlined
def _read_digit(text: NDArray[np.uint8], index: Any) -> Any:
    """Return the value of the digit `text[index]`, or a value above 9 if it is not a digit."""
    return np.uint8(text[np.uint64(index)] - _DIGIT_ZERO)


@inlined
def _parse_float(text: NDArray[np.uint8], start: Any, stop: Any) -> Any:
    """Return `text[start:stop]` as a float64, or NaN if it is not a decimal number.

    `text[stop]` must be a separator or a newline, since the loops do not check bounds.
    """
    digits_start = start + _is_sign(text[start])
    index = digits_start
    mantissa = 0
    exponent = 0
    point_count = 0  # 0 in the integer part, 1 in the fractional part
    while True:
        if _read_digit(text, index) <= 9:
            if mantissa < _MANTISSA_LIMIT:
                mantissa = 10 * mantissa + _read_digit(text, index)
                exponent -= point_count
            else:
                exponent += 1 - point_count
        elif text[np.uint64(index)] == _DECIMAL_POINT and not point_count:
            point_count = 1
        else:
            break
        index += 1
    if index == digits_start + point_count:  # the mantissa has no digits
        return np.nan
    if text[index] | _LOWER_CASE_BIT == _LOWER_CASE_E:
        exponent_sign = -1 if text[index + 1] == _MINUS else 1
        digits_start = index + 1 + _is_sign(text[index + 1])
        index = digits_start
        written_exponent = 0
        while _read_digit(text, index) <= 9:
            written_exponent = min(
                10 * written_exponent + _read_digit(text, index), _MAX_WRITTEN_EXPONENT
            )
            index += 1
        exponent += exponent_sign * written_exponent
    if index != stop or index == digits_start:  # trailing bytes, or an exponent with no digits
        return np.nan
    scale = _POWERS_OF_TEN[min(abs(exponent), len(_POWERS_OF_TEN) - 1)]
    magnitude = mantissa / scale if exponent < 0 else mantissa * scale
    return magnitude * (1 - 2 * (text[start] == _MINUS))


@kernel
def _parse_lines(text: NDArray[np.uint8], spans: IndexArray, vectors: Float32Array) -> None:
    """Parse the last `dim` fields of each line.

    Args:
        text: uint8, shape (byte_count,). Each line ends in a newline.
        spans: intp, shape (line_count, 2). The start and stop offsets of each line in `text`. On
            return, each stop offset is the end of the line's word.
        vectors: float32, shape (line_count, dim). Receives the values, with NaN for a field that is
            missing or invalid.
    """
    for row in range(len(spans)):
        line_start = spans[row, 0]
        index = spans[row, 1]
        for column in range(vectors.shape[1] - 1, -1, -1):
            while index > line_start and _is_separator(text[np.uint64(index - 1)]):
                index -= 1
            field_stop = index
            while index > line_start and not _is_separator(text[np.uint64(index - 1)]):
                index -= 1
            vectors[row, column] = (
                _parse_float(text, index, field_stop) if index > line_start else np.nan
            )
        spans[row, 1] = max(index - 1, line_start)


class ParsedRows(NamedTuple):
    """The valid lines of a text: those with a non-empty word followed by `dim` finite numbers."""

    line_count: int
    """The number of lines, including invalid ones."""
    line_indices: IndexArray
    """The zero-based index of each valid line."""
    words: list[bytes]
    vectors: Float32Array


def parse_rows(text: bytes, dim: int) -> ParsedRows:
    """Parse each newline-terminated line of `text` as a word and `dim` numbers, if it is valid."""
    text_array = np.frombuffer(text, np.uint8)
    line_ends = np.flatnonzero(text_array == _NEWLINE)
    line_starts = np.append(0, line_ends + 1)[:-1]
    # Each number needs a separator and a digit, so a shorter line cannot be valid.
    line_indices = np.flatnonzero(line_ends - line_starts > 2 * dim)
    spans = np.column_stack([line_starts, line_ends])[line_indices]
    vectors = np.empty((len(spans), dim), np.float32)
    _parse_lines(text_array, spans, vectors)
    is_valid = np.isfinite(vectors).all(1) & (spans[:, 0] < spans[:, 1])
    words = [text[start:stop] for start, stop in spans[is_valid].tolist()]
    return ParsedRows(len(line_ends), line_indices[is_valid], words, vectors[is_valid])
