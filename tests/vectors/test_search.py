"""Batched nearest-neighbour search, compared with a full sort."""

import numpy as np
import pytest

from hanvec.vectors import search


@pytest.mark.parametrize("seed", range(40))
def test_find_nearest_matches_stable_sort(monkeypatch, seed):
    rng = np.random.default_rng(seed)
    monkeypatch.setattr(search, "_SCORE_BUFFER_SIZE", int(rng.choice([50, 3000, 1 << 22])))
    monkeypatch.setattr(search, "_MAX_QUERY_BATCH_SIZE", 16)
    row_count = int(rng.choice([1, 9, 700, 3000]))
    topn = int(rng.choice([1, 4, 60, 5000]))
    # Axis-aligned queries make every dot product exact, and a small value range causes many ties.
    value_bound = rng.choice([1, 5, 999])
    vectors = rng.integers(-value_bound, value_bound, (row_count, 6)).astype("f4")
    norms = 2.0 ** rng.integers(0, 3, row_count, np.int8).astype("f4")
    queries = np.eye(6, dtype="f4")[rng.integers(6, size=rng.integers(1, 40))]
    cosines = queries @ vectors.T / norms
    expected_rows = np.argsort(-cosines, stable=True)[:, :topn]
    rows, scores = search.find_nearest(vectors, norms, 4 * queries, topn)
    np.testing.assert_array_equal(rows, expected_rows)
    np.testing.assert_array_equal(scores, np.take_along_axis(cosines, expected_rows, 1))


def test_find_nearest_other_rows_excludes_query_row_among_duplicates():
    rows, _ = search.find_nearest_other_rows(np.ones((5, 3), "f4"), 2)
    assert rows.tolist() == [[1, 2], [0, 2], [0, 1], [0, 1], [0, 1]]
