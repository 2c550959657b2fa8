"""An int8 index that selects the candidates for an exact nearest-neighbour search.

A search is limited by memory bandwidth, and int8 codes are a quarter of the size of float32
vectors. A quantised cosine differs from the exact one by at most the norms of the row's and the
query's quantisation errors, so a shortlist with that margin contains every true neighbour.
"""

import numpy as np
from numpy.typing import NDArray

from hanvec.core.arrays import Float32Array, IndexArray, Int32Array, iter_slices
from hanvec.numeric.jit import kernel
from hanvec.numeric.linalg import compute_norms
from hanvec.numeric.simd import (
    LANES,
    UINT64_ZERO,
    add_pair_products,
    get_unsigned_length,
    make_zero_vector,
    store_vector,
    view_as_simd,
)

# The number of rows whose dot products the kernel accumulates in registers together.
_BLOCK_ROWS = 8 * LANES
# Row i belongs to group i % _GROUP_COUNT. The row count is padded to a multiple of this.
_GROUP_COUNT = 2048
_MAX_CODE = 127
_FLOAT_ROUNDING_MARGIN = 1e-5
# Queries are quantised to int16 multiples of this step.
_QUERY_QUANTISATION_STEP = 2.0**-14


@kernel
def _compute_dot_products(
    codes: NDArray[np.int8], query_pairs: Int32Array, products: NDArray[np.void]
) -> None:
    """Write the integer dot product of each query with each row to `products`.

    Args:
        codes: int8, shape (block_count, pair_count, 2 * _BLOCK_ROWS). `codes[block, pair]` holds
            dimensions 2 * pair and 2 * pair + 1 of each row of the block.
        query_pairs: int32, shape (query_count, pair_count). Each item packs two int16 values.
        products: Shape (query_count, block_count). Each item is a SIMD vector of _BLOCK_ROWS int32
            values.
    """
    for block in range(get_unsigned_length(codes)):
        for query in range(get_unsigned_length(query_pairs)):
            sums = make_zero_vector(products)
            for pair in range(np.uint64(query_pairs.shape[1])):
                sums = add_pair_products(
                    sums, codes, (block, pair, UINT64_ZERO), query_pairs[query, pair]
                )
            store_vector(products, (query, block), sums)


class QuantisedIndex:
    """The rows of `vectors`, divided by their `norms` and quantised to int8 with a per-row step."""

    def __init__(self, vectors: Float32Array, norms: Float32Array) -> None:
        self._row_count, dim = vectors.shape
        padded_row_count = (self._row_count + _GROUP_COUNT - 1) // _GROUP_COUNT * _GROUP_COUNT
        pair_count = (dim + 1) // 2
        # A block's rows are interleaved, so that SIMD instructions multiply one pair of query
        # values with all of them.
        block_count = padded_row_count // _BLOCK_ROWS
        self._codes = np.zeros((block_count, pair_count, 2 * _BLOCK_ROWS), np.int8)
        row_steps = np.zeros(padded_row_count, np.float32)
        max_error = _FLOAT_ROUNDING_MARGIN
        for rows in iter_slices(self._row_count, _GROUP_COUNT):
            unit_vectors = vectors[rows] / norms[rows, None]
            steps = np.maximum(np.abs(unit_vectors).max(1), 1e-9) / _MAX_CODE
            row_steps[rows] = steps
            rounded_vectors = np.rint(unit_vectors / steps[:, None])
            chunk_error = compute_norms(unit_vectors - rounded_vectors * steps[:, None]).max()
            max_error = max(max_error, float(chunk_error) + _FLOAT_ROUNDING_MARGIN)

            codes = np.zeros((_GROUP_COUNT, 2 * pair_count), np.int8)
            codes[: len(unit_vectors), :dim] = rounded_vectors
            code_pairs = codes.view(np.int16).reshape(-1, _BLOCK_ROWS, pair_count)
            blocks = slice(rows.start // _BLOCK_ROWS, (rows.start + _GROUP_COUNT) // _BLOCK_ROWS)
            self._codes.view(np.int16)[blocks] = code_pairs.transpose(0, 2, 1)
        # Quantisation changes each of a query's `dim` values by at most _QUERY_STEP / 2.
        self._max_cosine_error = (
            max_error + (1 + max_error) * dim**0.5 * _QUERY_QUANTISATION_STEP / 2
        )
        self._product_scales = row_steps * _QUERY_QUANTISATION_STEP

    def find_shortlists(self, unit_queries: Float32Array, topn: int) -> list[IndexArray] | None:
        """Return, for each row of `unit_queries`, row indices that include its `topn` nearest.

        Returns None if `topn` exceeds the row count or half of the group count.
        """
        if topn > min(_GROUP_COUNT // 2, self._row_count):
            return None
        query_count, dim = unit_queries.shape
        query_codes = np.zeros((query_count, 2 * self._codes.shape[1]), np.int16)
        query_codes[:, :dim] = np.rint(unit_queries / _QUERY_QUANTISATION_STEP)
        products = np.empty((query_count, len(self._product_scales)), np.int32)
        simd_products = view_as_simd(products.view(np.float32), _BLOCK_ROWS)
        _compute_dot_products(self._codes, query_codes.view(np.int32), simd_products)
        return [self._select_shortlist(query_products, topn) for query_products in products]

    def _select_shortlist(self, products: Int32Array, topn: int) -> IndexArray:
        """Return the rows whose exact cosine may be among the `topn` highest for one query."""
        cosines = np.multiply(products, self._product_scales, dtype=np.float32)
        cosines[self._row_count :] = -np.inf
        # The `topn`th highest group maximum is a lower bound on the `topn`th highest cosine, and
        # is much cheaper to compute.
        group_maxima = cosines.reshape(-1, _GROUP_COUNT).max(0)
        threshold = np.partition(group_maxima, -topn)[-topn]
        return np.flatnonzero(cosines >= threshold - 2 * self._max_cosine_error)
