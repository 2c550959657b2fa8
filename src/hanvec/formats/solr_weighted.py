"""Synonym rules with `token|weight` payloads, for Solr's delimited boost filter.

Any other tokenizer would split `token|weight`, so Solr must parse these rules with the whitespace
tokenizer. Their terms are therefore written as the tokens of the field's own tokenizer.
"""

import re
from collections.abc import Iterable

from hanvec.core.types import Analyzer
from hanvec.synonyms.search_rules import merge_rules
from hanvec.synonyms.search_terms import (
    ALPHABET_RANGES,
    HAN_RANGES,
    HIRAGANA_RANGES,
    KATAKANA_RANGES,
)
from hanvec.synonyms.selection import SynonymRule
from hanvec.vectors.protocols import Neighbour

WEIGHTED_ANALYZERS: tuple[Analyzer, ...] = ("standard", "whitespace")
"""The analysers whose tokens `split_tokens` reproduces. The others depend on their dictionaries."""

_MIN_WEIGHT = 0.001
_LETTER = f"[{ALPHABET_RANGES}]"
# The word boundaries of Unicode Standard Annex 29, for the characters that a term may contain.
_STANDARD_TOKEN_PATTERN = rf"""(?x)
    [{HAN_RANGES}〇{HIRAGANA_RANGES}]
    | [{KATAKANA_RANGES}]+
    | (?: {_LETTER} (?:[.:·'‘’‧](?={_LETTER}))? | [0-9] (?:[.,;'‘’](?=[0-9]))? )+
"""


def split_tokens(term: str, analyzer: Analyzer) -> list[str]:
    """Return the tokens of `term` in the exported field type for `analyzer`."""
    if analyzer == "whitespace":
        return term.replace("|", " ").split()
    return re.findall(_STANDARD_TOKEN_PATTERN, term)


def _attach_weight(term: str, weight: float) -> str:
    """Return `term` with `weight` on each of its tokens, whose scores Lucene adds up."""
    if weight >= 1:
        return term
    return " ".join(f"{token}|{max(round(weight, 3), _MIN_WEIGHT)}" for token in term.split())


def attach_weights(rules: Iterable[SynonymRule], analyzer: Analyzer) -> list[SynonymRule]:
    """Return `rules` as tokens of `analyzer`, each synonym's with its score as their weight."""

    def tokenise(term: str) -> str:
        return " ".join(split_tokens(term, analyzer))

    tokenised_rules = merge_rules(
        (tokenise(source), [Neighbour(tokenise(term), weight) for term, weight in synonyms])
        for source, synonyms in rules
    )
    return [
        (source, [Neighbour(_attach_weight(term, weight), weight) for term, weight in synonyms])
        for source, synonyms in tokenised_rules
    ]
