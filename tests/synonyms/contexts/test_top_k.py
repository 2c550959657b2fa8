"""The top-k search kernel, against dense matrix products."""

import numpy as np
import pytest
from scipy import sparse

from hanvec.parallel.executor import LocalExecutor
from hanvec.synonyms.contexts.top_k import find_top_k


@pytest.mark.parametrize("measure", ["lin", "cosine", "dice"])
@pytest.mark.parametrize(("row_count", "k"), [(1, 3), (65, 100), (700, 1), (700, 50)])
def test_top_k_matches_dense_computation(measure, row_count, k):
    rng = np.random.default_rng(row_count)
    # Column densities range from 1 to nearly 0, to exercise both the dense and the sparse path.
    is_nonzero = rng.random((row_count, 900)) < 1 / np.arange(1, 901) ** 0.8
    is_nonzero[row_count // 2] = False
    values = (is_nonzero * rng.uniform(0.1, 8, is_nonzero.shape)).astype(np.float32)
    weights = is_nonzero.astype(float) if measure == "dice" else values.astype(float)
    if measure == "cosine":
        weights /= np.linalg.norm(weights, axis=1, keepdims=True) + 1e-30
        expected = weights @ weights.T
    else:
        shared_sums = weights @ is_nonzero.T
        row_totals = weights.sum(1)
        expected = (shared_sums + shared_sums.T) / (row_totals + row_totals[:, None] + 1e-30)
    np.fill_diagonal(expected, 0)
    expected = np.pad(expected, [(0, 0), (0, k)])

    neighbour_ids, scores = find_top_k(sparse.csr_array(values), measure, k, LocalExecutor(2))
    np.testing.assert_allclose(scores, -np.sort(-expected)[:, :k], rtol=1e-4)
    np.testing.assert_allclose(np.take_along_axis(expected, neighbour_ids, 1), scores, rtol=1e-4)
    assert ((neighbour_ids == -1) == (scores == 0)).all()
    assert all(len(set(row[row >= 0])) == (row >= 0).sum() for row in neighbour_ids)
