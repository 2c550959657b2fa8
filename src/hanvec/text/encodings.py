"""Identifying the character encoding or the binary format of a file, with chardet."""

import codecs
from typing import Any, NamedTuple, cast

import chardet

UNDECODABLE = "\udfff"
"""The placeholder for invalid bytes: a lone surrogate, which no valid input decodes to."""

_DETECTABLE_ENCODINGS = [
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "gb18030",
    "big5",
]

# Decoding with errors="hanvec" replaces each invalid byte sequence with UNDECODABLE.
codecs.register_error("hanvec", lambda error: (UNDECODABLE, cast(Any, error).end))


class ContentType(NamedTuple):
    """What the first bytes of a file show of its content."""

    encoding: str | None
    """None for a binary file."""
    mime_type: str


def detect_content_type(head: bytes) -> ContentType:
    """Return the type of the file that starts with `head`."""
    detection = chardet.detect(
        head, include_encodings=_DETECTABLE_ENCODINGS, no_match_encoding="utf-8", compat_names=False
    )
    return ContentType(detection["encoding"], detection["mime_type"] or "")


def diagnose_encoding(head: bytes) -> tuple[str, int | None] | None:
    """Return the Chinese encoding that most lines of `head` have, and the first line that lacks it.

    The result is for an error message only, and is None if the lines are not GB18030 or Big5.
    """
    lines = head.splitlines()
    # Big5 has the byte ranges of GB18030, so this filter serves both.
    valid_lines = [line for line in lines if UNDECODABLE not in line.decode("gb18030", "hanvec")]
    invalid_count = len(lines) - len(valid_lines)
    encoding = detect_content_type(b"\n".join(valid_lines)).encoding
    if not encoding or encoding.startswith("utf") or invalid_count > len(valid_lines):
        return None
    invalid_line_numbers = (
        line_number
        for line_number, line in enumerate(lines, 1)
        # The incremental decoder accepts a last line that ends in mid-character.
        if UNDECODABLE
        in codecs.getincrementaldecoder(encoding)("hanvec").decode(
            line, final=line_number < len(lines)
        )
    )
    return encoding, next(invalid_line_numbers, None)
