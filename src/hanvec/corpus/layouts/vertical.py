"""Rebuilding sentences from text with one character or word on each line, and usually a tag.

| Unit      | Tags                          | Result                          |
|-----------|-------------------------------|---------------------------------|
| Character | Entities (B-LOC, O), or none  | Raw text                        |
| Character | Word boundaries (B, M, E, S)  | The words that the tags delimit |
| Word      | Entities                      | Segmented text                  |
| Word      | Parts of speech               | Tagged text                     |
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from statistics import fmean
from typing import Literal, NamedTuple

from hanvec.corpus.layouts.records import Source, iter_lines
from hanvec.text.normalisation import has_han

_SAMPLE_CHARS = 1 << 16
_MIN_LINE_COUNT = 5
_MIN_MATCHING_FRACTION = 0.9
# In running text, unlike a list of short messages, units are short and punctuation is frequent.
_MAX_MEAN_WORD_CHARS = 2.5
_MIN_PUNCTUATION_FRACTION = 0.03
_MIN_HAN_UNIT_FRACTION = 0.3
_SENTENCE_TERMINATORS = frozenset("。！？!?")

_SPAN_TAG = r"O|[BIMESLUW](?:[-_][^\s/]+|\d)?|[A-Za-z.]+[-_][BIMES]|[bimeso]"
_is_span_tag = re.compile(_SPAN_TAG).fullmatch
_is_tag = re.compile(r"[A-Za-z]{1,8}\d?").fullmatch
_starts_word = re.compile(r"[BSUWbs](?:[-_].*)?|.+[-_][BS]").fullmatch
_is_comment = re.compile(r"-DOCSTART-|# ?[A-Za-z_]{2}").match
# A character and its tag within a line, as in 北/B-LOC 京/I-LOC.
_INLINE_UNIT = re.compile(rf"(?<!\S)(\S)/({_SPAN_TAG})(?!\S)")
# Weibo's NER corpus appends the character's position in its word.
_has_position = re.compile(r".\d{1,2}").fullmatch


class VerticalLayout(NamedTuple):
    """The structure of a vertical file."""

    form: Literal["raw", "segmented", "tagged"] = "raw"
    has_characters: bool = True
    delimiter: str | None = None
    """None for whitespace."""
    unit_column: int = 0
    tag_column: int = -1
    has_positions: bool = False
    has_blank_lines: bool = True
    """Whether blank lines end sentences. Otherwise punctuation does."""
    is_inline: bool = False


def _is_usual(flags: Iterable[object]) -> bool:
    counts = Counter(map(bool, flags))
    return counts[True] > 0 and counts[True] >= _MIN_MATCHING_FRACTION * counts.total()


def _split_columns(line: str, delimiter: str | None) -> list[str]:
    if delimiter is None:
        return line.split()
    unit, _, tag = line.rpartition(delimiter)
    return [unit[1:-1].replace('""', '"') if len(unit) > 2 and unit[0] == '"' else unit, tag]


def _pair_units_with_tags(line: str) -> list[str]:
    """Return the vertical lines for a `line` of n units and then n tags, or else an empty list."""
    tokens = line.replace("|||", " ").replace("\x02", " ").split()
    units, tags = tokens[: len(tokens) // 2], tokens[len(tokens) // 2 :]
    if len(units) != len(tags) or not all(map(_is_span_tag, tags)):
        return []
    return [f"{unit} {tag}" for unit, tag in zip(units, tags, strict=True)]


def _unfold_line(line: str) -> list[str]:
    """Return the vertical lines for a sentence of inline units, ending with a blank one."""
    unit_lines = _pair_units_with_tags(line) or [
        token[0] + " " + token[2:] if token[1:2] == "/" else token for token in line.split()
    ]
    return [*unit_lines, ""]


def detect_vertical_layout(prefix: str) -> VerticalLayout | None:
    """Return the layout of the text that starts with `prefix`, or None if it is not vertical."""
    lines = prefix[:_SAMPLE_CHARS].strip("\n").split("\n")
    first_tokens = prefix[:1000].split()
    is_inline = len(first_tokens) >= _MIN_LINE_COUNT and (
        _is_usual(map(_INLINE_UNIT.fullmatch, first_tokens))
        or _is_usual(len(_pair_units_with_tags(line)) > 1 for line in lines[:100] if has_han(line))
    )
    if is_inline:
        lines = [unit_line for line in lines for unit_line in _unfold_line(line)]
    has_blank_lines = not all(line.strip(" \t,") for line in lines)
    lines = [line for line in lines[:2000] if line.strip(" \t,") and not _is_comment(line)]
    if len(lines) < _MIN_LINE_COUNT or not _is_usual(len(line) < 80 for line in lines):
        return None
    has_commas = _is_usual("," in line and len(line.split()) == 1 for line in lines)
    delimiter = "," if has_commas else None
    rows = [_split_columns(line, delimiter) for line in lines]
    column_count = Counter(map(len, rows)).most_common(1)[0][0]
    if not _is_usual(len(row) == column_count for row in rows):
        return None
    columns = list(zip(*(row for row in rows if len(row) == column_count), strict=True))
    han_counts = [sum(map(bool, map(has_han, column))) for column in columns]
    unit_column = next((index for index, count in enumerate(han_counts) if count), 0)
    units = columns[unit_column]
    has_positions = _is_usual(map(_has_position, units))
    has_characters = has_positions or _is_usual(len(unit) == 1 or unit.isascii() for unit in units)
    punctuation_count = sum(unit in _SENTENCE_TERMINATORS or unit in "，," for unit in units)
    has_punctuation = punctuation_count >= _MIN_PUNCTUATION_FRACTION * len(units)
    han_units = list(filter(has_han, units))
    if len(han_units) < _MIN_HAN_UNIT_FRACTION * len(units) or not (
        has_characters or fmean(map(len, han_units)) <= _MAX_MEAN_WORD_CHARS
    ):
        return None

    tag_columns = range(unit_column + 1, column_count)
    span_columns = [
        index
        for index in tag_columns
        if _is_usual(map(_is_span_tag, columns[index]))
        and {"O", "o", "B", "b"} & {part[:1] for tag in columns[index] for part in (tag, tag[-1])}
    ]
    layout = VerticalLayout(
        "raw", has_characters, delimiter, unit_column, -1, has_positions, has_blank_lines, is_inline
    )
    if span_columns:
        tag_column = span_columns[0]
        has_entities = not {"O", "o"}.isdisjoint(columns[tag_column])
        form: Literal["raw", "segmented"] = (
            "raw" if has_characters and has_entities else "segmented"
        )
        return layout._replace(form=form, tag_column=tag_column)
    # Without punctuation, the lines are a list of words or characters, and not running text.
    if not has_punctuation or sum(map(bool, han_counts)) > 1:
        return None
    if has_characters:
        return layout
    if tag_columns and _is_usual(map(_is_tag, columns[tag_columns[0]])):
        return layout._replace(form="tagged", tag_column=tag_columns[0])
    return layout._replace(form="segmented") if has_blank_lines else None


def _format_unit(columns: list[str], layout: VerticalLayout) -> str:
    """Return the text for a line's `columns`, with a leading space if it starts a token."""
    unit = columns[layout.unit_column]
    tag = columns[layout.tag_column] if len(columns) > max(layout.tag_column, 1) else ""
    if layout.has_positions and _has_position(unit):
        unit = unit[0]
    if layout.form == "raw":
        return unit
    if layout.form == "tagged":
        return f" {unit}/{tag}" if _is_tag(tag) else f" {unit}"
    return f" {unit}" if not layout.has_characters or _starts_word(tag) else unit


def iter_vertical_sentences(
    fragments: Iterable[str], layout: VerticalLayout, source: Source
) -> Iterator[str]:
    """Yield the sentences of `fragments` in the form `layout.form`, and report invalid lines."""
    units: list[str] = []
    has_started = False
    for line_number, file_line in enumerate(iter_lines(fragments, source), 1):
        for line in _unfold_line(file_line) if layout.is_inline else [file_line]:
            columns = _split_columns(line, layout.delimiter)
            if not any(columns) or (line.isascii() and _is_comment(line)):
                is_sentence_end = True
            elif (
                not has_started
                and line.isascii()
                and not _is_span_tag(columns[-1])
                and len(line) > 4
            ):
                continue  # a header
            elif line[0].isspace() and len(columns) == 1 and _is_span_tag(columns[0]):
                units.append(" ")  # The unit is a space.
                continue
            elif len(columns) <= layout.unit_column or any(
                has_han(column)
                and not _is_span_tag(column)
                and column != columns[layout.unit_column]
                for column in columns[: layout.unit_column] + columns[layout.unit_column + 1 :]
            ):
                defect = f"expected one character or word and its tags, but found {line!r:.40}"
                source.reject("lines without one unit", line_number, defect, "correct the line")
                continue
            else:
                has_started = True
                units.append(_format_unit(columns, layout))
                unit = columns[layout.unit_column]
                # An untagged line of several characters is a sentence of its own.
                is_sentence_end = (
                    layout.has_characters
                    and len(columns) == 1
                    and len(unit) > 1
                    and not unit.isascii()
                ) or (not layout.has_blank_lines and unit[:1] in _SENTENCE_TERMINATORS)
            if units and (is_sentence_end or len(units) >= _SAMPLE_CHARS):
                yield "".join(units)
                units = []
    yield "".join(units)
