"""The blend's score of any pair of entries, from the classifiers of both stages."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Self

import numpy as np
from threadpoolctl import threadpool_limits

from hanvec.core.arrays import Float32Array, Int64Array, iter_slices
from hanvec.core.threads import map_threads
from hanvec.storage.reader import NamedArrays, make_corruption_error
from hanvec.synonyms.blend.classifier import RelationClassifiers, sigmoid
from hanvec.synonyms.blend.features import FeatureExtractor
from hanvec.synonyms.blend.schema import StageSchema, get_schema
from hanvec.synonyms.blend.tables import ARRAY_PREFIX, validate_tables
from hanvec.synonyms.contexts.matrix import ContextMatrix
from hanvec.synonyms.pair_keys import pack_pair_keys

_ANTONYM_LOGIT_SCALE = 3
_PAIRS_PER_BATCH = 1 << 14


def add_array_prefix(tables: NamedArrays) -> NamedArrays:
    """Return `tables` by their stored names."""
    return {ARRAY_PREFIX + name: array for name, array in tables.items()}


@contextmanager
def read_stored_tables(
    arrays: NamedArrays, entry_count: int, contexts: ContextMatrix
) -> Iterator[NamedArrays]:
    """Yield the tables among the `arrays` of a thesaurus, and validate them after the block.

    Raises StoreError if a table is missing or inconsistent, or the block raises KeyError or
    ValueError.
    """
    tables = {
        name.removeprefix(ARRAY_PREFIX): array
        for name, array in arrays.items()
        if name.startswith(ARRAY_PREFIX)
    }
    try:
        yield tables
        validate_tables(tables, entry_count)
        contexts.validate_rows()
    except KeyError as error:
        cause = f"array '{ARRAY_PREFIX}{error.args[0]}' is missing"
        raise make_corruption_error("the thesaurus", cause) from error
    except ValueError as error:
        raise make_corruption_error("the thesaurus", error) from error


def map_pair_batches[Result](
    function: Callable[[slice], Result], pair_count: int, thread_count: int
) -> list[Result]:
    """Return the result of `function` for each batch of `pair_count` pairs, in order."""
    batches = iter_slices(pair_count, _PAIRS_PER_BATCH)
    # Otherwise each thread would start one BLAS thread for every core.
    with threadpool_limits(1) if thread_count > 1 else nullcontext():
        return list(map_threads(function, batches, thread_count))


class PairScorer:
    """Applies the classifier weights in `extractor.tables` to the features of their schema.

    Raises ValueError if a classifier's input width differs from its schema.
    """

    def __init__(self, extractor: FeatureExtractor) -> None:
        self._extractor = extractor
        self._schema = get_schema(extractor.tables)
        self._classifiers = {
            stage.name: RelationClassifiers.from_arrays(extractor.tables, stage)
            for stage in (self._schema.first_stage, self._schema.second_stage)
        }

    @classmethod
    def from_arrays(cls, arrays: NamedArrays, words: list[str], contexts: ContextMatrix) -> Self:
        """Read the scorer from the `arrays` of a thesaurus whose canonical entries are `words`.

        Raises StoreError if an array is missing or inconsistent, or the schema version is unknown.
        """
        with read_stored_tables(arrays, len(words), contexts) as tables:
            return cls(FeatureExtractor(tables, words, contexts))

    def to_arrays(self) -> NamedArrays:
        """Return the tables and the weights by their stored names."""
        return add_array_prefix(self._extractor.tables)

    def compute_first_stage_logits(
        self, pair_keys: Int64Array, thread_count: int = 1
    ) -> Float32Array:
        """Return the synonym and the antonym logit of each of `pair_keys`, shape (pairs, 2)."""
        return self._compute_logits(self._schema.first_stage, pair_keys, thread_count)

    def compute_final_scores(
        self, pair_keys: Int64Array, first_stage_logits: Float32Array, thread_count: int = 1
    ) -> Float32Array:
        """Return sigmoid(s) * sigmoid(-3 * a) for each pair in `pair_keys`.

        s and a are the synonym and antonym logits, each averaged over the two classifier stages.
        """
        second_stage_logits = self._compute_logits(
            self._schema.second_stage, pair_keys, thread_count
        )
        synonym_logits, antonym_logits = (first_stage_logits + second_stage_logits).T / 2
        return sigmoid(synonym_logits) * sigmoid(-_ANTONYM_LOGIT_SCALE * antonym_logits)

    def score_pairs(self, left_ids: Int64Array, right_ids: Int64Array) -> Float32Array:
        """Return the final score of each pair of `left_ids` and `right_ids`; 1 for equal ids."""
        pair_keys, key_indices = np.unique(pack_pair_keys(left_ids, right_ids), return_inverse=True)
        scores = self.compute_final_scores(pair_keys, self.compute_first_stage_logits(pair_keys))
        return np.where(left_ids == right_ids, 1, scores[key_indices])

    def _compute_logits(
        self, stage: StageSchema, pair_keys: Int64Array, thread_count: int
    ) -> Float32Array:
        def classify_batch(batch: slice) -> Float32Array:
            features = self._extractor.compute_features(stage, pair_keys[batch])
            return self._classifiers[stage.name].compute_logits(features)

        return np.concatenate(map_pair_batches(classify_batch, len(pair_keys), thread_count))
