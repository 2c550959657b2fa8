"""The entries of a word list, and the kinds of field that all its layouts have."""

import re
from typing import NamedTuple

from hanvec.text.tables import unescape_formula

# The fraction of rows that must have a kind of value for it to be a column.
_MIN_COLUMN_FRACTION = 0.9

_NUMBER = r"\d+(?:[.,]\d+)*(?:[eE][-+]?\d+)?"
# The tags of jieba, HanLP and ansj, and the commonest ones of the Chinese Treebank and of NER.
KNOWN_TAG = (
    r"[a-z]g?|n(?:[bfhimrstxz][a-z]?|n[dt]?|rfg|tc[bfh])|v[dfilnqx]|a[dln]|g[bcimp]|mq|r[rz]|u[djlvz]"
    r"|eng|user[A-Za-z]*|N[NRTZ]|VV|JJ|PER|LOC|ORG"
)
is_number = re.compile(f"[-+]?{_NUMBER}%?").fullmatch
is_zero = re.compile(r"0+([.,]0+)?").fullmatch
is_known_tag = re.compile(KNOWN_TAG).fullmatch
is_quoted = re.compile(r'"([^"]|"")+"').fullmatch

# A comma of a chemical name, as in 1,4-丁二醇 and N,N-二甲基甲酰胺.
_LOCANT = r"(?:\d{1,2}|[A-Zα-ω])'?"
LOCANT_COMMA = re.compile(rf"(?<=[\dA-Zα-ω']),(?=(?:{_LOCANT},){{0,9}}{_LOCANT}-)")
# A quoted cell. The context excludes a quotation mark that is a word of a stop-word list.
QUOTED_CELL = re.compile(
    r'(?m)(?:(?<=[\w"\t,;][\t,;])"|^"(?=\w))(?:[^"]|"")*+"(?=[\t,;]|$)(?<!\n")'
)
# Normalisation removes NUL, so it can replace a character that must not act as a delimiter.
PLACEHOLDER = "\0"


class WordEntry(NamedTuple):
    """A normalised word of a word list. It may contain single spaces."""

    line_number: int
    word: str
    frequency: float | None = None
    """The count, or None if the word has none."""


def clean_word(cell: str) -> str:
    return " ".join(unescape_formula(cell).split())


def parse_count(cell: str) -> float | None:
    """Return the digits of `cell` as a number, ignoring its separators; None if it is no number."""
    if not is_number(cell):
        return None
    return 0 if is_zero(cell) else max(1, float(re.sub(r"\D", "", cell)))


def is_column(match_count: int, row_count: int) -> bool:
    return match_count > 0 and match_count >= _MIN_COLUMN_FRACTION * row_count
