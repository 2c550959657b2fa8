"""The kernel that gathers the entries of a batch's words into contiguous arrays, in text order.

Gathering them first saves the training kernel three dependent loads before each read of a row.
"""

import triton
import triton.language as tl

from hanvec.training.engines.cuda.arrays import BatchEntries, DeviceModel

WORDS_PER_PROGRAM = 256


@triton.jit
def pack_entry_key(term: tl.tensor, position: tl.tensor) -> tl.tensor:
    """Pack a term index and a 26-bit position, so that a term's window is one range of keys."""
    return (term << 26) + position


@triton.jit
def unpack_entry_key(keys: tl.tensor) -> tl.tuple:
    """Return the term indices and the positions in `keys`."""
    return keys >> 26, keys & ((1 << 26) - 1)


@triton.jit(do_not_specialize=["position_count"])
def gather_entries(
    model: DeviceModel,
    word_ids: tl.tensor,
    position_count: tl.tensor,
    entries: BatchEntries,
    term_count: tl.constexpr,
    words_per_program: tl.constexpr,
) -> None:
    """Fill the rows, weights and keys of `entries` for `word_ids`: int32, (position_count,)."""
    positions = tl.program_id(0) * words_per_program + tl.arange(0, words_per_program)
    in_bounds = positions < position_count
    source = tl.load(model.entry_offsets + tl.load(word_ids + positions, in_bounds, 0) * term_count)
    destination = tl.load(entries.offsets + positions, in_bounds, 0)
    remaining_counts = tl.load(entries.offsets + positions + 1, in_bounds, 0) - destination
    while tl.max(remaining_counts) > 0:
        mask = remaining_counts > 0
        term = tl.load(model.entry_term_indices + source, mask, 0).to(tl.int32)
        tl.store(entries.keys + destination, pack_entry_key(term, positions), mask)
        tl.store(entries.rows + destination, tl.load(model.entry_rows + source, mask), mask)
        tl.store(entries.weights + destination, tl.load(model.entry_weights + source, mask), mask)
        source, destination, remaining_counts = source + 1, destination + 1, remaining_counts - 1
