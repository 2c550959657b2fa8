"""Inference with boosted trees, against a recursive descent."""

import numpy as np
import pytest

from hanvec.synonyms.strict.trees import BoostedTrees


def create_trees(rng):
    columns = rng.integers(5, size=(6, 7), dtype=np.int32)
    return BoostedTrees(columns, rng.random((6, 7), np.float32), rng.random((6, 8), np.float32))


def find_leaf_value(trees, tree, row, node=0):
    if node >= 7:
        return trees.leaf_values[tree, node - 7]
    is_above = row[trees.columns[tree, node]] > trees.thresholds[tree, node]
    return find_leaf_value(trees, tree, row, 2 * node + (2 if is_above else 1))


@pytest.mark.parametrize("row_count", [0, 1, 64, 150])
def test_logits_are_the_sums_of_the_leaf_values(row_count):
    rng = np.random.default_rng(0)
    trees = BoostedTrees.from_arrays(create_trees(rng).to_arrays("test"), "test", 5)
    features = rng.random((row_count, 5), np.float32)
    expected = [sum(find_leaf_value(trees, tree, row) for tree in range(6)) for row in features]
    assert trees.compute_logits(features).tolist() == pytest.approx(expected)


def test_column_beyond_the_features_raises_value_error():
    arrays = create_trees(np.random.default_rng(0)).to_arrays("test")
    with pytest.raises(ValueError, match="'test_columns' has values from 0 to 4; expected 0 to 3"):
        BoostedTrees.from_arrays(arrays, "test", 4)
