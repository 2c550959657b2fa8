"""The synonym method's probability and relation for any pair of entries."""

from typing import NamedTuple, Self

import numpy as np

from hanvec.core.arrays import Float32Array, Int64Array
from hanvec.core.errors import StoreError
from hanvec.storage.reader import NamedArrays
from hanvec.synonyms.blend.features import Pairs
from hanvec.synonyms.blend.scorer import map_pair_batches, read_stored_tables
from hanvec.synonyms.contexts.matrix import ContextMatrix
from hanvec.synonyms.pair_keys import pack_pair_keys, unpack_pair_keys
from hanvec.synonyms.relations import RELATIONS, invert_relation
from hanvec.synonyms.strict.classifier import OTHER_RELATIONS, FirstStage, SecondStage, ThirdStage
from hanvec.synonyms.strict.consistency import compute_consistency_features
from hanvec.synonyms.strict.features import StrictFeatureExtractor, Vocabulary
from hanvec.synonyms.strict.numerals import detect_different_numbers
from hanvec.synonyms.strict.relation_rules import RelationCodes, select_synonym_kinds
from hanvec.synonyms.strict.tables import validate_strict_tables

_INVERSE_CODES = np.array([RELATIONS.index(invert_relation(name)) for name in RELATIONS], np.int8)
_OTHER_RELATION_CODES = np.array([RELATIONS.index(name) for name in OTHER_RELATIONS], np.int8)
_MIN_INTERCHANGEABLE_PROBABILITY = 0.5


class SecondStageOutput(NamedTuple):
    """One item in each field for each pair of entries."""

    logits: Float32Array
    relation_codes: RelationCodes
    """Indices into RELATIONS: the pair's relation, if it is not interchangeable."""


class Predictions(NamedTuple):
    """One item in each field for each pair of entries."""

    probabilities: Float32Array
    relation_codes: RelationCodes
    """Indices into RELATIONS: what the entry with the higher id is to the other."""

    def select_pairs(
        self, pair_keys: Int64Array, first_ids: Int64Array, second_ids: Int64Array
    ) -> Self:
        """Return what each of `second_ids` is to its item of `first_ids`.

        `pair_keys` are the ascending keys of these predictions, and include every such pair.
        """
        rows = np.searchsorted(pair_keys, pack_pair_keys(first_ids, second_ids))
        codes = self.relation_codes[rows]
        directed_codes = np.where(first_ids > second_ids, _INVERSE_CODES[codes], codes)
        return type(self)(self.probabilities[rows], directed_codes)


class SynonymScorer:
    """Applies the classifier weights in `extractor.tables`.

    Raises ValueError if the weights are malformed.
    """

    def __init__(self, extractor: StrictFeatureExtractor) -> None:
        self.extractor = extractor
        self._first_stage = FirstStage.from_arrays(extractor.tables)
        self._second_stage = SecondStage.from_arrays(extractor.tables)
        self._third_stage = ThirdStage.from_arrays(extractor.tables)

    @classmethod
    def from_arrays(cls, arrays: NamedArrays, words: list[str], contexts: ContextMatrix) -> Self:
        """Read the scorer from the `arrays` of a thesaurus whose canonical entries are `words`.

        Raises StoreError if an array is missing or inconsistent, or a feature is unknown.
        """
        with read_stored_tables(arrays, len(words), contexts) as tables:
            validate_strict_tables(tables, len(words))
            scorer = cls(StrictFeatureExtractor(tables, words, contexts, Vocabulary(words)))
        try:
            scorer.score_pairs(np.array([0]), np.array([1]))
        except KeyError as error:
            raise StoreError(
                f"the thesaurus has the feature {error}, which this version lacks; upgrade hanvec"
            ) from error
        return scorer

    def compute_first_stage_logits(
        self, pair_keys: Int64Array, thread_count: int = 1
    ) -> Float32Array:
        """Return the logits of `pair_keys`, shape (pairs, CLASSES)."""

        def classify_batch(batch: slice) -> Float32Array:
            features = self.extractor.compute_features(self._first_stage.schema, pair_keys[batch])
            return self._first_stage.compute_logits(features)

        return np.concatenate(map_pair_batches(classify_batch, len(pair_keys), thread_count))

    def apply_second_stage(
        self, pair_keys: Int64Array, first_stage_logits: Float32Array, thread_count: int = 1
    ) -> SecondStageOutput:
        """Return the second stage's output for `pair_keys`."""
        stage = self._second_stage

        def classify_batch(batch: slice) -> SecondStageOutput:
            keys = pair_keys[batch]
            inputs = stage.build_inputs(
                self.extractor.compute_features(stage.schema, keys),
                first_stage_logits[batch],
                self.extractor.vocabulary.spellings.hash_differences(*unpack_pair_keys(keys)),
            )
            codes = _OTHER_RELATION_CODES[stage.classify_relations(inputs)]
            return SecondStageOutput(stage.compute_logits(inputs), codes)

        batches = map_pair_batches(classify_batch, len(pair_keys), thread_count)
        return SecondStageOutput(*map(np.concatenate, zip(*batches, strict=True)))

    def apply_third_stage(
        self, pair_keys: Int64Array, second_stage_output: SecondStageOutput, thread_count: int = 1
    ) -> Predictions:
        """Return the predictions for `pair_keys`."""
        logits, other_codes = second_stage_output

        def classify_batch(batch: slice) -> Float32Array:
            pairs = Pairs(*unpack_pair_keys(pair_keys[batch]))
            columns = compute_consistency_features(self.extractor, pairs, logits[batch])
            probabilities = self._third_stage.compute_probabilities(columns)
            number_ids = self.extractor.vocabulary.number_ids[np.array(pairs)]
            probabilities[detect_different_numbers(*number_ids)] = 0
            return probabilities

        batches = map_pair_batches(classify_batch, len(pair_keys), thread_count)
        probabilities, codes = np.concatenate(batches), other_codes.copy()
        if (is_synonym := probabilities >= _MIN_INTERCHANGEABLE_PROBABILITY).any():
            synonym_pairs = Pairs(*unpack_pair_keys(pair_keys[is_synonym]))
            codes[is_synonym] = select_synonym_kinds(self.extractor, synonym_pairs)
        return Predictions(probabilities, codes)

    def predict_pairs(self, first_ids: Int64Array, second_ids: Int64Array) -> Predictions:
        """Return what each of `second_ids` is to its item of `first_ids`; a synonym if equal."""
        pair_keys = np.unique(pack_pair_keys(first_ids, second_ids))
        output = self.apply_second_stage(pair_keys, self.compute_first_stage_logits(pair_keys))
        predictions = self.apply_third_stage(pair_keys, output)
        predictions = predictions.select_pairs(pair_keys, first_ids, second_ids)
        predictions.probabilities[first_ids == second_ids] = 1
        predictions.relation_codes[first_ids == second_ids] = RELATIONS.index("synonym")
        return predictions

    def score_pairs(self, left_ids: Int64Array, right_ids: Int64Array) -> Float32Array:
        """Return the probability that `left_ids[i]` and `right_ids[i]` are interchangeable."""
        return self.predict_pairs(left_ids, right_ids).probabilities
