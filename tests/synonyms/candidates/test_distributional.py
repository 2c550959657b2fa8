"""Nearest-neighbour candidate miners."""

from unittest.mock import Mock

import numpy as np

from hanvec.numeric.linalg import normalise_rows
from hanvec.synonyms.candidates.base import merge_candidates
from hanvec.synonyms.candidates.distributional import (
    NearestNeighbourMiner,
    create_combined_miner,
    create_reranking_miner,
    create_vector_miner,
)
from hanvec.synonyms.pair_keys import unpack_pair_keys


def create_miner(neighbour_ids):
    """Return a miner of fixed lists, and the mock of its search."""
    neighbour_ids = np.array(neighbour_ids)
    search = Mock(return_value=(neighbour_ids, (neighbour_ids >= 0).astype(np.float32)))
    return NearestNeighbourMiner("fixed", search), search


def test_merged_candidates_are_sorted_distinct_and_exclude_padding():
    first_miner, _ = create_miner([[2], [-1], [0]])
    second_miner, _ = create_miner([[1], [0], [0]])
    pair_keys = merge_candidates([first_miner, second_miner])
    assert np.column_stack(unpack_pair_keys(pair_keys)).tolist() == [[0, 1], [0, 2]]


def test_pair_keys_and_scores_share_one_search():
    miner, search = create_miner([[1], [-1]])
    assert len(miner.find_pair_keys()) == 1
    assert miner.scores.tolist() == [[1], [0]]
    search.assert_called_once()


def test_reranking_complete_lists_equals_the_combined_search():
    context_svd, vectors = map(
        normalise_rows, np.random.default_rng(0).standard_normal((2, 30, 8), np.float32)
    )
    padded_miner, _ = create_miner([[(entry_id + 1) % 30, -1] for entry_id in range(30)])
    miners = [padded_miner, create_vector_miner(vectors, 29)]
    actual = create_reranking_miner(context_svd, vectors, miners)
    expected = create_combined_miner(context_svd, vectors, 29)
    assert actual.neighbour_ids.tolist() == expected.neighbour_ids.tolist()
    np.testing.assert_allclose(actual.scores, expected.scores, atol=1e-5)
