"""The input layer of a block: pooling rows into sums, and scattering gradients back to the rows.

A binary matrix marks the entries that each slot sums. One matrix product therefore pools all
windows, and a product with the transpose scatters their gradients. The module `kernel` defines
slots and the notation for shapes.
"""

from typing import Any, NamedTuple

import triton
import triton.language as tl

from hanvec.training.engines.cuda.arrays import BatchEntries, DeviceBatch, DeviceModel
from hanvec.training.engines.cuda.entries import pack_entry_key, unpack_entry_key
from hanvec.training.engines.cuda.rows import add_to_rows, load_rows


class Windows(NamedTuple):
    """The entries that each slot of a block sums."""

    # Shape (slots,). A slot sums `key_count` entry keys from `start_key`, except `excluded_key`.
    start_key: Any
    key_count: Any
    excluded_key: Any
    # Scalars: the inclusive ranges of the block's entries and of its targets' positions.
    first_entry: Any
    last_entry: Any
    first_target_position: Any
    last_target_position: Any


@triton.jit
def locate_windows(
    model: DeviceModel,
    batch: DeviceBatch,
    entries: BatchEntries,
    example: tl.tensor,
    term: tl.tensor,
    slot_mask: tl.tensor,
    config: tl.constexpr,
) -> Windows:
    """Return the windows of a block. Where `slot_mask` is false, the window is empty.

    `example` and `term` are each slot's indices in the batch and in the plan: int32, (slots,).
    """
    example = tl.minimum(example, batch.example_count - 1)
    target = tl.load(batch.target_positions + example)
    from_context = (1 << term) & config.from_context_bits != 0
    start = tl.where(from_context, tl.load(batch.context_starts + example), target)
    stop = tl.where(from_context, tl.load(batch.context_stops + example), target + 1)
    return Windows(
        pack_entry_key(term, start),
        tl.where(slot_mask, stop - start, 0).to(tl.uint32),
        tl.where(tl.load(model.from_target + term) != 0, -1, pack_entry_key(term, target)),
        tl.load(entries.offsets + tl.min(start)),
        tl.load(entries.offsets + tl.max(stop)) - 1,
        tl.min(target),
        tl.max(target),
    )


@triton.jit
def _load_entry_chunk(
    entries: BatchEntries, chunk_start: tl.tensor, windows: Windows, config: tl.constexpr
) -> tl.tuple:
    """Return the rows, weights, terms, keys and mask of a chunk of entries, each (chunk,)."""
    indices = chunk_start + tl.arange(0, config.entry_chunk_size)
    mask = indices <= windows.last_entry
    # A masked entry gets a term index beyond the last, so that its key is in no window.
    keys = tl.load(
        entries.keys + indices, mask, pack_entry_key(tl.full((1,), config.term_count, tl.int32), 0)
    )
    terms, positions = unpack_entry_key(keys)
    rows = tl.load(entries.rows + indices, mask, 0)
    weights = tl.load(entries.weights + indices, mask, 0.0)
    # If some term does not read the context, skip its entries outside the targets' positions.
    if (config.from_context_bits + 1) >> config.term_count == 0:
        is_in_target_range = (windows.first_target_position <= positions) & (
            positions <= windows.last_target_position
        )
        mask &= is_in_target_range | ((1 << terms) & config.from_context_bits != 0)
    return rows, weights, terms, keys, mask


@triton.jit
def _compute_membership(keys: tl.tensor, windows: Windows) -> tl.tensor:
    """Return whether each slot sums each entry of `keys`: bool, (slots, chunk)."""
    # A key before the window's start wraps around to a large unsigned offset.
    offsets = (keys[None, :] - windows.start_key[:, None]).to(tl.uint32)
    return (offsets < windows.key_count[:, None]) & (keys[None, :] != windows.excluded_key[:, None])


@triton.jit
def pool_inputs(
    model: DeviceModel,
    entries: BatchEntries,
    windows: Windows,
    tile: tl.tensor,
    config: tl.constexpr,
) -> tl.tuple:
    """Sum one column tile of the input rows in each slot's window.

    Returns:
        The weighted sums: float32, (slots, columns).
        The sums of the weights: float32, (slots,).
    """
    sums = tl.zeros((config.slot_count, config.tile_width), tl.float32)
    total_weights = tl.zeros((config.slot_count,), tl.float32)
    chunk_start = windows.first_entry
    while chunk_start <= windows.last_entry:
        rows, weights, _, keys, mask = _load_entry_chunk(entries, chunk_start, windows, config)
        coefficients = tl.where(_compute_membership(keys, windows), weights[None, :], 0.0)
        inputs = load_rows(model.input_weights, rows, mask, tile, config)
        sums = tl.dot(coefficients.to(tl.float16), inputs, sums)
        total_weights += tl.sum(coefficients, 1)
        chunk_start += config.entry_chunk_size
    return sums, total_weights


@triton.jit
def scatter_gradients(
    model: DeviceModel,
    entries: BatchEntries,
    windows: Windows,
    tile: tl.tensor,
    slot_gradients: tl.tensor,
    learning_rate: tl.tensor,
    config: tl.constexpr,
) -> None:
    """Add `slot_gradients`, float16 (slots, columns), to the input rows in each slot's window."""
    chunk_start = windows.first_entry
    while chunk_start <= windows.last_entry:
        rows, weights, terms, keys, mask = _load_entry_chunk(entries, chunk_start, windows, config)
        step_sizes = tl.minimum(learning_rate, tl.load(model.max_input_learning_rates + rows))
        step_sizes *= tl.where((1 << terms) & config.divides_gradient_bits != 0, weights, 1.0)
        gradients = tl.dot(
            tl.trans(_compute_membership(keys, windows).to(tl.float16)), slot_gradients
        )
        add_to_rows(model.input_weights, rows, mask, tile, gradients * step_sizes[:, None], config)
        chunk_start += config.entry_chunk_size
