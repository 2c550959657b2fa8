"""Scoring a model on word pairs."""

import pytest
from scipy import stats

import hanvec

# Five pairs of trained words, one with a composed word, and one with a word that has no vector.
SCORED_PAIRS = [
    ("医生", "护士", 9.5),
    ("足球", "篮球", 8.0),
    ("河流", "银行", 1.5),
    ("湖泊", "海洋", 7.0),
    ("医院", "裁判", 2.0),
    ("医药", "药品", 9.0),
    ("xyz", "河流", 0.5),
]


def test_correlations_match_scipy_on_the_covered_pairs(model, write_gold_file):
    text = "".join(f"{first}\t{second}\t{score}\n" for first, second, score in SCORED_PAIRS)
    (result,) = hanvec.evaluate(model, write_gold_file(text))
    assert (result.total, result.trained.covered, result.composed.covered) == (7, 5, 6)
    for correlations in (result.trained, result.composed):
        covered_pairs = SCORED_PAIRS[: correlations.covered]
        human_scores = [score for _, _, score in covered_pairs]
        cosines = [model.similarity(first, second) for first, second, _ in covered_pairs]
        expected_rho = stats.spearmanr(human_scores, cosines).statistic
        expected_tau = stats.kendalltau(human_scores, cosines).statistic
        assert correlations.spearman.value == pytest.approx(expected_rho)
        assert correlations.kendall.value == pytest.approx(expected_tau)

    human_scores = [score for _, _, score in SCORED_PAIRS[:6]]
    character_overlaps = [0, 1 / 3, 0, 0, 0, 1 / 3]
    expected_rho = stats.spearmanr(human_scores, character_overlaps).statistic
    assert result.composed.overlap.value == pytest.approx(expected_rho)


def test_correlation_is_none_without_covered_pairs(model, write_gold_file):
    (result,) = hanvec.evaluate(model, write_gold_file("cat dog 1\ncat car 2\nsun sky 3\n"))
    assert (result.trained.covered, result.trained.spearman) == (0, None)
