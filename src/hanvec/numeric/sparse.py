"""Ragged and sparse matrices in flat arrays, which Numba kernels can read."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class RaggedRows:
    """A sequence of variable-length lists, whose entries are weighted row indices of a matrix.

    A row index may occur more than once in a list, as the row of 看 does in the list for 看看.
    """

    offsets: NDArray[np.int64]
    """Shape (list count + 1,). List i has the entries from `offsets[i]` up to `offsets[i + 1]`."""
    rows: NDArray[np.int32]
    """Shape (entry count,). The row index of each entry."""
    weights: NDArray[np.float32]
    """Shape (entry count,). The weight of each entry."""

    @classmethod
    def from_lengths(cls, rows: ArrayLike, lengths: ArrayLike) -> Self:
        """Split the row indices `rows` into consecutive lists of `lengths`, with weights of 1."""
        rows = np.asarray(rows, np.int32)
        offsets = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)
        return cls(offsets, rows, np.ones(len(rows), np.float32))

    @classmethod
    def create_identity(cls, list_count: int) -> Self:
        """Return `list_count` lists, where list i contains only row i."""
        return cls.from_lengths(np.arange(list_count), np.ones(list_count, int))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, list_index: int) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        """Return views of the row indices and the weights of the list at `list_index`."""
        entry_slice = slice(self.offsets[list_index], self.offsets[list_index + 1])
        return self.rows[entry_slice], self.weights[entry_slice]

    @property
    def lengths(self) -> NDArray[np.int64]:
        """The entry count of each list."""
        return np.diff(self.offsets)

    @property
    def list_indices(self) -> NDArray[np.int64]:
        """For each entry, the index of the list that contains it."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @property
    def indices_in_list(self) -> NDArray[np.int64]:
        """For each entry, its index within its list."""
        return np.arange(len(self.rows)) - self.offsets[self.list_indices]

    def offset_rows(self, row_offset: int) -> Self:
        """Return the lists with `row_offset` added to every row index."""
        return replace(self, rows=self.rows + np.int32(row_offset))

    def scale_weights(self, factors: NDArray[Any]) -> Self:
        """Return the lists with the weights of list i multiplied by `factors[i]`."""
        return replace(self, weights=(self.weights * factors[self.list_indices]).astype(np.float32))

    def normalise_weights(self) -> Self:
        """Return the lists with the weights of each scaled to sum to 1, unless they sum to 0."""
        weight_sums = np.bincount(self.list_indices, self.weights, len(self))
        return self.scale_weights(1 / np.where(weight_sums, weight_sums, 1))

    def compose_with(self, other: "RaggedRows") -> "RaggedRows":
        """Return the lists with each row index r replaced by the entries of list r of `other`.

        For example, the characters of each word, composed with the components of each character,
        give the components of each word. All weights of the result are 1.
        """
        lengths = other.lengths[self.rows]
        # One list per entry of `self`, which repeats the start offset of its list in `other`.
        starts = RaggedRows.from_lengths(np.repeat(other.offsets[self.rows], lengths), lengths)
        rows = other.rows[starts.rows + starts.indices_in_list]
        return RaggedRows.from_lengths(rows, np.diff(starts.offsets[self.offsets]))

    def __add__(self, other: "RaggedRows") -> "RaggedRows":
        """Return the lists with list i of `other` appended to list i, for each i."""
        order = np.argsort(np.concatenate([self.list_indices, other.list_indices]), kind="stable")
        rows = np.concatenate([self.rows, other.rows])[order]
        weights = np.concatenate([self.weights, other.weights])[order]
        return RaggedRows(self.offsets + other.offsets, rows, weights)

    def concatenate_lists(self, other: "RaggedRows") -> "RaggedRows":
        """Return all the lists of `self`, followed by all the lists of `other`."""
        return RaggedRows(
            np.concatenate([self.offsets, self.offsets[-1] + other.offsets[1:]]),
            np.concatenate([self.rows, other.rows]),
            np.concatenate([self.weights, other.weights]),
        )

    def to_csr(self, column_count: int) -> Any:
        """Return a copy of the weights as a SciPy CSR array of shape (list count, `column_count`).

        Its product with a matrix of `column_count` rows gives the weighted row sum of each list.
        """
        from scipy.sparse import csr_array

        shape = (len(self), column_count)
        return csr_array((self.weights, self.rows, self.offsets), shape, copy=True)


class SparseRows(NamedTuple):
    """A CSR matrix with unsigned indices, for which Numba omits its negative-index check."""

    offsets: NDArray[np.uint64]
    """Shape (row count + 1,). Row i has the entries from `offsets[i]` up to `offsets[i + 1]`."""
    columns: NDArray[np.uint32]
    """Shape (entry count,). The column index of each entry."""
    values: NDArray[np.float32]
    """Shape (entry count,). The value of each entry."""

    @classmethod
    def from_csr(cls, matrix: Any) -> Self:
        """Convert the float32 SciPy CSR array `matrix`. The values are shared, not copied."""
        return cls(matrix.indptr.astype(np.uint64), matrix.indices.astype(np.uint32), matrix.data)

    def get_row(self, row_index: int) -> tuple[NDArray[np.uint32], NDArray[np.float32]]:
        """Return views of the column indices and the values of the row at `row_index`."""
        entry_slice = slice(self.offsets[row_index], self.offsets[row_index + 1])
        return self.columns[entry_slice], self.values[entry_slice]
