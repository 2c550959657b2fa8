"""The metrics and the ranking loss, against simple oracles."""

import numpy as np
import pytest
from scipy.special import log_softmax
from sklearn.metrics import ndcg_score

from hanvec.evaluation.retrieval.fitting import RankingLoss, build_example
from hanvec.evaluation.retrieval.index import SearchIndex
from hanvec.evaluation.retrieval.metrics import compute_metrics
from hanvec.evaluation.retrieval.search import score_expanded_query
from hanvec.synonyms.expansion.expander import find_candidates, select_terms
from hanvec.synonyms.expansion.weights import load_weights

from helpers.retrieval import build_thesaurus, list_documents

QUERIES = ["牛皮癣的药品", "甲亢，渔船", "银行 贷款 市场"]


def test_ndcg_equals_scikit_learns():
    rng = np.random.default_rng(0)
    for _ in range(20):
        scores = rng.permutation(40).astype(np.float32) + 1
        grades = rng.choice([0, 0, 0, 1, 3], 40)
        grade_by_id = {index: grade for index, grade in enumerate(grades.tolist()) if grade}
        expected = ndcg_score([grades], [scores], k=10)
        assert compute_metrics(scores, grade_by_id)[0] == pytest.approx(expected)


def test_ties_cutoffs_and_unmatched_documents():
    scores = np.array([0] + [1] * 200, np.float32)
    assert compute_metrics(scores, {0: 1, 2: 1, 100: 1, 101: 1})[1:] == (1 / 2, 2 / 4)
    assert compute_metrics(scores, {11: 1}) == (0, 0, 1)


def build_examples(index, weights):
    thesaurus = build_thesaurus()
    grades = dict.fromkeys(range(0, index.document_count, 7), 1.0)
    return [
        build_example(index, query, find_candidates(thesaurus, query), grades, weights)
        for query in QUERIES
    ]


def test_loss_uses_the_scores_of_the_expanded_query():
    weights = load_weights()
    weights = weights._replace(clause=weights.clause / 10)  # no clause is below the minimum weight
    index = SearchIndex(list_documents()[:60])
    examples = build_examples(index, weights)
    expected = 0
    for query, example in zip(QUERIES, examples, strict=True):
        scores = score_expanded_query(index, query, select_terms(example.candidates, weights))
        expected -= example.targets @ log_softmax(scores[scores > 0])
    loss, _ = RankingLoss(examples).compute_loss(np.concatenate([[0, 0], *weights]))
    assert loss == pytest.approx(expected, rel=1e-3)


def test_gradient_equals_finite_differences():
    weights = load_weights()
    compute_loss = RankingLoss(build_examples(SearchIndex(list_documents()), weights)).compute_loss
    parameters = np.concatenate([[0.1, -0.3], *weights])
    expected = [
        (compute_loss(parameters + step)[0] - compute_loss(parameters - step)[0]) / 2e-3
        for step in 1e-3 * np.eye(len(parameters))
    ]
    np.testing.assert_allclose(compute_loss(parameters)[1], expected, atol=5e-3)
