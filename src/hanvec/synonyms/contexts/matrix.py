"""The PPMI matrix of entries by contexts, and the similarity of two of its rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hanvec.core.arrays import Float32Array, Int32Array
from hanvec.core.types import SimilarityMeasure
from hanvec.numeric.sparse import SparseRows
from hanvec.storage.arrays import pack_strings, unpack_strings
from hanvec.storage.reader import NamedArrays
from hanvec.synonyms.validation import check_indices, check_shape


def get_context_weights(pmi: Float32Array, measure: SimilarityMeasure) -> Float32Array:
    """Return `pmi`, or ones if `measure` is dice, which is Lin's measure with equal weights."""
    return np.ones_like(pmi) if measure == "dice" else pmi


@dataclass(frozen=True, repr=False, eq=False)
class ContextMatrix:
    """The positive pointwise mutual information (PPMI) of each entry with each context."""

    rows: SparseRows
    """One row for each entry, and one column for each context."""
    labels: Int32Array
    """Shape (contexts, 2): each context's index into the templates and into the words."""
    packed_templates: NDArray[np.uint8]
    """The display template of each directed relation."""
    packed_words: NDArray[np.uint8]
    """The context words, most frequent first."""

    @classmethod
    def from_rows(
        cls, rows: SparseRows, labels: NDArray[Any], templates: list[str], words: list[str]
    ) -> Self:
        """Build a matrix from `rows`, whose column `labels` index `templates` and `words`."""
        return cls(rows, labels.astype(np.int32), pack_strings(templates), pack_strings(words))

    @classmethod
    def from_arrays(cls, arrays: NamedArrays) -> Self:
        """Wrap the stored `arrays` of a thesaurus, without reading or validating them."""
        rows = SparseRows(
            arrays["context_offsets"], arrays["context_columns"], arrays["context_values"]
        )
        return cls(
            rows, arrays["context_names"], arrays["context_relations"], arrays["context_words"]
        )

    def to_arrays(self) -> NamedArrays:
        """Return the arrays by their stored names."""
        return {
            "context_offsets": self.rows.offsets,
            "context_columns": self.rows.columns,
            "context_values": self.rows.values,
            "context_names": self.labels,
            "context_relations": self.packed_templates,
            "context_words": self.packed_words,
        }

    def to_csr(self) -> Any:
        """Return a SciPy CSR array that may share this matrix's memory."""
        from scipy.sparse import csr_array

        offsets, columns, values = self.rows
        index_dtype = np.int32 if len(columns) < 2**31 else np.int64
        shape = len(offsets) - 1, self.context_count
        return csr_array((values, columns.view(np.int32), offsets.astype(index_dtype)), shape)

    @property
    def context_count(self) -> int:
        """The number of columns."""
        return len(self.labels)

    def validate_rows(self) -> None:
        """Raise ValueError unless a kernel can index `rows` without bounds checks."""
        offsets, columns, values = self.rows
        check_shape("context_columns", columns, (int(offsets[-1]),))
        check_shape("context_values", values, columns.shape)
        check_indices("context_offsets", offsets, np.uint64, 0, len(columns) + 1)
        check_indices("context_columns", columns, np.uint32, 0, self.context_count)
        is_decreasing = offsets[:-1] > offsets[1:]
        if is_decreasing.any():
            index = is_decreasing.argmax()
            raise ValueError(
                f"array 'context_offsets' decreases from {offsets[index]} to "
                f"{offsets[index + 1]} after index {index}; expected ascending values"
            )

    def compute_similarity(self, left_id: int, right_id: int, measure: SimilarityMeasure) -> float:
        """Return the similarity by `measure`, from 0 to 1, of entries `left_id` and `right_id`."""
        shared_columns, left_shared, right_shared = self._intersect_rows(left_id, right_id)
        if len(shared_columns) == 0:
            return 0.0
        _, left_values = self.rows.get_row(left_id)
        _, right_values = self.rows.get_row(right_id)
        if measure == "cosine":
            norm_product = np.linalg.norm(left_values) * np.linalg.norm(right_values)
            return min(float(left_shared @ right_shared / norm_product), 1.0)

        def sum_weights(pmi: Float32Array) -> float:
            return float(get_context_weights(pmi, measure).sum(dtype=float))

        shared_total = sum_weights(left_shared) + sum_weights(right_shared)
        return shared_total / (sum_weights(left_values) + sum_weights(right_values))

    def find_top_shared_contexts(
        self, left_id: int, right_id: int, count: int
    ) -> list[tuple[str, float]]:
        """Return up to `count` contexts of both entries, each with the lower of its two PMI values.

        The result is in descending order of that value.
        """
        shared_columns, left_shared, right_shared = self._intersect_rows(left_id, right_id)
        min_pmi = np.minimum(left_shared, right_shared)
        templates, words = self._label_strings
        # PMI overestimates rare contexts, so the selection weights it by the word's frequency rank.
        frequency_weights = np.log((len(words) + 1) / (self.labels[shared_columns, 1] + 1))
        selected = np.argsort(-min_pmi * frequency_weights, kind="stable")[:count]
        selected = selected[np.argsort(-min_pmi[selected], kind="stable")]
        texts = [
            templates[template_index].replace("{}", words[word_index])
            for template_index, word_index in self.labels[shared_columns[selected]].tolist()
        ]
        return list(zip(texts, min_pmi[selected].tolist(), strict=True))

    @cached_property
    def _label_strings(self) -> tuple[list[str], list[str]]:
        return unpack_strings(self.packed_templates), unpack_strings(self.packed_words)

    def _intersect_rows(
        self, left_id: int, right_id: int
    ) -> tuple[NDArray[Any], Float32Array, Float32Array]:
        """Return the columns that two rows share, and each row's values in those columns."""
        left_columns, left_values = self.rows.get_row(left_id)
        right_columns, right_values = self.rows.get_row(right_id)
        shared_columns, left_indices, right_indices = np.intersect1d(
            left_columns, right_columns, assume_unique=True, return_indices=True
        )
        return shared_columns, left_values[left_indices], right_values[right_indices]
