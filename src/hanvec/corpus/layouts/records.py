"""The context and the line handling that all layouts share.

A fragment is a string that starts and ends at arbitrary offsets of the input.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from hanvec.core.errors import InputError
from hanvec.text.encodings import UNDECODABLE
from hanvec.text.skip_report import SkipReport

MAX_RECORD_CHARS = 1 << 24
# A line may be a whole corpus, so only this much of it is skipped on each side of invalid bytes.
_MAX_SKIPPED_CONTEXT_CHARS = 1000


@dataclass(frozen=True)
class Source:
    """The input that a layout reads."""

    name: str
    fields: tuple[str, ...]
    """The option `field`; empty if the text fields are detected."""
    report: SkipReport

    def format_location(self, line_number: int) -> str:
        """Return the position of `line_number` for a message."""
        return f"{self.name}, line {line_number:,}"

    def reject(
        self,
        cause: str,
        line_number: int,
        defect: str,
        remedy: str,
        count: int = 1,
        unit: str = "line",
    ) -> None:
        """Report malformed input at `line_number`, as `SkipReport.reject` does."""
        location = self.format_location(line_number)
        self.report.reject(cause, location, defect, f"{remedy}, or set skip_bad_lines", count, unit)

    def reject_undecodable(self, line_number: int, unit: str = "line") -> None:
        """Report a line or another `unit` that contains UNDECODABLE."""
        defect = "bytes that are not valid in the file's encoding"
        self.reject(f"{unit}s with invalid bytes", line_number, defect, "correct them", unit=unit)

    def check_record_length(self, char_count: int, line_number: int) -> None:
        """Raise InputError if the record at `line_number` exceeds the size limit."""
        if char_count > MAX_RECORD_CHARS:
            raise InputError(
                f"{self.format_location(line_number)}: the record exceeds the limit of "
                f"{MAX_RECORD_CHARS:,} characters"
            )


def iter_lines(fragments: Iterable[str], source: Source) -> Iterator[str]:
    """Regroup `fragments` into lines, without their newlines."""
    partial_line = ""
    line_number = 1
    for fragment in fragments:
        *complete_lines, partial_line = (partial_line + fragment).split("\n")
        yield from complete_lines
        line_number += len(complete_lines)
        source.check_record_length(len(partial_line), line_number)
    if partial_line:
        yield partial_line


def remove_undecodable_lines(fragments: Iterable[str], source: Source) -> Iterator[str]:
    """Yield `fragments`, with each line that contains UNDECODABLE reported and emptied."""
    line_number = 1
    for fragment in fragments:
        valid_parts = []
        start = 0
        while (offset := fragment.find(UNDECODABLE, start)) >= 0:
            line_number += fragment.count("\n", start, offset)
            source.reject_undecodable(line_number)
            min_start = max(start, offset - _MAX_SKIPPED_CONTEXT_CHARS)
            max_stop = offset + _MAX_SKIPPED_CONTEXT_CHARS
            line_start = fragment.rfind("\n", min_start, offset) + 1
            valid_parts.append(fragment[start : line_start or min_start])
            line_stop = fragment.find("\n", offset, max_stop)
            start = line_stop if line_stop >= 0 else max_stop
        line_number += fragment.count("\n", start)
        yield "".join([*valid_parts, fragment[start:]])
