"""The scores that a Lucene server gives to plain and expanded queries."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from hanvec.core.arrays import Float32Array, IndexArray
from hanvec.evaluation.retrieval.index import Matches, SearchIndex
from hanvec.synonyms.expansion.query import TEXT_BOOST, QueryTerm
from hanvec.text.analysis import analyse_text


def sum_matches(index: SearchIndex, clauses: Iterable[tuple[Matches, float]]) -> Float32Array:
    """Return each document's sum of the scores of `clauses`, each multiplied by its boost."""
    scores = np.zeros(index.document_count, np.float32)
    for matches, boost in clauses:
        np.add.at(scores, matches.document_ids, matches.scores * np.float32(boost))
    return scores


def score_plain_query(index: SearchIndex, text: str) -> Float32Array:
    """Return each document's BM25 score for the distinct tokens of `text`."""
    tokens = dict.fromkeys(analyse_text(text, index.tokens))
    return sum_matches(index, ((index.match_phrase((token,)), 1) for token in tokens))


def score_match_query(index: SearchIndex, text: str) -> Float32Array:
    """Return the scores of a `match` query, in which a token counts as often as it occurs."""
    counts = Counter(analyse_text(text, index.tokens))
    return sum_matches(index, ((index.match_phrase((t,)), count) for t, count in counts.items()))


def match_clause(index: SearchIndex, text: str, *, is_phrase: bool) -> Matches:
    """Return the matches of `text` as a `match_phrase` query, or else as a `match` query."""
    tokens = analyse_text(text, index.tokens)
    if is_phrase or len(tokens) == 1:
        return index.match_phrase(tuple(tokens))
    scores = score_match_query(index, text)
    document_ids = np.flatnonzero(scores > 0).astype(np.int32)
    return Matches(document_ids, scores[document_ids])


def score_expanded_query(index: SearchIndex, text: str, terms: Sequence[QueryTerm]) -> Float32Array:
    """Return each document's score for `build_search_query` of `text` and `terms`."""
    scores = score_match_query(index, text) * np.float32(TEXT_BOOST)
    for term in terms:
        matches = match_clause(index, term.text, is_phrase=term.kind != "word")
        term_scores = sum_matches(index, [(matches, term.boost)])
        for expansion in term.expansions:
            matches = match_clause(index, expansion.text, is_phrase=True)
            np.maximum.at(term_scores, matches.document_ids, matches.scores * expansion.boost)
        scores += term_scores
    return scores


def rank_documents(scores: Float32Array, count: int) -> IndexArray:
    """Return the ids of the `count` best matches. As in Lucene, the lower id wins a tie."""
    document_ids = np.flatnonzero(scores > 0)
    if len(document_ids) > count:
        match_scores = scores[document_ids]
        document_ids = document_ids[match_scores >= np.partition(match_scores, -count)[-count]]
    return document_ids[np.argsort(-scores[document_ids], stable=True)[:count]]
