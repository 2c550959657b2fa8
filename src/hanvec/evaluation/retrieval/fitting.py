"""Fitting expansion weights on judged queries, by a softmax loss over their top documents."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from hanvec.core.arrays import Float32Array, Float64Array, IndexArray
from hanvec.evaluation.retrieval.index import SearchIndex
from hanvec.evaluation.retrieval.search import (
    match_clause,
    rank_documents,
    score_expanded_query,
    score_match_query,
)
from hanvec.synonyms.expansion.candidates import Candidates
from hanvec.synonyms.expansion.expander import select_terms
from hanvec.synonyms.expansion.query import TEXT_BOOST
from hanvec.synonyms.expansion.weights import MAX_COEFFICIENT, ExpansionWeights

_PLAIN_POOL_SIZE = 40
_EXPANDED_POOL_SIZE = 100
# The precision of the Gaussian prior on each coefficient, in units of one query's loss.
_PRIOR_PRECISION = 4.0
# The softmax's inverse temperature is a fitted power of the query's total IDF over this value.
_TYPICAL_TOTAL_IDF = 25.0
_INITIAL_TEMPERATURE_PARAMETERS = (0.0, -0.5)
_MAX_ITERATIONS = 60


class Example(NamedTuple):
    """A query's candidates, and their matches in a pool of documents that has a relevant one."""

    candidates: Candidates
    text_scores: Float32Array
    """For each pooled document, the score of the clause with the query's own text."""
    targets: Float64Array
    """For each pooled document, its share of the pool's relevance grades."""
    match_documents: IndexArray
    """For each match, its index in the pool. The matches are sorted by document and clause."""
    match_clauses: IndexArray
    match_scores: Float32Array


def build_example(
    index: SearchIndex,
    text: str,
    candidates: Candidates,
    grades: Mapping[int, float],
    weights: ExpansionWeights,
) -> Example | None:
    """Pool the top documents for the query `text`, without expansion and with `weights`.

    `grades` has the relevance of each relevant document. Returns None if none is in the pool.
    """
    text_scores = score_match_query(index, text)
    expanded_scores = score_expanded_query(index, text, select_terms(candidates, weights))
    pool = np.union1d(
        rank_documents(text_scores, _PLAIN_POOL_SIZE),
        rank_documents(expanded_scores, _EXPANDED_POOL_SIZE),
    ).astype(np.int32)
    targets = np.array([grades.get(document_id, 0.0) for document_id in pool.tolist()])
    if not targets.any():
        return None
    scores = np.zeros((len(candidates.texts), len(pool)), np.float32)
    for clause_index in np.flatnonzero(
        ~(candidates.is_rejected | candidates.is_duplicate)
    ).tolist():
        clause_text = candidates.texts[clause_index]
        term = candidates.terms[candidates.term_indices[clause_index]]
        is_phrase = term.kind != "word" or clause_text != term.texts[0]
        document_ids, match_scores = match_clause(index, clause_text, is_phrase=is_phrase)
        if len(document_ids):
            offsets = document_ids[:-1].searchsorted(pool)
            scores[clause_index] = match_scores[offsets] * (document_ids[offsets] == pool)
    documents, clauses = np.nonzero(scores.T)
    return Example(
        candidates,
        text_scores[pool] * np.float32(TEXT_BOOST),
        targets / targets.sum(),
        documents,
        clauses,
        scores[clauses, documents] * candidates.idf_ratios[clauses],
    )


class RankingLoss:
    """The summed cross-entropy of `examples`, whose arrays it concatenates."""

    def __init__(self, examples: Sequence[Example]) -> None:
        candidates = [example.candidates for example in examples]
        self._word_features = np.concatenate([item.word_features for item in candidates])
        self._clause_features = np.concatenate([item.clause_features for item in candidates])
        self._is_equivalent = np.concatenate([item.is_equivalent for item in candidates])
        self._text_scores = np.concatenate([example.text_scores for example in examples])
        self._targets = np.concatenate([example.targets for example in examples])
        self._match_scores = np.concatenate([example.match_scores for example in examples])

        pool_sizes = [len(example.targets) for example in examples]
        self._pool_starts = np.cumsum([0, *pool_sizes[:-1]])
        self._query_indices = np.repeat(np.arange(len(examples)), pool_sizes)
        clause_starts = np.cumsum([0, *(len(item.texts) for item in candidates[:-1])])
        match_counts = [len(example.match_scores) for example in examples]
        self._documents = np.concatenate([example.match_documents for example in examples])
        self._documents += np.repeat(self._pool_starts, match_counts)
        self._clauses = np.concatenate([example.match_clauses for example in examples])
        self._clauses += np.repeat(clause_starts, match_counts)
        # A group is the matches of one term in one document, of which only the best counts.
        terms = np.concatenate([item.term_indices for item in candidates])[self._clauses]
        is_group_start = (np.diff(self._documents, prepend=-1) | np.diff(terms, prepend=-1)) != 0
        self._group_starts = np.flatnonzero(is_group_start)
        self._group_indices = np.cumsum(is_group_start) - 1
        total_idfs = [sum(t.idf for t in item.terms if t.kind == "word") for item in candidates]
        self._log_idfs = np.log(np.divide(total_idfs, _TYPICAL_TOTAL_IDF))[self._query_indices]

    def split_parameters(self, parameters: Float64Array) -> tuple[Float64Array, ExpansionWeights]:
        """Return the two temperature parameters at the start of `parameters`, and the weights."""
        word, clause = np.split(parameters[2:].astype(np.float32), [self._word_features.shape[1]])
        return parameters[:2], ExpansionWeights(word, clause)

    def compute_loss(self, parameters: Float64Array) -> tuple[float, Float64Array]:
        """Return the loss at `parameters`, and its gradient."""
        (log_scale, exponent), weights = self.split_parameters(parameters)
        clause_weights = weights.compute_clause_weights(self._clause_features, self._is_equivalent)
        boosts = weights.compute_importances(self._word_features) * clause_weights
        match_scores = boosts[self._clauses] * self._match_scores
        is_best = (
            match_scores
            == np.maximum.reduceat(match_scores, self._group_starts)[self._group_indices]
        )
        match_scores *= is_best
        match_scores /= np.bincount(self._group_indices, is_best)[self._group_indices]
        scores = self._text_scores + np.bincount(self._documents, match_scores, len(self._targets))

        scales = np.exp(log_scale + exponent * self._log_idfs)
        logits = scores * scales
        logits -= np.maximum.reduceat(logits, self._pool_starts)[self._query_indices]
        exponentials = np.exp(logits)
        partitions = np.add.reduceat(exponentials, self._pool_starts)
        loss = np.log(partitions).sum() - self._targets @ logits

        logit_gradients = exponentials / partitions[self._query_indices] - self._targets
        match_gradients = (logit_gradients * scales)[self._documents] * match_scores
        log_boost_gradients = np.bincount(self._clauses, match_gradients, len(boosts)).astype(
            np.float32
        )
        scale_gradients = logit_gradients * logits
        return float(loss), np.concatenate(
            [
                [scale_gradients.sum(), scale_gradients @ self._log_idfs],
                log_boost_gradients @ self._word_features,
                (log_boost_gradients * (1 - clause_weights)) @ self._clause_features,
            ]
        )


def fit_weights(examples: Sequence[Example], prior: ExpansionWeights) -> ExpansionWeights:
    """Return the weights that best rank `examples`. With few examples, they stay near `prior`."""
    if not examples:
        return prior
    ranking_loss = RankingLoss(examples)
    initial_parameters = np.concatenate([_INITIAL_TEMPERATURE_PARAMETERS, *prior])

    def compute_objective(parameters: Float64Array) -> tuple[float, Float64Array]:
        loss, gradient = ranking_loss.compute_loss(parameters)
        deviations = parameters - initial_parameters
        loss += _PRIOR_PRECISION / 2 * float(deviations @ deviations)
        return loss / len(examples), (gradient + _PRIOR_PRECISION * deviations) / len(examples)

    result = minimize(
        compute_objective,
        initial_parameters,
        jac=True,
        method="L-BFGS-B",
        bounds=[(-MAX_COEFFICIENT, MAX_COEFFICIENT)] * len(initial_parameters),
        options={"maxiter": _MAX_ITERATIONS, "ftol": 1e-5},
    )
    return ranking_loss.split_parameters(result.x)[1]
