"""Conversion of selected synonyms to the rules that a search engine loads."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from hanvec.core.types import Analyzer, SpellingMode
from hanvec.synonyms.search_terms import is_supported, list_rule_terms
from hanvec.synonyms.selection import SynonymRule
from hanvec.text.normalisation import Normalisation
from hanvec.text.variants import fold_term, list_variants
from hanvec.vectors.protocols import Neighbour

RULE_CLAUSE_BOOST = 0.3
"""The boost of a query's clause with rules, whose score is added to that of the clause without."""


class SearchRules(NamedTuple):
    """The result of `build_search_rules`."""

    rules: list[SynonymRule]
    """Each term has one rule, and is not among its own synonyms."""
    omitted_terms: list[str]
    """The words that the analyser would damage, in order of first occurrence."""


def list_rule_words(rules: Iterable[SynonymRule]) -> list[str]:
    """Return the distinct words on either side of `rules`, in order of first occurrence."""
    words = (word for source, synonyms in rules for word in (source, *dict(synonyms)))
    return list(dict.fromkeys(words))


def drop_unsupported_terms(
    rules: Iterable[SynonymRule], analyzer: Analyzer | None = None, *, has_dictionary: bool = False
) -> list[SynonymRule]:
    """Return `rules` without the words that fail `is_supported`, and without emptied rules."""

    @cache
    def is_kept(word: str) -> bool:
        return is_supported(word, analyzer, has_dictionary=has_dictionary)

    filtered_rules = (
        (word, [synonym for synonym in synonyms if is_kept(synonym.word)])
        for word, synonyms in rules
        if is_kept(word)
    )
    return [(word, synonyms) for word, synonyms in filtered_rules if synonyms]


def merge_rules(rules: Iterable[SynonymRule]) -> list[SynonymRule]:
    """Return one rule per left side of `rules`, with each other term once, at its top score."""
    scores_by_source: dict[str, dict[str, float]] = {}
    for source, synonyms in rules:
        scores = scores_by_source.setdefault(source, {})
        for term, score in synonyms:
            if term != source:
                scores[term] = max(score, scores.get(term, score))
    return [
        (source, list(map(Neighbour._make, scores.items())))
        for source, scores in scores_by_source.items()
        if scores
    ]


def fold_rules(rules: Iterable[SynonymRule], character_map: dict[str, str]) -> list[SynonymRule]:
    """Return `rules` with their terms as an index with `character_map` and lower case has them."""
    return merge_rules(
        (
            fold_term(source, character_map),
            [Neighbour(fold_term(term, character_map), score) for term, score in synonyms],
        )
        for source, synonyms in rules
    )


def build_search_rules(
    rules: Iterable[SynonymRule],
    normalisation: Normalisation,
    analyzer: Analyzer | None = None,
    *,
    spellings: SpellingMode = "all",
    has_dictionary: bool = False,
) -> SearchRules:
    """Return a rule for each spelling of each word of `rules` that `analyzer` accepts.

    A rule lists its word's synonyms, then the other spellings of the word and of the synonyms.

    Args:
        rules: The selected words and their synonyms.
        normalisation: The rules that decide which spellings are one word.
        analyzer: The search engine's tokenizer; None for terms that every tokenizer accepts.
        spellings: "all" for each script and letter case, or "stored" for the given spelling only.
        has_dictionary: Whether IK runs as ik_smart, with a dictionary of the exported terms.
    """

    @cache
    def list_terms(word: str) -> list[str]:
        variants = list_variants(word, normalisation) if spellings == "all" else [word]
        return [
            term
            for variant in variants
            for term in list_rule_terms(variant, analyzer, has_dictionary=has_dictionary)
        ]

    rules = list(rules)
    spelled_rules: list[SynonymRule] = []
    for word, synonyms in drop_unsupported_terms(rules, analyzer, has_dictionary=has_dictionary):
        targets = [Neighbour(list_terms(synonym)[0], score) for synonym, score in synonyms]
        for target, score in [(word, 1.0), *synonyms]:
            targets += [Neighbour(term, score) for term in list_terms(target)]
        spelled_rules += [(source, targets) for source in list_terms(word)]
    omitted_terms = [
        word
        for word in list_rule_words(rules)
        if not is_supported(word, analyzer, has_dictionary=has_dictionary)
    ]
    return SearchRules(merge_rules(spelled_rules), omitted_terms)
