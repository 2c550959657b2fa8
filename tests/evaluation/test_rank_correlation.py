"""Rank correlations of weighted resamples."""

import numpy as np
import pytest
from scipy import stats

from hanvec.evaluation.rank_correlation import compute_kendall, compute_spearman


@pytest.mark.filterwarnings("ignore::scipy.stats.ConstantInputWarning")
@pytest.mark.parametrize("distinct_value_count", [2, 7, 1000])
@pytest.mark.parametrize("pair_count", [3, 20, 130])
def test_resample_correlations_match_scipy(pair_count, distinct_value_count):
    rng = np.random.default_rng(pair_count)
    first, second = rng.integers(distinct_value_count, size=(2, pair_count)) / 4
    resamples = rng.integers(pair_count, size=(30, pair_count))
    draw_counts = [np.bincount(indices, minlength=pair_count) for indices in resamples]
    weights = np.array(draw_counts, float).T
    for hanvec_function, scipy_function in [
        (compute_spearman, stats.spearmanr),
        (compute_kendall, stats.kendalltau),
    ]:
        expected = [
            scipy_function(first[indices], second[indices]).statistic for indices in resamples
        ]
        np.testing.assert_allclose(hanvec_function(first, second, weights), expected, atol=1e-12)
