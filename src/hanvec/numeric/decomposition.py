"""Matrix decompositions and linear maps between embeddings."""

from typing import Any

import numpy as np

from hanvec.core.arrays import Float32Array
from hanvec.core.threads import map_threads

_SVD_OVERSAMPLING = 16
_SVD_POWER_ITERATION_COUNT = 2
_RELATIVE_RIDGE_PENALTY = 0.1


def _multiply_sparse_dense(matrix: Any, dense: Float32Array, thread_count: int) -> Float32Array:
    """Return the sparse `matrix` @ `dense`, which is the same for any `thread_count`."""
    column_blocks = np.array_split(dense, min(thread_count, dense.shape[1]), axis=1)
    return np.hstack(list(map_threads(matrix.dot, column_blocks, thread_count)))


def compute_randomised_svd(
    matrix: Any, rank: int, thread_count: int = 1
) -> tuple[Float32Array, Float32Array]:
    """Return the top `rank` left singular vectors of a sparse `matrix`, and the squared values.

    Both are in ascending order of singular value. There are at most as many as `matrix` has rows.
    """
    row_count = matrix.shape[0]
    basis_shape = row_count, min(rank + _SVD_OVERSAMPLING, row_count)
    basis: Any = np.random.default_rng(0).standard_normal(basis_shape, np.float32)
    projected = _multiply_sparse_dense(matrix.T, basis, thread_count)
    for _ in range(_SVD_POWER_ITERATION_COUNT):
        basis = np.linalg.qr(_multiply_sparse_dense(matrix, projected, thread_count)).Q
        projected = _multiply_sparse_dense(matrix.T, basis, thread_count)
    eigenvalues, eigenvectors = np.linalg.eigh(projected.T @ projected)
    return basis @ eigenvectors[:, -rank:], eigenvalues[-rank:].clip(0)


def fit_rotation(source: Float32Array, target: Float32Array) -> Float32Array:
    """Return the orthogonal matrix R that brings `source` @ R nearest to `target` (Procrustes)."""
    left, _, right = np.linalg.svd(source.T @ target, full_matrices=False)
    return np.asarray(left @ right)


def fit_ridge_regression(source: Float32Array, target: Float32Array) -> Float32Array:
    """Return the matrix that maps the rows of `source` to those of `target`, with an L2 penalty."""
    gram_matrix = source.T @ source
    gram_matrix[np.diag_indices_from(gram_matrix)] += (
        _RELATIVE_RIDGE_PENALTY * gram_matrix.diagonal().mean()
    )
    return np.linalg.solve(gram_matrix, source.T @ target)
