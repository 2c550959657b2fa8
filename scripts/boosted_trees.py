"""Fit boosted trees with scikit-learn, and convert them to hanvec's arrays."""

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from hanvec.synonyms.strict.trees import BoostedTrees

TREE_DEPTH = 5
TREE_COUNT = 250


def convert_trees(model: HistGradientBoostingClassifier) -> BoostedTrees:
    """Return the trees of `model` as complete trees, with its baseline in the first one."""
    split_count = 2**TREE_DEPTH - 1
    shape = len(model._predictors), 2 * split_count + 1
    columns, thresholds = np.zeros(shape, np.int32), np.zeros(shape, np.float32)
    values = np.zeros(shape, np.float32)
    for tree, (predictor,) in enumerate(model._predictors):
        nodes = [predictor.nodes[0]]
        for index in range(split_count):
            node = nodes[index]
            # Both children of a leaf are the leaf itself.
            children = predictor.nodes[[node["left"], node["right"]]]
            nodes += [node, node] if node["is_leaf"] else list(children)
        columns[tree] = [node["feature_idx"] for node in nodes]
        thresholds[tree] = [node["num_threshold"] for node in nodes]
        values[tree] = [node["value"] for node in nodes]
    values[0] += model._baseline_prediction.item()
    return BoostedTrees(
        columns[:, :split_count].copy(),
        thresholds[:, :split_count].copy(),
        values[:, split_count:].copy(),
    )


def fit_trees(features: np.ndarray, is_positive: np.ndarray, weights: np.ndarray) -> BoostedTrees:
    """Return boosted trees that predict `is_positive`, with `weights` for the examples."""
    model = HistGradientBoostingClassifier(
        learning_rate=0.09,
        max_iter=TREE_COUNT,
        max_depth=TREE_DEPTH,
        max_leaf_nodes=20,
        l2_regularization=5,
        max_features=0.15,
        max_bins=63,
        early_stopping=False,
        random_state=0,
    )
    return convert_trees(model.fit(features, is_positive, weights))
