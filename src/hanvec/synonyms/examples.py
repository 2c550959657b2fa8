"""The stored sentences of a thesaurus: examples of each entry, and statements of aliases."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hanvec.core.arrays import Int32Array, Int64Array
from hanvec.storage.reader import NamedArrays
from hanvec.synonyms.pair_keys import pack_pair_keys
from hanvec.synonyms.validation import check_indices, check_shape

EXAMPLES_PER_ENTRY = 3
_ARRAY_PREFIX = "sentence_"


class Sentences(NamedTuple):
    """Excerpts of the corpus. The field names are parts of the stored array names."""

    text: NDArray[np.uint8]
    """All sentences in UTF-8, without separators."""
    offsets: Int64Array
    """Shape (sentences + 1,): the start of each sentence in `text`."""
    example_ids: Int32Array
    """Shape (entries, EXAMPLES_PER_ENTRY): sentence ids, padded with -1."""
    statement_keys: Int64Array
    """The ascending keys of the pairs whose alias the text states."""
    statement_ids: Int32Array
    """The sentence id for each of `statement_keys`."""

    @classmethod
    def from_arrays(cls, arrays: NamedArrays, entry_count: int) -> Self:
        """Wrap the stored `arrays`. Raises ValueError if they are inconsistent."""
        sentences = cls(*(arrays[_ARRAY_PREFIX + field] for field in cls._fields))
        for field, shape in [
            ("example_ids", (entry_count, EXAMPLES_PER_ENTRY)),
            ("statement_ids", sentences.statement_keys.shape),
        ]:
            name = _ARRAY_PREFIX + field
            check_shape(name, arrays[name], shape)
            check_indices(name, arrays[name], np.int32, -1, len(sentences.offsets) - 1)
        return sentences

    def to_arrays(self) -> NamedArrays:
        """Return the arrays that `from_arrays` reads."""
        return {_ARRAY_PREFIX + field: array for field, array in self._asdict().items()}

    def list_examples(self, entry_id: int) -> list[str]:
        """Return the distinct example sentences of an entry."""
        sentence_ids = self.example_ids[entry_id]
        return list(dict.fromkeys(map(self._get_sentence, sentence_ids[sentence_ids >= 0])))

    def find_statement(self, first_id: int, second_id: int) -> str | None:
        """Return a sentence that gives one entry as another name of the other, if there is one."""
        pair_key = pack_pair_keys(np.array(first_id), np.array(second_id))
        index = int(np.searchsorted(self.statement_keys, pair_key))
        if index == len(self.statement_keys) or self.statement_keys[index] != pair_key:
            return None
        return self._get_sentence(self.statement_ids[index])

    def _get_sentence(self, sentence_id: int) -> str:
        start, stop = self.offsets[sentence_id : sentence_id + 2]
        return self.text[start:stop].tobytes().decode(errors="replace")
