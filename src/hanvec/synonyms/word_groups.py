"""The parser of lists of related words: groups, labelled pairs, antonyms, Solr rules and CiLin."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

from hanvec.core.types import Relation
from hanvec.text.normalisation import HAN_RANGES, normalise_word
from hanvec.text.tables import NumberedLine, is_header, unescape_formula

_LABELS_BY_RELATION: dict[Relation, str] = {
    "synonym": "synonym syn same accept yes 1",
    "abbreviation": "abbreviation abbr",
    "alias": "alias",
    "variant": "variant",
    "sibling": "sibling",
    "antonym": "antonym ant 反义 反义词",
    "broader": "broader hypernym hyp",
    "narrower": "narrower hyponym",
    "related": "related random holonym meronym reject no 0",
}
_RELATION_BY_LABEL = {
    label: relation for relation, labels in _LABELS_BY_RELATION.items() for label in labels.split()
}
CILIN_LINE_PATTERN = re.compile(r"[A-L][a-z]\d\d[A-Z]\d\d([=#@])(.*)")
_ANTONYM_LINE_PATTERNS = [
    re.compile(rf"([{HAN_RANGES}]+) ?(?:[-—―─–]|@|<->|↔) ?([{HAN_RANGES}]+)[\t,;]*"),
    # A double dash is never part of a term, so the sides may be idioms with commas.
    re.compile(rf"(?=.*[{HAN_RANGES}])([^-—―─–]+)[-—―─–]{{2,}}(.+?)[\t,;]*"),
]
_ANTONYM_HEADER_PATTERN = re.compile(r"(?i)(word|term|词语?|原词)[\t,; ]+(antonym|反义词)s?[\t,;]*")
_SYNONYM_HEADER_PATTERN = re.compile(
    r"(?i)(word|term|词语?|原词)([\t,; ]+(synonyms?|[同近]义词)\d*)+[\t,;]*"
)
_SYNSET_ID_PATTERN = re.compile(r"\d{8}-[a-z]")
_SCORE_PATTERN = re.compile(r"\d\.\d+")
_COMMA_PATTERN = re.compile(r"(?<!\\)[,、;]")
_ARROW_PATTERN = re.compile(r"(?<!\\)=>")
_SOLR_ESCAPE_PATTERN = re.compile(r"\\([\\,=#|])")
_SOLR_WEIGHT_PATTERN = re.compile(r"(?<!\\)\|\d*\.?\d+$")
# A last column with at least this many rows for each distinct value holds categories, not words.
_MIN_ROWS_PER_CATEGORY = 10


class WordGroup(NamedTuple):
    """The normalised words of one line of a list."""

    row: NumberedLine
    words: list[str]
    relation: Relation = "synonym"
    """What a later word of the line is to an earlier one."""
    targets: list[str] | None = None
    """The right side of a Solr rule whose left side is `words`."""
    is_marked: bool = False
    """Whether the line is a Solr rule or a line of CiLin, which may have only one word."""
    category: str = ""
    """The last field, if the file is a table of pairs with a column of categories."""

    def iter_pairs(self) -> Iterator[tuple[str, str]]:
        """Yield each pair of different words that the line relates."""
        if self.targets is None:
            pairs: Iterator[tuple[str, str]] = combinations(self.words, 2)
        else:
            pairs = product(self.words, self.targets)
        return ((first, second) for first, second in pairs if first != second)


def _clean_field(field: str) -> str:
    text = _SOLR_WEIGHT_PATTERN.sub("", field.strip().strip('"'))
    return normalise_word(unescape_formula(_SOLR_ESCAPE_PATTERN.sub(r"\1", text)))


def _split_line(line: str) -> list[str]:
    """Split `line` at tabs, or else at commas, or else at spaces, and drop a synset id."""
    fields = line.split("\t") if "\t" in line else _COMMA_PATTERN.split(line)
    words = map(_clean_field, fields if len(fields) > 1 else line.split())
    return [word for word in words if word and not _SYNSET_ID_PATTERN.fullmatch(word)]


def _match_antonyms(line: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.fullmatch(line) for pattern in _ANTONYM_LINE_PATTERNS)), None)


def _has_category_column(field_lists: list[list[str]]) -> bool:
    if not field_lists or min(map(len, field_lists)) <= 2:
        return False
    return len({fields[-1] for fields in field_lists}) * _MIN_ROWS_PER_CATEGORY <= len(field_lists)


def _find_relation(fields: list[str]) -> Relation | None:
    """Return the relation of a row of two words and a label or score, or None for another row."""
    if len(fields) > 2 and _SCORE_PATTERN.fullmatch(fields[2]):
        label = fields[3] if len(fields) > 3 else "synonym"
    else:
        label = fields[2] if len(fields) > 2 else ""
    return _RELATION_BY_LABEL.get(label.lower())


def parse_word_groups(rows: Sequence[NumberedLine]) -> Iterator[WordGroup]:
    """Yield the group of each of the normalised `rows`, except a header.

    A line is a set of synonyms, a Solr rule, a line of CiLin, two antonyms joined by a dash or @,
    or two words and their relation. In CiLin, = marks synonyms and # marks siblings.
    """
    first_line = rows[0][1] if rows else ""
    has_antonym_header = bool(_ANTONYM_HEADER_PATTERN.fullmatch(first_line))
    if rows and (
        has_antonym_header
        or _SYNONYM_HEADER_PATTERN.fullmatch(first_line)
        or is_header(first_line, has_third_column=False)
    ):
        rows = rows[1:]
    default_relation: Relation = "antonym" if has_antonym_header else "synonym"
    field_lists = [_split_line(line) for _, line in rows]
    is_pair_table = _has_category_column(field_lists)
    for row, fields in zip(rows, field_lists, strict=True):
        _, line = row
        if match := CILIN_LINE_PATTERN.match(line):
            relation: Relation = "synonym" if match[1] == "=" else "sibling"
            yield WordGroup(row, _split_line(match[2]), relation, is_marked=True)
        elif len(sides := _ARROW_PATTERN.split(line, maxsplit=1)) == 2:
            sources, targets = (_split_line(side.replace("\t", " ") + ",") for side in sides)
            yield WordGroup(row, sources, targets=targets, is_marked=True)
        elif match := _match_antonyms(line):
            yield WordGroup(row, list(map(_clean_field, match.groups())), "antonym")
        elif listed_relation := _find_relation(fields):
            yield WordGroup(row, fields[:2], listed_relation)
        elif is_pair_table:
            yield WordGroup(row, fields[:2], default_relation, category=fields[-1])
        else:
            yield WordGroup(row, fields, default_relation)
