"""Rejoining the paragraphs of text that was hard-wrapped at a fixed width."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from hanvec.corpus.layouts.records import Source, iter_lines
from hanvec.text.normalisation import has_han, simplify_words

_SAMPLE_CHARS = 1 << 16
_MIN_WIDTH = 16
_MAX_WIDTH = 400
# A full line may fall short of the width, before a Latin word or in a proportional font.
_WIDTH_TOLERANCE = 0.12
_MIN_BREAK_COUNT = 3
_MIN_FULL_LINE_FRACTION = 0.3
_MAX_LONG_LINE_FRACTION = 0.1
# A text of short paragraphs has few full lines, so this many breaks suffice at any fraction.
_SUFFICIENT_BREAK_COUNT = 50
_MIN_MARKED_PARAGRAPH_FRACTION = 0.8
# Wrapping cuts a word at about a third of its line breaks. Unrelated lines of equal length, such
# as truncated titles, form a word across about one break in a hundred.
_MIN_CUT_WORD_FRACTION = 0.12
_MIN_CUT_WORD_COUNT = 2
_MAX_TESTED_BREAK_COUNT = 300
_CONTEXT_CHARS = 4
_SENTENCE_END = re.compile(r"[。！？!?…：:][”’」』\"）)]*$")


class WrappedLayout(NamedTuple):
    """The geometry of a hard-wrapped file."""

    width: int
    counts_columns: bool
    """Whether a Chinese character has width 2, and not 1."""
    indent: int = 0
    """The indentation of a line that continues a paragraph."""
    blank_line_count: int = 0
    """The number of blank lines between the lines of a paragraph."""
    marks_paragraphs: bool = False
    """Whether an indent or an additional blank line starts each paragraph."""

    def is_paragraph_start(self, line: str, blank_line_count: int) -> bool:
        """Return whether `line`, after `blank_line_count` blank lines, is marked as a new one."""
        # A break may have fallen before a space.
        return blank_line_count > self.blank_line_count or _get_indent(line) > self.indent + 1

    def is_continued(self, line: str, next_line: str) -> bool:
        """Return whether `line` ends because of the width, given an unmarked `next_line`."""
        free_width = self.width - _measure_line(line, self.counts_columns)
        if not (self.marks_paragraphs and line):
            return self.is_full(line) and not (free_width > 1 and _ends_sentence(line))
        # Programs that break only at spaces move a whole run of characters to the next line.
        run_width = _measure_line(next_line.split(maxsplit=1)[0], self.counts_columns)
        return self.is_full(line) or (0 < free_width <= run_width and not _ends_sentence(line))

    def is_full(self, line: str) -> bool:
        """Return whether `line` reaches the width."""
        difference = abs(_measure_line(line, self.counts_columns) - self.width)
        return difference <= _WIDTH_TOLERANCE * self.width


def _measure_line(line: str, counts_columns: bool) -> int:
    line = line.rstrip()
    return 2 * len(line) - len(line.encode("ascii", "ignore")) if counts_columns else len(line)


def _ends_sentence(line: str) -> bool:
    return bool(_SENTENCE_END.search(line.rstrip()[-_CONTEXT_CHARS:]))


def _get_indent(line: str) -> int:
    """Return the width of the leading whitespace of `line`, in columns."""
    whitespace = line[: len(line) - len(line.lstrip())]
    return len(whitespace.expandtabs()) + whitespace.count("\u3000")


def _list_line_pairs(lines: Sequence[str]) -> list[tuple[int, int]]:
    """Return the index of each line that has Chinese, and of the next line that is not blank."""
    indices = [index for index, line in enumerate(lines) if line.strip()]
    return [pair for pair in pairwise(indices) if has_han(lines[pair[0]])]


def _cuts_words(lines: Sequence[str], breaks: Sequence[tuple[int, int]]) -> bool:
    """Return whether the `breaks` between `lines` often fall inside a dictionary word."""
    # Imported here because importing rjieba loads its dictionary.
    import rjieba

    cut_count = 0
    tested_breaks = breaks[:_MAX_TESTED_BREAK_COUNT]
    for index, next_index in tested_breaks:
        before = lines[index].rstrip()[-_CONTEXT_CHARS:]
        after = lines[next_index].lstrip()[:_CONTEXT_CHARS]
        if has_han(before[-1]) and has_han(after[0]):
            words = rjieba.cut(simplify_words([before + after])[0], False)
            cut_count += len(before) not in accumulate(map(len, words))
    return cut_count >= max(_MIN_CUT_WORD_COUNT, _MIN_CUT_WORD_FRACTION * len(tested_breaks))


def detect_wrapped_layout(prefix: str, *, is_declared: bool = False) -> WrappedLayout | None:
    """Return the layout of the text that starts with `prefix`, or None if it is not wrapped.

    If `is_declared` is true, the user has stated that it is, so only its geometry is detected.
    """
    lines = prefix[:_SAMPLE_CHARS].split("\n")
    text_lines = list(filter(has_han, lines))
    unfinished_count = sum(not _ends_sentence(line) for line in text_lines)
    min_break_count = max(
        _MIN_BREAK_COUNT, min(_MIN_FULL_LINE_FRACTION * len(text_lines), _SUFFICIENT_BREAK_COUNT)
    )
    if unfinished_count < (1 if is_declared else min_break_count):
        return None
    candidates = []
    for counts_columns in (True, False):
        widths = sorted(_measure_line(line, counts_columns) for line in text_lines)
        # The width is near the maximum, which a few long lines must not determine.
        for fraction in (_MAX_LONG_LINE_FRACTION, 2.5 * _MAX_LONG_LINE_FRACTION):
            width = widths[int((1 - fraction) * (len(widths) - 1))]
            long_count = sum(value > (1 + _WIDTH_TOLERANCE) * width for value in widths)
            if long_count <= _MAX_LONG_LINE_FRACTION * len(widths):
                candidates.append(WrappedLayout(width, counts_columns))
    if not candidates:
        return None
    layout = max(candidates, key=lambda candidate: sum(map(candidate.is_full, text_lines)))
    line_pairs = _list_line_pairs(lines)
    breaks = [
        (start, stop)
        for start, stop in line_pairs
        if layout.is_full(lines[start]) and not _ends_sentence(lines[start])
    ]
    is_wrapped = is_declared or (
        _MIN_WIDTH <= layout.width * (1 if layout.counts_columns else 2) <= _MAX_WIDTH
        and len(breaks) >= min_break_count
        and _cuts_words(lines, breaks)
    )
    if not (is_wrapped and breaks):
        return None
    spacings = Counter((_get_indent(lines[stop]), stop - start - 1) for start, stop in breaks)
    indent, blank_line_count = spacings.most_common(1)[0][0]
    layout = layout._replace(indent=indent, blank_line_count=blank_line_count)
    are_marked = [
        layout.is_paragraph_start(lines[stop], stop - start - 1)
        for start, stop in line_pairs
        if _ends_sentence(lines[start]) and not layout.is_full(lines[start])
    ]
    min_marked_count = _MIN_MARKED_PARAGRAPH_FRACTION * len(are_marked)
    return layout._replace(marks_paragraphs=sum(are_marked) > min_marked_count)


def iter_unwrapped_fragments(
    fragments: Iterable[str], layout: WrappedLayout, source: Source
) -> Iterator[str]:
    """Yield the text of `fragments`, with a newline only at the end of each paragraph."""
    previous_line = ""
    blank_line_count = 0
    for line in iter_lines(fragments, source):
        text = line.strip()
        if not text:
            blank_line_count += 1
            continue
        continues_paragraph = not layout.is_paragraph_start(
            line, blank_line_count
        ) and layout.is_continued(previous_line, line)
        separator = "" if continues_paragraph else "\n"
        if continues_paragraph and _needs_space(previous_line, line, layout):
            separator = " "
        yield separator + text
        previous_line = line
        blank_line_count = 0


def _needs_space(previous_line: str, line: str, layout: WrappedLayout) -> bool:
    """Return whether the break before `line` fell at a space."""
    if not layout.is_full(previous_line):
        return True
    boundary = previous_line.rstrip()[-1] + line.lstrip()[0]
    has_space = previous_line[-1] == " " or _get_indent(line) > layout.indent
    is_short = _measure_line(previous_line, layout.counts_columns) < layout.width - 1
    return boundary.isascii() and boundary.isalnum() and (has_space or is_short)
