"""The compile-time constants of the CUDA training kernel."""

import operator
from typing import NamedTuple, Self

from triton import next_power_of_2
from triton.language import constexpr

from hanvec.core.errors import SettingError
from hanvec.training.engines.base import Batch
from hanvec.training.models.plan import Plan

# Matrix sizes at which one program's data fits in its registers.
_MAX_SLOT_COUNT = 64
_MAX_CANDIDATE_COUNT = 64
_MAX_TILE_WIDTH = 256
_ENTRY_CHUNK_SIZE = 32

# The smallest matrix dimension that `tl.dot` accepts.
_MIN_DOT_SIZE = 16
_FLOATS_PER_MEMORY_SECTOR = 8
_FLOATS_PER_CACHE_LINE = 32


def _round_up_to_dot_size(size: int) -> int:
    return max(_MIN_DOT_SIZE, int(next_power_of_2(size)))


def get_row_stride(dim: int) -> int:
    """Return `dim` rounded up to whole cache lines, so that every row is aligned."""
    return -(-dim // _FLOATS_PER_CACHE_LINE) * _FLOATS_PER_CACHE_LINE


def get_max_block_size(plan: Plan, group_size: int, negative_count: int) -> int:
    """Return the example count of as many whole groups as fit in one program, and at least one."""
    max_groups_by_slots = _MAX_SLOT_COUNT // (len(plan.terms) * group_size)
    max_groups_by_candidates = _MAX_CANDIDATE_COUNT // (group_size + negative_count)
    return group_size * max(1, min(max_groups_by_slots, max_groups_by_candidates))


class KernelConfig(NamedTuple):
    """The constants that the kernel is specialised for. Each is wrapped in `tl.constexpr`."""

    # The dimensions of the kernel's matrices, which are powers of 2.
    slot_count: int
    """At least one slot for each pair of a term and an example of a block."""
    candidate_count: int
    """At least the number of a block's output rows: its targets, then each group's negatives."""
    entry_chunk_size: int
    """The number of input rows that are loaded at once."""
    tile_width: int
    """The number of columns that are processed at once."""

    tile_count: int
    padded_dim: int
    """The dimension, rounded up to whole memory sectors. The padding columns stay zero."""
    row_stride: int
    block_size: int
    group_size: int
    negative_count: int

    term_count: int
    has_multi_term_head: bool
    # Bit i of each mask is the field of that name in term i.
    from_context_bits: int
    divides_gradient_bits: int

    @classmethod
    def from_plan(cls, plan: Plan, dim: int, batch: Batch) -> Self:
        """Return the constants for `plan`, `dim`, and batches with the same layout as `batch`."""
        terms = plan.terms
        negative_count = batch.negative_ids.shape[1]
        group_count = batch.block_size // batch.group_size
        tile_width = min(_round_up_to_dot_size(dim), _MAX_TILE_WIDTH)
        config = cls(
            slot_count=_round_up_to_dot_size(len(terms) * batch.block_size),
            candidate_count=_round_up_to_dot_size(batch.block_size + group_count * negative_count),
            entry_chunk_size=_ENTRY_CHUNK_SIZE,
            tile_width=tile_width,
            tile_count=-(-dim // tile_width),
            padded_dim=-(-dim // _FLOATS_PER_MEMORY_SECTOR) * _FLOATS_PER_MEMORY_SECTOR,
            row_stride=get_row_stride(dim),
            block_size=batch.block_size,
            group_size=batch.group_size,
            negative_count=negative_count,
            term_count=len(terms),
            has_multi_term_head=len(terms) > len(plan.heads),
            from_context_bits=sum(term.from_context << bit for bit, term in enumerate(terms)),
            divides_gradient_bits=sum(
                term.divides_gradient << bit for bit, term in enumerate(terms)
            ),
        )
        return cls(*map(constexpr, config))

    def halve_tile_width(self) -> Self:
        """Return a copy with tiles of half the width, which needs less shared memory.

        Raises SettingError if the tiles already have the minimum width.
        """
        tile_width = operator.index(self.tile_width) // 2
        if tile_width < _MIN_DOT_SIZE:
            raise SettingError(
                "the GPU's shared memory is too small for "
                f"negative={operator.index(self.negative_count)} and "
                f"share_negatives={operator.index(self.group_size)}; "
                "lower either, or use device='cpu'"
            )
        tile_count = -(-operator.index(self.padded_dim) // tile_width)
        return self._replace(tile_width=constexpr(tile_width), tile_count=constexpr(tile_count))
