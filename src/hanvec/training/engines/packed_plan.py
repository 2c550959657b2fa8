"""A plan as the flat arrays that kernels read."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hanvec.training.models.plan import Plan

# Apart from the first two, these are the fields of `Term`. `from_context` and `from_target` are
# floats because kernels multiply by them.
_TERM_DTYPE = np.dtype(
    [
        ("head_index", np.uint64),
        ("is_first_in_head", bool),
        ("divides_gradient", bool),
        ("from_context", np.float32),
        ("from_target", np.float32),
        ("weight_in_head", np.float32),
        ("learning_rate_factor", np.float32),
    ],
    align=True,
)
_ENTRY_DTYPE = np.dtype([("row", np.uint32), ("weight", np.float32)])


class PackedPlan(NamedTuple):
    """The terms of a plan and their entries. An entry is an input row of a word, with a weight."""

    head_count: np.uint64
    terms: NDArray[np.void]
    """`_TERM_DTYPE`, shape (term count,)."""
    entry_offsets: NDArray[np.uint32]
    """Shape (word count * term count + 1,). Element `word_id * term count + term_index` is the
    index of that word's first entry for that term, so all entries of a word are contiguous."""
    entries: NDArray[np.void]
    """`_ENTRY_DTYPE`, shape (entry count,)."""

    @classmethod
    def from_plan(cls, plan: Plan, first_input_row: int) -> Self:
        """Pack `plan` for a matrix in which the input rows start at row `first_input_row`."""
        terms = plan.terms
        entry_counts = np.stack([term.rows_by_word.lengths for term in terms], axis=1)
        entry_offsets = np.concatenate([[0], np.cumsum(entry_counts)])
        entries = np.zeros(entry_offsets[-1], _ENTRY_DTYPE)
        for term_index, term in enumerate(terms):
            rows_by_word = term.rows_by_word
            list_offsets = entry_offsets[rows_by_word.list_indices * len(terms) + term_index]
            entry_indices = list_offsets + rows_by_word.indices_in_list
            entries["row"][entry_indices] = first_input_row + rows_by_word.rows
            entries["weight"][entry_indices] = rows_by_word.weights
        term_records = [
            (
                head_index,
                index_in_head == 0,
                term.divides_gradient,
                term.from_context,
                term.from_target,
                term.weight_in_head,
                term.learning_rate_factor,
            )
            for head_index, head in enumerate(plan.heads)
            for index_in_head, term in enumerate(head)
        ]
        return cls(
            head_count=np.uint64(len(plan.heads)),
            terms=np.array(term_records, _TERM_DTYPE),
            entry_offsets=entry_offsets.astype(np.uint32),
            entries=entries,
        )
