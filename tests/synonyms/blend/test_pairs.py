"""Batch operations on pairs of rows, against NumPy and plain Python."""

import random
from itertools import combinations

import numpy as np
from scipy import sparse

from hanvec.numeric.sparse import SparseRows
from hanvec.synonyms.blend.pairs import compute_dot_products, compute_overlaps, select_top_k
from hanvec.synonyms.pair_keys import pack_pair_keys


def test_overlaps_and_dot_products_match_numpy():
    rng = np.random.default_rng(0)
    shape = 2, 30, 37
    left, right = (rng.random(shape) * (rng.random(shape) < 0.3)).astype(np.float32)
    left_ids, right_ids = rng.integers(30, size=(2, 400))
    left_rows, right_rows = left[left_ids], right[right_ids]
    terms = [left_rows * (right_rows > 0), right_rows * (left_rows > 0), left_rows * right_rows]
    expected = np.stack(terms).sum(2).T
    sparse_matrices = [SparseRows.from_csr(sparse.csr_array(matrix)) for matrix in (left, right)]
    overlaps = compute_overlaps(*sparse_matrices, 37, left_ids, right_ids)
    np.testing.assert_allclose(overlaps, expected, rtol=1e-5)
    dot_products = compute_dot_products(left, right, left_ids, right_ids)
    np.testing.assert_allclose(dot_products, expected[:, 2], rtol=1e-5)


def test_select_top_k_ranks_both_directions_except_excluded_pairs():
    pairs = random.Random(0).sample(list(combinations(range(12), 2)), 25)
    excluded_pairs = pairs[:5]
    scores = np.random.default_rng(0).random(25, np.float32)
    pair_keys = pack_pair_keys(*np.array(pairs).T)
    neighbour_ids, top_scores = select_top_k(13, pair_keys, scores, 4, excluded_pairs)
    for entry_id in range(13):
        candidates = [
            (score, target)
            for pair, score in zip(pairs, scores, strict=True)
            for source, target in (pair, pair[::-1])
            if source == entry_id and (source, target) not in excluded_pairs
        ]
        expected = (sorted(candidates, reverse=True) + [(0, -1)] * 4)[:4]
        assert list(zip(top_scores[entry_id], neighbour_ids[entry_id], strict=True)) == expected
