"""Inference with gradient-boosted trees, stored as complete binary trees of equal depth."""

from typing import NamedTuple, Self

import numpy as np

from hanvec.core.arrays import Float32Array, Int32Array
from hanvec.numeric.jit import kernel
from hanvec.storage.reader import NamedArrays
from hanvec.synonyms.validation import check_indices, check_shape

_ROWS_PER_TILE = 64


@kernel
def _add_leaf_values(
    features: Float32Array,
    columns: Int32Array,
    thresholds: Float32Array,
    leaf_values: Float32Array,
    nodes: Int32Array,
    output: Float32Array,
) -> None:
    """`nodes` is a buffer for one tile of rows, which descend a tree together, without branches."""
    split_count = columns.shape[1]
    for start in range(0, len(output), len(nodes)):
        row_count = min(len(nodes), len(output) - start)
        for tree in range(len(columns)):
            for row in range(row_count):
                nodes[row] = 0
            while nodes[0] < split_count:
                for row in range(row_count):
                    node = np.uint32(nodes[row])
                    value = features[np.uint64(start + row), np.uint32(columns[tree, node])]
                    nodes[row] = 2 * node + 1 + (value > thresholds[tree, node])
            for row in range(row_count):
                output[start + row] += leaf_values[tree, nodes[row] - split_count]


class BoostedTrees(NamedTuple):
    """A sum of trees. Node i has the children 2i + 1 and, above its threshold, 2i + 2."""

    columns: Int32Array
    """Shape (trees, 2 ** depth - 1): the feature that each node tests."""
    thresholds: Float32Array
    leaf_values: Float32Array
    """Shape (trees, 2 ** depth)."""

    @classmethod
    def from_arrays(cls, arrays: NamedArrays, prefix: str, feature_count: int) -> Self:
        """Read the trees whose names in `arrays` start with `prefix`.

        Raises ValueError if they are malformed, and KeyError if an array is missing.
        """
        trees = cls(*(np.array(arrays[f"{prefix}_{field}"]) for field in cls._fields))
        check_shape(f"{prefix}_leaf_values", trees.leaf_values, (None, None))
        tree_count, leaf_count = trees.leaf_values.shape
        if leaf_count.bit_count() != 1:
            raise ValueError(f"trees '{prefix}' have {leaf_count} leaves; expected a power of 2")
        check_shape(f"{prefix}_columns", trees.columns, (tree_count, leaf_count - 1))
        check_shape(f"{prefix}_thresholds", trees.thresholds, trees.columns.shape)
        check_indices(f"{prefix}_columns", trees.columns, np.int32, 0, feature_count)
        return trees

    def to_arrays(self, prefix: str) -> NamedArrays:
        """Return the arrays that `from_arrays` reads."""
        return {f"{prefix}_{field}": array for field, array in self._asdict().items()}

    def compute_logits(self, features: Float32Array) -> Float32Array:
        """Return the sum of the leaf values for each row of `features`."""
        output = np.zeros(len(features), np.float32)
        nodes = np.empty(_ROWS_PER_TILE, np.int32)
        _add_leaf_values(np.ascontiguousarray(features), *self, nodes, output)
        return output
