"""Computing, summing and applying the deltas that workers exchange, encoded as bfloat16."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numba import uint32, uint64
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from hanvec.core.arrays import Float32Array, IndexArray, Int32Array
from hanvec.numeric.jit import inlined, kernel


class Deltas(NamedTuple):
    """Changes to some rows of one weight matrix."""

    rows: Int32Array
    """Shape (n,), without duplicates."""
    values: NDArray[np.uint16]
    """bfloat16 bit patterns, shape (n, dim)."""


@inlined
def _encode_bfloat16(value: Any) -> Any:
    """Return the upper 16 bits of the float32 `value`, rounded to nearest."""
    return np.uint16(uint32(np.float32(value).view(np.uint32) + uint32(0x8000)) >> uint32(16))


@inlined
def _decode_bfloat16(bits: Any) -> Any:
    return np.uint32(uint32(bits) << uint32(16)).view(np.float32)


@kernel
def _subtract_rows(
    flat_local_weights: Float32Array,
    row_stride: int,
    synchronised_weights: Float32Array,
    rows: Int32Array,
    output: Deltas,
) -> int:
    """Write the non-zero differences of local and synchronised rows, and return their number.

    Args:
        flat_local_weights: float32, one-dimensional; row r starts at `r * row_stride`.
        row_stride: The distance between local rows, in elements.
        synchronised_weights: float32, shape (row count, dim).
        rows: int32, shape (n,); the rows to compare.
        output: Buffers for n rows.
    """
    changed_count = 0
    for row in rows:
        local_row = flat_local_weights[row * row_stride :]
        synchronised_row = synchronised_weights[row]
        encoded_delta = output.values[changed_count]
        combined_bits = uint32(0)
        for column in range(uint64(len(encoded_delta))):
            encoded_delta[column] = _encode_bfloat16(local_row[column] - synchronised_row[column])
            combined_bits = uint32(combined_bits | encoded_delta[column])
        output.rows[changed_count] = row
        changed_count += combined_bits != 0
    return changed_count


@kernel
def _apply_deltas(
    flat_local_weights: Float32Array,
    row_stride: int,
    synchronised_weights: Float32Array,
    deltas: Deltas,
) -> None:
    """Add `deltas` to the synchronised rows, and copy the results to the local rows.

    The first three arguments are as in `_subtract_rows`.
    """
    for index, row in enumerate(deltas.rows):
        local_row = flat_local_weights[row * row_stride :]
        synchronised_row = synchronised_weights[row]
        encoded_delta = deltas.values[index]
        for column in range(uint64(len(encoded_delta))):
            value = synchronised_row[column] + _decode_bfloat16(encoded_delta[column])
            local_row[column] = synchronised_row[column] = value


@kernel
def _accumulate_deltas(
    encoded_deltas: NDArray[np.uint16], sum_indices: IndexArray, sums: Float32Array
) -> None:
    """Add row i of `encoded_deltas` (uint16, (n, dim)) to `sums[sum_indices[i]]` (float32)."""
    for index, sum_index in enumerate(sum_indices):
        encoded_delta = encoded_deltas[index]
        row_sum = sums[sum_index]
        for column in range(uint64(len(row_sum))):
            row_sum[column] += _decode_bfloat16(encoded_delta[column])


@kernel
def _encode_scaled_rows(
    values: Float32Array, factors: Float32Array, output: NDArray[np.uint16]
) -> None:
    """Encode `values` (float32, (n, dim)) times `factors` (float32, (n,)) into `output`."""
    for index, factor in enumerate(factors):
        row = values[index]
        encoded_row = output[index]
        for column in range(uint64(len(row))):
            encoded_row[column] = _encode_bfloat16(factor * row[column])


def sum_deltas(worker_deltas: Sequence[Deltas]) -> tuple[Int32Array, Float32Array]:
    """Return the sorted rows that occur in any of `worker_deltas`, and the sum for each row."""
    rows = np.unique(np.concatenate([deltas.rows for deltas in worker_deltas]))
    sums = np.zeros((len(rows), worker_deltas[0].values.shape[1]), np.float32)
    for deltas in worker_deltas:
        _accumulate_deltas(deltas.values, np.searchsorted(rows, deltas.rows), sums)
    return rows, sums


def encode_deltas(rows: Int32Array, values: Float32Array, factors: Float32Array) -> Deltas:
    """Return the deltas `factors[i] * values[i]` for the rows `rows[i]`."""
    encoded_values = np.empty(values.shape, np.uint16)
    _encode_scaled_rows(values, factors, encoded_values)
    return Deltas(rows, encoded_values)


class ReplicaWeights:
    """One weight matrix of a worker, and the value of each row at its last synchronisation.

    `local_weights` is the engine's matrix, not a copy. `synchronised_weights` is identical in all
    workers.
    """

    def __init__(self, local_weights: Float32Array) -> None:
        self.local_weights = local_weights
        self.synchronised_weights = np.zeros(local_weights.shape, np.float32)
        # An engine pads its rows, and Numba is slow on non-contiguous arrays. The kernels therefore
        # get a contiguous one-dimensional view that includes the padding.
        row_count, dim = local_weights.shape
        self._row_stride = local_weights.strides[0] // local_weights.itemsize
        flat_length = (row_count - 1) * self._row_stride + dim
        self._flat_local_weights = as_strided(
            local_weights, (flat_length,), (local_weights.itemsize,)
        )

    def reset_weights(self, values: Float32Array) -> None:
        """Set both the local and the synchronised weights to `values`."""
        self.local_weights[:] = self.synchronised_weights[:] = values

    def compute_deltas(self, rows: Int32Array) -> Deltas:
        """Return the deltas of those of `rows` that changed since their last synchronisation."""
        dim = self.local_weights.shape[1]
        buffer = Deltas(np.empty_like(rows), np.empty((len(rows), dim), np.uint16))
        changed_count = _subtract_rows(
            self._flat_local_weights, self._row_stride, self.synchronised_weights, rows, buffer
        )
        return Deltas(buffer.rows[:changed_count], buffer.values[:changed_count])

    def apply_deltas(self, merged_deltas: Deltas) -> None:
        """Synchronise the rows in `merged_deltas`, which replace this worker's own changes."""
        _apply_deltas(
            self._flat_local_weights, self._row_stride, self.synchronised_weights, merged_deltas
        )
