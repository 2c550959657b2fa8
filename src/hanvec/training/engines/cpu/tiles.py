"""The shapes of the kernel's register tiles, chosen from the processor's register count."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hanvec.numeric.simd import LANES, REGISTER_COUNT, view_as_simd

LOGIT_TILE_ROWS = 4
"""The number of output rows that one pass multiplies by a pair of hidden vectors. Eight
accumulators cover the multiply-add latency; twelve are no faster on AVX2, and spill on NEON."""
SIGMOID_TILE_WIDTH = 3 * LANES
"""The number of logits in one pass of the sigmoid, whose latency several registers overlap."""

# The input layer accumulates one tile, and leaves the other registers for temporary values.
_MAX_INPUT_REGISTERS = REGISTER_COUNT * 13 // 16
# The output layer accumulates two tiles, and needs two factors and one loaded register.
_MAX_OUTPUT_REGISTERS = (REGISTER_COUNT - 3) // 2


class ColumnTiles(NamedTuple):
    """Equal ranges of columns that cover a row."""

    tile_count: int
    tile_width: int

    @property
    def column_count(self) -> int:
        return self.tile_count * self.tile_width

    def view_matrix(self, matrix: NDArray[np.float32]) -> NDArray[np.void]:
        """Return a view of `matrix` as a SIMD array of shape (row count, `tile_count`)."""
        return view_as_simd(matrix[:, : self.column_count], self.tile_width)


def _list_tilings(dim: int, max_register_count: int) -> list[ColumnTiles]:
    """Return tilings of `dim` columns, widest first, from the fewest tiles to 1.5 times as many."""
    min_count = -(-dim // (max_register_count * LANES))
    return [
        ColumnTiles(tile_count, -(-dim // (tile_count * LANES)) * LANES)
        for tile_count in range(min_count, min_count * 3 // 2 + 1)
    ]


class RowLayout(NamedTuple):
    """The two tilings of every row: one for the input layer and one for the output layer."""

    input_tiles: ColumnTiles
    output_tiles: ColumnTiles

    @classmethod
    def from_dim(cls, dim: int) -> Self:
        """Return the widest input tiles, and the output tiles that pad `dim` the least."""
        output_tilings = _list_tilings(dim, _MAX_OUTPUT_REGISTERS)
        return cls(
            _list_tilings(dim, _MAX_INPUT_REGISTERS)[0],
            min(output_tilings, key=lambda tiles: tiles.column_count),
        )

    @property
    def padded_dim(self) -> int:
        return max(self.input_tiles.column_count, self.output_tiles.column_count)
