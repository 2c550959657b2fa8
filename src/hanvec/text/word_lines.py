"""Parsing word lists in which spaces separate each word from its count and tags."""

import re
from collections.abc import Sequence
from itertools import pairwise

from hanvec.core.errors import InputError
from hanvec.core.paths import PathLike
from hanvec.core.warnings import warn_caller
from hanvec.text.normalisation import has_han, has_letter
from hanvec.text.tables import NumberedLine
from hanvec.text.word_entries import (
    LOCANT_COMMA,
    PLACEHOLDER,
    WordEntry,
    clean_word,
    is_column,
    is_known_tag,
    is_number,
    is_quoted,
    is_zero,
    parse_count,
)

_CUSTOM_TAG = r"[A-Z][A-Z_]{2,}|[a-z][A-Za-z_]+"
_is_custom_tag = re.compile(_CUSTOM_TAG).fullmatch
# A capitalised Latin word and a short number, as in iPhone 15.
_is_model_name = re.compile(r"(.* )?[a-z]*[A-Z][A-Za-z]+ \d{1,4}").fullmatch

_ROW_NUMBER = re.compile(r"(\d{1,9})(?:[、)]|\.(?!\d)| ) *(?=\S)")


def _remove_row_numbers(lines: list[NumberedLine]) -> list[NumberedLine]:
    """Return `lines` without their leading numbers, if those count upwards from 0 or 1."""
    matches = [match for _, line in lines if (match := _ROW_NUMBER.match(line))]
    numbers = [int(match[1]) for match in matches]
    if not (
        len(numbers) == len(lines) > 1
        and numbers[0] <= 1
        and all(previous < number for previous, number in pairwise(numbers))
    ):
        return lines
    return [
        (line_number, line[match.end() :])
        for (line_number, line), match in zip(lines, matches, strict=True)
    ]


def _detect_tags(rows: Sequence[list[str]], splits_lines: bool) -> set[str]:
    """Return the tags in the space-separated `rows`; the set is empty if the file has none."""
    known_tags, custom_tags = set(), set()
    has_unambiguous_tag = False
    candidates = []
    for fields in rows:
        # The candidate is the last field, or the one before a final count.
        tag_index = len(fields) - 1 - bool(is_number(fields[-1]))
        if tag_index < 1:
            continue
        tag = fields[tag_index]
        has_count = tag_index < len(fields) - 1 or bool(is_number(fields[tag_index - 1]))
        is_after_han = bool(has_han("".join(fields[:tag_index])))
        if is_known_tag(tag):
            known_tags.add(tag)
            # Another single letter may be part of a term, as in 维生素 c.
            has_unambiguous_tag |= has_count or (is_after_han and (len(tag) > 1 or tag in "nv"))
        elif is_after_han and _is_custom_tag(tag):
            custom_tags.add(tag)
        if has_count or not splits_lines:
            candidates.append(tag)
    tags = known_tags | custom_tags
    tagged_row_count = sum(tag in tags and (len(tag) > 1 or tag in "nv") for tag in candidates)
    if has_unambiguous_tag or (len(rows) > 1 and is_column(tagged_row_count, len(rows))):
        return tags
    return set()


def _detect_counts(path: PathLike, lines: Sequence[NumberedLine], has_tags: bool) -> bool:
    """Return whether a number that ends one of `lines` is a count, and not part of the word.

    Raises InputError if the file is ambiguous.
    """
    numbered_lines = []
    row_count = 0
    for line_number, line in lines:
        word, _, last_field = line.rpartition(" ")
        if not (word and is_zero(last_field)):
            row_count += 1
            if word and is_number(last_field):
                numbered_lines.append((line_number, line))
    if not numbered_lines:
        return False
    model_names = [(number, line) for number, line in numbered_lines if _is_model_name(line)]
    line_number, line = (model_names or numbered_lines)[0]
    location = f"{path}, line {line_number}"
    remedy = "put a tab before each count, or double quotes around a term that ends in a number"
    if model_names and row_count == 1:
        return False
    if has_tags:
        if not model_names or 2 * sum(" " in line for _, line in lines) > len(lines):
            return True
    elif is_column(len(numbered_lines), row_count):
        if 2 * len(model_names) < len(numbered_lines):
            return True
    elif 2 * len(model_names) >= len(numbered_lines):
        return False
    elif 2 * len(numbered_lines) <= row_count:
        if not model_names:
            warn_caller(
                f"{location}: the number in {line!r:.40} is read as part of the term, because "
                f"the file has no column of counts; {remedy}"
            )
        return False
    raise InputError(
        f"{location}: cannot tell whether the number in {line!r:.40} is a count or part of the "
        f"term; {remedy}"
    )


def split_words(line: str) -> list[str]:
    """Return the words of `line`, which are separated by whitespace or commas.

    A number belongs to the word before it, as in iPhone 15.
    """
    words = []
    for cell in LOCANT_COMMA.sub(PLACEHOLDER, line).split(","):
        fields = cell.replace(PLACEHOLDER, ",").split()
        if fields and has_letter(fields[0]) and any(map(is_number, fields[1:2])):
            fields = [" ".join(fields)]
        words += [clean_word(field.strip('"')) for field in fields]
    return words


def parse_lines(
    path: PathLike, lines: list[NumberedLine], *, splits_lines: bool, is_in_table: bool = False
) -> list[WordEntry]:
    """Return the entries of `lines`, in which spaces may separate a count and tags from the word.

    If `is_in_table` is true, the file's counts are in a column, so a final number is not one.
    """
    entries = [
        WordEntry(line_number, clean_word(line[1:-1].replace('""', '"')))
        for line_number, line in lines
        if is_quoted(line)
    ]
    lines = [(number, " ".join(line.split())) for number, line in lines if not is_quoted(line)]
    lines = _remove_row_numbers(lines)
    rows = [line.split() for _, line in lines]
    tags = _detect_tags(rows, splits_lines)
    has_counts = not is_in_table and _detect_counts(path, lines, bool(tags))
    # HanLP and ansj write the tag first, and jieba the count.
    tag_first_count = sum(len(row) > 2 and row[-2] in tags for row in rows)
    count_first_count = sum(
        len(row) > 2 and row[-1] in tags and bool(is_number(row[-2])) for row in rows
    )

    for (line_number, line), fields in zip(lines, rows, strict=True):
        counts = []
        if len(fields) > 1 and fields[-1] in tags:
            fields.pop()
            if len(fields) > 1 and is_number(fields[-1]) and count_first_count > tag_first_count:
                counts.append(fields.pop())
        elif len(fields) > 2 and fields[-2] in tags and is_number(fields[-1]):
            while len(fields) > 2 and is_number(fields[-1]):
                if not (fields[-2] in tags or is_known_tag(fields[-2])):
                    break
                counts.append(fields.pop())
                fields.pop()
        if not counts and len(fields) > 1:
            is_untagged = line.endswith(fields[-1])
            if is_zero(fields[-1]) or (has_counts and is_untagged and is_number(fields[-1])):
                counts.append(fields.pop())
        word = " ".join(fields)
        if splits_lines and not (tags or has_counts or counts):
            entries += [WordEntry(line_number, word) for word in split_words(word)]
        else:
            word = word[1:-1] if is_quoted(word) else word
            count = max((parse_count(field) or 0 for field in counts), default=None)
            entries.append(WordEntry(line_number, clean_word(word), count))
    return entries
