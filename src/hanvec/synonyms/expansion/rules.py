"""Weighted synonym rules, for a server that expands queries itself with `term|boost` rules."""

from collections.abc import Iterable, Iterator

import numpy as np

from hanvec.synonyms.expansion.expander import get_finder
from hanvec.synonyms.expansion.terms import CLAUSE_DTYPE, Term, build_term, get_feature_matrix
from hanvec.synonyms.expansion.weights import ExpansionWeights, load_weights
from hanvec.synonyms.expansion.words import split_words
from hanvec.synonyms.selection import SynonymRule
from hanvec.synonyms.thesaurus import Thesaurus
from hanvec.vectors.protocols import Neighbour

DEFAULT_WEIGHTED_PER_WORD = 12
WEIGHTED_CLAUSE_BOOST = 1.0
"""The boost of a query's clause with related words, beside a clause without rules."""
_MIN_WEIGHT = 0.15
# Lucene gives a word and its synonyms the IDF of the most frequent of them.
_MAX_IDF_RATIO = 1.5


def list_rule_sources(thesaurus: Thesaurus) -> list[str]:
    """Return the words that may have a weighted rule: trained words, and those with synonyms."""
    finder = get_finder(thesaurus)
    vocabulary = finder.vocabulary
    words = [
        vocabulary.spellings[term_id]
        for term_id in range(vocabulary.listed_count)
        if len(text := vocabulary.texts[term_id]) > 1 and " " not in text
    ]
    spelling_by_key = {word.lower(): word for word in [*words, *finder.overrides.list_spellings()]}
    return list(spelling_by_key.values())


def _select_expansions(
    term: Term, weights: ExpansionWeights, per_word: int, include_related: bool
) -> list[Neighbour]:
    """Return the synonyms of `term`, then its best related words, without the rejected ones."""
    clauses, texts = np.frombuffer(term.clauses, CLAUSE_DTYPE)[1:], term.texts[1:]
    boosts = weights.compute_clause_weights(get_feature_matrix(clauses), clauses["is_equivalent"])
    order = np.argsort(-boosts, stable=True)
    is_synonym = clauses["is_equivalent"] | (clauses["is_rule"] > 0)
    selected = order[is_synonym[order]].tolist()
    has_phrase = term.kind == "phrase" or any(" " in texts[index] for index in selected)
    if include_related and not has_phrase:
        is_word = clauses["is_single_character"] + clauses["has_several_words"] == 0
        is_related = is_word & (boosts >= _MIN_WEIGHT) & (clauses["idf_ratio"] <= _MAX_IDF_RATIO)
        related = order[(is_related & ~is_synonym)[order]].tolist()
        selected += related[: max(per_word - len(selected), 0)]
    return [
        Neighbour(term.spellings[index], max(round(float(boosts[index]), 2), 0.01))
        for index in selected
        if not clauses["is_rejected"][index]
    ]


def select_weighted_rules(
    thesaurus: Thesaurus,
    targets: Iterable[str] | None = None,
    per_word: int | None = None,
    *,
    include_related: bool = True,
    weights: ExpansionWeights | None = None,
) -> Iterator[SynonymRule]:
    """Yield a rule for each word that has expansions. A score is a boost above 0 and at most 1.

    A rule includes the word's synonyms in the default export, and an accepted one has the boost 1.

    Args:
        thesaurus: The source of the expansions and the review.
        targets: The words to yield rules for; None for `list_rule_sources`.
        per_word: The maximum number of expansions of a word, unless it has more synonyms.
        include_related: Whether to add words other than synonyms. They help only if each word is
            one token of the index, since Lucene otherwise sums the scores of all that match.
        weights: None for the packaged weights.

    Raises:
        InputError: If `thesaurus` does not support query expansion.
    """
    finder = get_finder(thesaurus)
    weights = weights or load_weights()
    per_word = DEFAULT_WEIGHTED_PER_WORD if per_word is None else per_word
    for word in dict.fromkeys(list_rule_sources(thesaurus) if targets is None else targets):
        words = split_words(word, thesaurus.lexicon.normalisation)
        term = build_term(finder.vocabulary, finder.overrides, words) if words else None
        if not (term and term.spellings):
            continue
        if synonyms := _select_expansions(term, weights, per_word, include_related):
            yield word, synonyms
