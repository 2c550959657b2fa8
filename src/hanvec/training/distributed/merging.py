"""Merging all workers' deltas for a row into one delta.

While each delta is small, their sum is correct. Once each worker has corrected the row's whole
error, the sum overshoots and the mean is correct. This saturation takes a few dozen accesses in a
few principal directions, which all rows share, and thousands in the residual directions. The two
subspaces are therefore scaled separately.
"""

from collections.abc import Sequence

import numpy as np

from hanvec.core.arrays import Float32Array, iter_slices
from hanvec.training.distributed.deltas import Deltas, encode_deltas, sum_deltas

# The cumulative step size (access count times learning rate) that corrects most of a row's error.
_PRINCIPAL_SATURATION = 2.4
_RESIDUAL_SATURATION = 100.0
# There is one principal direction for this many dimensions, up to the maximum.
_DIMENSIONS_PER_PRINCIPAL_DIRECTION = 6
_MAX_PRINCIPAL_DIRECTIONS = 16
_BASIS_SAMPLE_ROW_COUNT = 1024
_POWER_ITERATIONS_PER_MERGE = 2
# Few enough rows to stay in the cache.
_ROWS_PER_PROJECTION = 256


class DeltaMerger:
    """Merges the deltas of `worker_count` workers for one weight matrix with `dim` columns."""

    def __init__(self, dim: int, worker_count: int) -> None:
        self._worker_count = worker_count
        direction_count = min(
            _MAX_PRINCIPAL_DIRECTIONS, -(-dim // _DIMENSIONS_PER_PRINCIPAL_DIRECTION)
        )
        random_basis = np.random.default_rng(0).standard_normal((dim, direction_count), np.float32)
        self._principal_basis = np.linalg.qr(random_basis)[0]

    def _update_principal_basis(self, sums: Float32Array) -> None:
        """Move the basis towards the directions in which `sums` is largest, which drift slowly."""
        sample = sums[:: max(1, len(sums) // _BASIS_SAMPLE_ROW_COUNT)]
        for _ in range(_POWER_ITERATIONS_PER_MERGE):
            self._principal_basis = np.linalg.qr(sample.T @ (sample @ self._principal_basis))[0]

    def _compute_scale_factors(self, step_sizes: Float32Array, saturation: float) -> Float32Array:
        """Return the factor for each row's sum, which falls from 1 to 1 / worker count."""
        factors: Float32Array = 1 / (
            1 - (self._worker_count - 1) * np.expm1(-step_sizes / saturation)
        )
        return factors

    def merge_deltas(
        self, worker_deltas: Sequence[Deltas], cumulative_step_sizes: Float32Array
    ) -> Deltas:
        """Return one delta for each row in `worker_deltas`, and update the principal basis.

        `cumulative_step_sizes` has, for every row of the matrix, one worker's access count since
        the row's last synchronisation times the row's learning rate.
        """
        rows, sums = sum_deltas(worker_deltas)
        self._update_principal_basis(sums)
        step_sizes = cumulative_step_sizes[rows]
        principal_factors = self._compute_scale_factors(step_sizes, _PRINCIPAL_SATURATION)
        residual_factors = self._compute_scale_factors(step_sizes, _RESIDUAL_SATURATION)
        # Shrink the principal components first, so that scaling whole rows completes both factors.
        shrinkage = (1 - principal_factors / residual_factors)[:, None]
        basis = self._principal_basis
        for span in iter_slices(len(sums), _ROWS_PER_PROJECTION):
            sums[span] -= (sums[span] @ basis * shrinkage[span]) @ basis.T
        return encode_deltas(rows, sums, residual_factors)
