"""The selection and weighting of a query's clauses, and the cached state of each thesaurus."""

import re
from typing import cast
from weakref import WeakKeyDictionary, proxy

import numpy as np

from hanvec.core.errors import InputError, SettingError, StoreError
from hanvec.core.validation import check_range
from hanvec.synonyms.expansion.candidates import CandidateFinder, Candidates
from hanvec.synonyms.expansion.overrides import ReviewOverrides
from hanvec.synonyms.expansion.query import ExpandedQuery, Expansion, QueryTerm, build_search_query
from hanvec.synonyms.expansion.vocabulary import ExpansionVocabulary
from hanvec.synonyms.expansion.weights import ExpansionWeights
from hanvec.synonyms.expansion.words import split_words
from hanvec.synonyms.thesaurus import Thesaurus

MAX_QUERY_LENGTH = 10_000
MAX_CLAUSE_LIMIT = 800
UNSUPPORTED_THESAURUS_MESSAGE = (
    "query expansion requires a thesaurus that this version built with method synonym or blend; "
    "build one with hanvec thesaurus"
)
_DEFAULT_FIELD = "text"
_DEFAULT_MAX_CLAUSES = 200
# Lucene's default limit is 1,024. The rest is a margin for phrases that only have expansions.
_SERVER_CLAUSE_LIMIT = 960
_MIN_WEIGHT = 0.05
_BOOST_DECIMALS = 3

_find_surrogate = re.compile("[\ud800-\udfff]").search
_finders: WeakKeyDictionary[Thesaurus, tuple[int, CandidateFinder]] = WeakKeyDictionary()


def supports_expansion(thesaurus: Thesaurus) -> bool:
    """Return whether `thesaurus` has the arrays that query expansion requires."""
    return "expansion_keys" in thesaurus.artifact.arrays


def _read_vocabulary(thesaurus: Thesaurus) -> ExpansionVocabulary:
    if not supports_expansion(thesaurus):
        raise InputError(UNSUPPORTED_THESAURUS_MESSAGE)
    try:
        return ExpansionVocabulary(thesaurus.artifact.arrays)
    except (KeyError, ValueError) as error:
        raise StoreError(f"the thesaurus's expansion arrays are corrupt: {error}") from error


def get_finder(thesaurus: Thesaurus) -> CandidateFinder:
    """Return the finder for the current review of `thesaurus`. It is valid while `thesaurus` is.

    Raises InputError unless `supports_expansion`, and StoreError if the arrays are corrupt.
    """
    version, finder = _finders.get(thesaurus, (None, None))
    current_version = thesaurus.review.version
    if finder is None or version != current_version:
        vocabulary = finder.vocabulary if finder else _read_vocabulary(thesaurus)
        # A strong reference would keep the cache entry, and so the thesaurus, alive.
        overrides = ReviewOverrides(cast(Thesaurus, proxy(thesaurus)), vocabulary)
        finder = CandidateFinder(vocabulary, overrides)
        _finders[thesaurus] = current_version, finder
    return finder


def find_candidates(thesaurus: Thesaurus, text: str) -> Candidates | None:
    """Return the candidates of the query `text`, or None if it has only punctuation."""
    finder = get_finder(thesaurus)
    words = split_words(text, thesaurus.lexicon.normalisation)
    return finder.find_candidates(words) if words else None


def select_terms(
    candidates: Candidates, weights: ExpansionWeights, max_clauses: int = _DEFAULT_MAX_CLAUSES
) -> list[QueryTerm]:
    """Return the query's words and their equivalents, and the `max_clauses` best other clauses.

    A rejected clause is removed after the selection, so that no other takes its place.
    """
    terms, term_indices = candidates.terms, candidates.term_indices
    importances = weights.compute_importances(candidates.word_features)
    clause_weights = weights.compute_clause_weights(
        candidates.clause_features, candidates.is_equivalent
    )
    scores = importances * clause_weights * np.array([term.idf for term in terms])[term_indices]
    is_eligible = ~candidates.is_duplicate & (clause_weights >= _MIN_WEIGHT)
    optional = np.flatnonzero(is_eligible & ~candidates.is_equivalent)
    is_selected = is_eligible & candidates.is_equivalent
    used_count = candidates.reserved_clause_count + int(is_selected.sum())
    max_clauses = max(min(max_clauses, _SERVER_CLAUSE_LIMIT - used_count), 0)
    is_selected[optional[np.argsort(-scores[optional], stable=True)[:max_clauses]]] = True
    indices = np.flatnonzero(is_selected & ~candidates.is_rejected)
    indices = indices[np.lexsort((-clause_weights[indices], term_indices[indices]))]

    boosts = (importances * clause_weights * candidates.idf_ratios).astype(float)
    boost_list = np.maximum(boosts.round(_BOOST_DECIMALS), 10**-_BOOST_DECIMALS).tolist()
    weight_list = clause_weights.astype(float).round(_BOOST_DECIMALS).tolist()
    own_indices = np.searchsorted(term_indices, np.arange(len(terms))).tolist()
    query_terms: dict[int, QueryTerm] = {}
    for index, term_index in zip(indices.tolist(), term_indices[indices].tolist(), strict=True):
        own_index = own_indices[term_index]
        if term_index not in query_terms:
            query_terms[term_index] = QueryTerm(
                candidates.texts[own_index], terms[term_index].kind, boost_list[own_index], []
            )
        if index != own_index:
            expansion = Expansion(candidates.texts[index], weight_list[index], boost_list[index])
            query_terms[term_index].expansions.append(expansion)
    return list(query_terms.values())


def _check_query(query: str) -> None:
    if not isinstance(query, str) or not query.strip():
        raise InputError(f"query must be a string that is not blank, not {query!r:.40}")
    if len(query) > MAX_QUERY_LENGTH:
        raise InputError(f"query has {len(query):,} characters; the limit is {MAX_QUERY_LENGTH:,}")
    if _find_surrogate(query):
        raise InputError(f"query {query!a:.40} is not valid Unicode; pass it as UTF-8")


def expand_text(
    thesaurus: Thesaurus,
    query: str,
    weights: ExpansionWeights,
    field: str | None = None,
    max_clauses: int | None = None,
) -> ExpandedQuery:
    """Return the expansion of `query`. `expand_query` describes the arguments and errors."""
    _check_query(query)
    field = _DEFAULT_FIELD if field is None else field
    if not isinstance(field, str) or not field.strip() or _find_surrogate(field):
        raise SettingError(f"field must be the name of a field, not {field!a:.40}")
    max_clauses = _DEFAULT_MAX_CLAUSES if max_clauses is None else max_clauses
    check_range("max_clauses", max_clauses, 0, MAX_CLAUSE_LIMIT)
    candidates = find_candidates(thesaurus, query)
    terms = select_terms(candidates, weights, max_clauses) if candidates else []
    return ExpandedQuery(query, terms, build_search_query(query, terms, field))
