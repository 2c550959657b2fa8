"""Rank correlations of many bootstrap resamples at once.

A resample is a column of `weights`: the number of times that it drew each pair. The values are
therefore sorted once for all columns, whereas `scipy.stats.bootstrap` sorts every resample. With
1,000 resamples of 297 to 960 pairs, this takes 3 to 8 times less CPU time than SciPy's vectorised
statistics, and gives the same intervals up to rounding error.

In every function, `weights` is float64 of shape (pair_count, resample_count), and the other arrays
have shape (pair_count,) unless stated otherwise.
"""

import numpy as np
from numpy.typing import NDArray

from hanvec.core.arrays import Float64Array, IndexArray


def compute_spearman(
    first: Float64Array, second: Float64Array, weights: Float64Array
) -> Float64Array:
    """Return Spearman's rho of `first` and `second` for each resample in `weights`.

    The result is NaN for a resample in which either variable is constant.
    """
    first_ranks = _compute_centred_ranks(first, weights)
    second_ranks = _compute_centred_ranks(second, weights)
    return _normalise_covariance(
        np.einsum("ij,ij,ij->j", weights, first_ranks, second_ranks),
        np.einsum("ij,ij,ij->j", weights, first_ranks, first_ranks),
        np.einsum("ij,ij,ij->j", weights, second_ranks, second_ranks),
    )


def compute_kendall(
    first: Float64Array, second: Float64Array, weights: Float64Array
) -> Float64Array:
    """Return Kendall's tau-b of `first` and `second` for each resample in `weights`.

    The result is NaN for a resample in which either variable is constant.
    """
    first_ranks = _compute_dense_ranks(first)
    second_ranks = _compute_dense_ranks(second)
    joint_ranks = _compute_dense_ranks(first_ranks * len(second_ranks) + second_ranks)
    first_untied_counts = _count_untied_pairs(first_ranks, weights)
    second_untied_counts = _count_untied_pairs(second_ranks, weights)
    # By inclusion-exclusion, the pairs that are tied in neither variable: concordant + discordant.
    fully_untied_counts = (
        first_untied_counts + second_untied_counts - _count_untied_pairs(joint_ranks, weights)
    )
    order = np.argsort(joint_ranks)
    discordant_counts = _count_inversions(second_ranks[order], weights[order])
    return _normalise_covariance(
        fully_untied_counts - 2 * discordant_counts, first_untied_counts, second_untied_counts
    )


def _compute_dense_ranks(values: NDArray[np.generic]) -> IndexArray:
    """Return the index of each of `values` among the sorted distinct values."""
    return np.searchsorted(np.unique(values), values)


def _sum_weights_by_rank(dense_ranks: IndexArray, weights: Float64Array) -> Float64Array:
    """Return the size of each group of tied values, with shape (rank_count, resample_count)."""
    order = np.argsort(dense_ranks)
    _, group_starts = np.unique(dense_ranks[order], return_index=True)
    return np.add.reduceat(weights[order], group_starts)


def _compute_centred_ranks(values: Float64Array, weights: Float64Array) -> Float64Array:
    """Return each value's average rank minus the mean rank, with the shape of `weights`."""
    dense_ranks = _compute_dense_ranks(values)
    tie_counts = _sum_weights_by_rank(dense_ranks, weights)
    return np.take(tie_counts.cumsum(0) - tie_counts / 2 - tie_counts.sum(0) / 2, dense_ranks, 0)


def _count_untied_pairs(dense_ranks: IndexArray, weights: Float64Array) -> Float64Array:
    """Return, for each resample, the number of pairs of observations with different ranks."""
    tie_counts = _sum_weights_by_rank(dense_ranks, weights)
    return np.asarray((weights.sum(0) ** 2 - np.square(tie_counts).sum(0)) / 2)


def _count_inversions(dense_ranks: IndexArray, weights: Float64Array) -> Float64Array:
    """Return, for each resample, the number of pairs in which the higher rank comes first.

    A pair is counted at the most significant bit in which its ranks differ: the ranks have the same
    prefix above that bit, and the earlier one has the bit set.
    """
    inversion_counts = np.zeros(weights.shape[1])
    for bit in range(int(dense_ranks.max()).bit_length()):
        order = np.argsort(dense_ranks >> (bit + 1), stable=True)
        prefixes = dense_ranks[order] >> (bit + 1)
        is_set = ((dense_ranks[order] >> bit) & 1).astype(bool)
        # Row k is the total weight of the first k observations that have the bit set.
        cumulative_weights = np.concatenate(
            [np.zeros_like(weights[:1]), weights[order[is_set]].cumsum(0)]
        )
        preceding_set_counts = is_set.cumsum() - is_set
        # For each observation with the bit clear: the start of its prefix group, and the weight of
        # the observations between that start and itself that have the bit set.
        group_starts = np.searchsorted(prefixes, prefixes[~is_set])
        inverted_weights = (
            cumulative_weights[preceding_set_counts[~is_set]]
            - cumulative_weights[preceding_set_counts[group_starts]]
        )
        inversion_counts += np.einsum("ij,ij->j", weights[order[~is_set]], inverted_weights)
    return inversion_counts


def _normalise_covariance(
    covariance: Float64Array, first_variance: Float64Array, second_variance: Float64Array
) -> Float64Array:
    """Return the correlation, or NaN for a variance of 0. Arrays have shape (resample_count,)."""
    with np.errstate(invalid="ignore"):
        return np.asarray(covariance / np.sqrt(first_variance * second_variance))
