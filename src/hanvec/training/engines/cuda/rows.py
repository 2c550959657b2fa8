"""Loading and updating one column tile of several rows, concurrently with other programs.

In each function, `weights` is a float32 matrix with stride `config.row_stride`, `rows` is int32
with shape (n,), and `row_mask` is bool with shape (n,).
"""

import triton
import triton.language as tl


@triton.jit
def _compute_pointers(
    weights: tl.tensor, rows: tl.tensor, row_mask: tl.tensor, tile: tl.tensor, config: tl.constexpr
) -> tl.tuple:
    """Return the pointers to one tile of `rows`, and their mask, with shape (n, tile width)."""
    columns = tile * config.tile_width + tl.arange(0, config.tile_width)
    pointers = weights + rows.to(tl.int64)[:, None] * config.row_stride + columns[None, :]
    return pointers, row_mask[:, None] & (columns < config.padded_dim)[None, :]


@triton.jit
def load_rows(
    weights: tl.tensor, rows: tl.tensor, row_mask: tl.tensor, tile: tl.tensor, config: tl.constexpr
) -> tl.tensor:
    """Return one tile of `rows` as float16 for the tensor cores, with shape (n, tile width).

    The load bypasses the L1 cache, which does not reflect the updates of other programs.
    """
    pointers, mask = _compute_pointers(weights, rows, row_mask, tile, config)
    return tl.load(pointers, mask, 0.0, cache_modifier=".cg").to(tl.float16)


@triton.jit
def add_to_rows(
    weights: tl.tensor,
    rows: tl.tensor,
    row_mask: tl.tensor,
    tile: tl.tensor,
    deltas: tl.tensor,
    config: tl.constexpr,
) -> None:
    """Atomically add `deltas`, float32 with shape (n, tile width), to one tile of `rows`."""
    pointers, mask = _compute_pointers(weights, rows, row_mask, tile, config)
    tl.atomic_add(pointers, deltas, mask, sem="relaxed")
