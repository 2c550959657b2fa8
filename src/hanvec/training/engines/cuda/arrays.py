"""The array arguments of the kernels. Each field is a tensor in Python and a pointer in a kernel.

An entry is an input row that one word lists for one term, with its weight, as in `PackedPlan`.
"""

from typing import Any, NamedTuple


class DeviceModel(NamedTuple):
    """The arrays that stay on the GPU for the whole run."""

    input_weights: Any
    """float32, shape (input row count, row stride)."""
    output_weights: Any
    """float32, shape (word count, row stride)."""
    max_input_learning_rates: Any
    """float32, shape (input row count,)."""
    max_output_learning_rates: Any
    """float32, shape (word count,)."""

    entry_offsets: Any
    """int32, shape (word count * term count + 1,), as in `PackedPlan`."""
    entry_rows: Any
    """int32, shape (entry count,)."""
    entry_weights: Any
    """float32, shape (entry count,)."""
    entry_term_indices: Any
    """int8, shape (entry count,)."""

    # The fields of `PackedPlan.terms`, each with shape (term count,). The first two are int32, and
    # the others float32.
    head_index: Any
    is_first_in_head: Any
    from_target: Any
    weight_in_head: Any
    learning_rate_factor: Any


class DeviceBatch(NamedTuple):
    """The arrays of a `Batch`, all int32 and flattened."""

    example_count: Any
    """Shape (1,). Triton would compile separate kernels for scalars that 16 does and does not
    divide. The training kernel replaces this pointer by the value."""
    target_positions: Any
    context_starts: Any
    context_stops: Any
    negative_ids: Any
    word_ids: Any


class BatchEntries(NamedTuple):
    """The entries of every word of a batch, in the order of the text."""

    offsets: Any
    """int32, shape (position count + 1,): the index of the first entry of each position."""
    rows: Any
    """int32, shape (entry count,)."""
    weights: Any
    """float32, shape (entry count,)."""
    keys: Any
    """int32, shape (entry count,): each entry's term and position, from `pack_entry_key`."""
