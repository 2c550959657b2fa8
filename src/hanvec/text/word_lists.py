"""Reading word lists: plain lists, segmenters' dictionaries, and tables with a column of words.

The layout is inferred from the whole file, because one line cannot show whether the 737 of
"波音 737" is a count.
"""

import re

from hanvec.core.errors import InputError
from hanvec.core.paths import PathLike
from hanvec.text.normalisation import HAN_RANGES, normalise_text
from hanvec.text.reader import read_small_file
from hanvec.text.tables import NumberedLine
from hanvec.text.word_entries import KNOWN_TAG, PLACEHOLDER, QUOTED_CELL, WordEntry, is_quoted
from hanvec.text.word_lines import parse_lines
from hanvec.text.word_tables import (
    WORD_COLUMN_NAME,
    count_column_names,
    detect_delimiter,
    parse_table,
)

# Other column names are too likely to be the first word of a plain list.
_SINGLE_COLUMN_HEADERS = ("term", "术语", "術語")

_has_alphanumeric = re.compile(f"[{HAN_RANGES}]|[^\\W_]").search
_DELIMITER_BEFORE_ANNOTATION = re.compile(rf"(?<=\D)[,;] ?(?=(?:\d+|{KNOWN_TAG})(?:[,;]|$))")
# A line that starts with #, unless that is a whole cell or a spreadsheet's error value.
_is_comment = re.compile(r"#(?![\t,;]| \d+$|N/A|[A-Z/0]+[!?])").match


def _read_records(path: PathLike) -> list[NumberedLine]:
    """Return the non-blank lines of `path`, joining those that a quoted cell spans."""
    text = normalise_text(read_small_file(path))
    text = QUOTED_CELL.sub(lambda match: match[0].replace("\n", PLACEHOLDER), text)
    records = []
    line_number = 1
    for line in text.split("\n"):
        if line.strip():
            records.append((line_number, line.replace(PLACEHOLDER, " ").strip(" ")))
        line_number += 1 + line.count(PLACEHOLDER)
    return records


def _parse_undelimited_file(
    path: PathLike, lines: list[NumberedLine], splits_lines: bool
) -> list[WordEntry]:
    """Return the entries of a file in which at most half of the `lines` have a delimiter."""
    if len(lines) > 1:
        first_line = lines[0][1].strip()
        names = first_line.split()
        if first_line.lower() in _SINGLE_COLUMN_HEADERS or (
            count_column_names(names) > 1 and any(map(WORD_COLUMN_NAME.fullmatch, names))
        ):
            lines = lines[1:]
    table_lines: list[NumberedLine] = []
    other_lines: list[NumberedLine] = []
    for line_number, line in lines:
        line = line.strip()
        if not is_quoted(line) and (match := _DELIMITER_BEFORE_ANNOTATION.search(line)):
            line = line[: match.start()] + re.sub("[,;]", "\t", line[match.start() :])
        (table_lines if "\t" in line else other_lines).append((line_number, line))
    return [
        *parse_table(path, table_lines, "\t", splits_lines),
        *parse_lines(path, other_lines, splits_lines=splits_lines),
    ]


def read_word_entries(path: PathLike, *, splits_lines: bool = False) -> list[WordEntry]:
    """Return the entries of the word list at `path`, in order.

    If `splits_lines` is true and the file has no counts, tags or header, a line may have several
    words. Raises InputError if the file is unreadable or its layout is ambiguous.
    """
    lines, symbol_lines = [], []
    has_comments = False
    for line_number, line in _read_records(path):
        if not _has_alphanumeric(line):
            if line != "```":  # A Markdown fence around a pasted list.
                symbol_lines.append((line_number, line.strip()))
        elif _is_comment(line):
            has_comments = True
        else:
            lines.append((line_number, line))

    delimiter = detect_delimiter([line for _, line in lines])
    if delimiter:
        entries = parse_table(path, lines, delimiter, splits_lines)
        symbol_lines = [(number, line) for number, line in symbol_lines if delimiter not in line]
    else:
        entries = _parse_undelimited_file(path, lines, splits_lines)
    # A line of # is a word in a list of punctuation, but otherwise belongs to the comments.
    if not has_comments or any(not line.startswith("#") for _, line in symbol_lines):
        for line_number, line in symbol_lines:
            if is_quoted(line):
                line = line[1:-1].replace('""', '"')
            entries += [WordEntry(line_number, symbol) for symbol in line.split() if symbol != '""']
    return sorted((entry for entry in entries if entry.word), key=lambda entry: entry.line_number)


def read_words(path: PathLike) -> list[str]:
    """Return the normalised words of the word list at `path`, with _ for a space inside a word.

    Raises InputError if there are none, or if the layout is ambiguous.
    """
    entries = read_word_entries(path, splits_lines=True)
    if not entries:
        raise InputError(f"{path} contains no words; write one word per line")
    return [entry.word.replace(" ", "_") for entry in entries]
