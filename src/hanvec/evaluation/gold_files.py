"""Parsers for files of word pairs, analogies and synonym classes, with any column separator."""

import math
import re
from dataclasses import dataclass
from typing import Any

from hanvec.core.errors import InputError
from hanvec.core.paths import PathLike
from hanvec.text.normalisation import simplify_words
from hanvec.text.pair_tables import select_pair_columns
from hanvec.text.tables import (
    NumberedLine,
    is_header,
    make_parse_error,
    read_rows,
    split_fields,
)

# Group 1 is the level-4 class: Aa01A in Aa01A01=.
_CILIN_CODE_PATTERN = re.compile(r'"?([A-L][a-z]\d\d[A-Z])\d\d[=#@]')
_CILIN_WORD_PATTERN = re.compile(r'[^\s,;"]+')
_SECTION_HEADING_PATTERN = re.compile(r'"?:\s*(.*?)[\s",;]*')


@dataclass(frozen=True)
class ScoredPairs:
    """A word similarity set: pairs of words, and the gold score of each pair."""

    words: list[tuple[str, str]]
    scores: list[float]

    def to_dict(self) -> dict[str, Any]:
        """Return the set under the keys that the digest in a stored comparison covers."""
        return {"words": self.words, "scores": self.scores}


@dataclass(frozen=True)
class AnalogyQuestions:
    """An analogy set. Each field has one item per question."""

    questions: list[tuple[str, ...]]
    """The words a, b and c, and the expected answer."""
    sections: list[str]
    """The name of the question's section; empty before the first heading."""

    def to_dict(self) -> dict[str, Any]:
        """Return the set under the keys that the digest in a stored comparison covers."""
        return {"questions": self.questions, "sections": self.sections}


@dataclass(frozen=True)
class SynonymClasses:
    """A synonym dictionary in the format of CiLin."""

    codes: dict[str, list[str]]
    """For each word, in simplified script, the codes of its level-4 classes in file order."""


GoldData = ScoredPairs | AnalogyQuestions | SynonymClasses


def _parse_number(field: str) -> float | None:
    """Return `field` as a finite number, or None. The decimal mark is a point or a comma."""
    try:
        number = float(field.replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _parse_score(line: str) -> float | None:
    """Return the number in the third column of `line`, or None if there is none."""
    fields = split_fields(line, 3)
    return _parse_number(fields[2]) if len(fields) >= 3 else None


def _parse_scored_pairs(path: PathLike, rows: list[NumberedLine]) -> ScoredPairs:
    pairs = ScoredPairs([], [])
    for row in rows:
        _, line = row
        score = _parse_score(line)
        if score is not None:
            first, second, *_ = split_fields(line, 3)
            pairs.words.append((first, second))
            pairs.scores.append(score)
        elif not (row is rows[0] and is_header(line, has_third_column=True)):
            raise make_parse_error(path, row, "two words and then a score")
    return pairs


def _parse_analogies(path: PathLike, rows: list[NumberedLine]) -> AnalogyQuestions:
    analogies = AnalogyQuestions([], [])
    section_name = ""
    for row in rows:
        _, line = row
        if heading := _SECTION_HEADING_PATTERN.fullmatch(line):
            section_name = heading[1]
            continue
        fields = split_fields(line, 4)
        # The second condition rejects a scored pair after a column that is not a row number.
        if len(fields) < 4 or (
            _parse_number(fields[3]) is not None and _parse_number(fields[1]) is None
        ):
            raise make_parse_error(path, row, "four words, or two words and then a score")
        analogies.questions.append(tuple(fields[:4]))
        analogies.sections.append(section_name)
    if not analogies.questions:
        raise InputError(f"{path} has section headings but no analogy questions")
    return analogies


def _parse_synonym_classes(path: PathLike, rows: list[NumberedLine]) -> SynonymClasses:
    words, codes = [], []
    for row in rows:
        _, line = row
        match = _CILIN_CODE_PATTERN.match(line)
        if not match:
            raise make_parse_error(path, row, "a CiLin code such as Aa01A01= and then words")
        line_words = _CILIN_WORD_PATTERN.findall(line, match.end())
        words += line_words
        codes += [match[1]] * len(line_words)
    codes_by_word: dict[str, list[str]] = {}
    for word, code in zip(simplify_words(words), codes, strict=True):
        codes_by_word.setdefault(word, []).append(code)
    return SynonymClasses(codes_by_word)


def _select_data_rows(path: PathLike, rows: list[NumberedLine]) -> list[NumberedLine]:
    if not (data_rows := select_pair_columns(rows)):
        raise InputError(f"{path} has a header but no word pairs")
    return data_rows


def read_gold_file(path: PathLike) -> GoldData:
    """Parse the gold set at `path`, detecting its type from its content.

    The file has synonym classes if one of its first two lines starts with a CiLin code, scored
    pairs if at least half of its lines have a number in the third column, and otherwise analogies.

    Raises InputError if the file is empty or a line does not match the detected type.
    """
    rows = read_rows(path)
    if any(_CILIN_CODE_PATTERN.match(line) for _, line in rows[:2]):
        return _parse_synonym_classes(path, rows)
    rows = _select_data_rows(path, rows)
    scored_line_count = sum(_parse_score(line) is not None for _, line in rows)
    if 2 * scored_line_count >= len(rows):
        return _parse_scored_pairs(path, rows)
    return _parse_analogies(path, rows)


def read_word_pairs(path: PathLike) -> list[tuple[str, str]]:
    """Return the pairs in the file at `path`. Scores, row numbers and a header are optional.

    Raises InputError if the file is empty or a line is malformed.
    """
    rows = _select_data_rows(path, read_rows(path))
    _, first_line = rows[0]
    _, last_line = rows[-1]
    if _parse_score(last_line) is not None:
        return _parse_scored_pairs(path, rows).words
    if is_header(first_line, has_third_column=False):
        rows = rows[1:]
    pairs = []
    for row in rows:
        _, line = row
        fields = split_fields(line, 2)
        if len(fields) < 2:
            raise make_parse_error(path, row, "two words")
        pairs.append((fields[0], fields[1]))
    return pairs
