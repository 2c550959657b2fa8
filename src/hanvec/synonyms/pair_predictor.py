"""The score and relation of any pair of a stored thesaurus's entries, by its method."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from hanvec.core.types import Relation
from hanvec.storage.reader import NamedArrays
from hanvec.synonyms.contexts.matrix import ContextMatrix
from hanvec.synonyms.entry_index import EntryPair
from hanvec.synonyms.relations import RELATIONS
from hanvec.synonyms.rerank import apply_overlap_weights, count_shared_parts
from hanvec.synonyms.settings import ThesaurusSettings
from hanvec.text.normalisation import canonicalise_words
from hanvec.vectors.lexicon import Lexicon

if TYPE_CHECKING:
    from hanvec.synonyms.blend.scorer import PairScorer
    from hanvec.synonyms.strict.scorer import SynonymScorer


class PairPredictor:
    """Applies `settings.method` to the stored `arrays`, loading its classifiers on first use."""

    def __init__(
        self,
        arrays: NamedArrays,
        lexicon: Lexicon,
        contexts: ContextMatrix,
        settings: ThesaurusSettings,
    ) -> None:
        self._arrays = arrays
        self._lexicon = lexicon
        self._contexts = contexts
        self._settings = settings

    @cached_property
    def _canonical_words(self) -> list[str]:
        return canonicalise_words(self._lexicon.names["word"], self._lexicon.normalisation)

    @cached_property
    def _blend_scorer(self) -> "PairScorer":
        # Imported here because it loads Numba, which neighbour lookups do not need.
        from hanvec.synonyms.blend.scorer import PairScorer

        return PairScorer.from_arrays(self._arrays, self._canonical_words, self._contexts)

    @cached_property
    def _synonym_scorer(self) -> "SynonymScorer":
        from hanvec.synonyms.strict.scorer import SynonymScorer

        return SynonymScorer.from_arrays(self._arrays, self._canonical_words, self._contexts)

    def _read_listed_values(
        self, array_name: str, entry_pairs: list[EntryPair]
    ) -> dict[EntryPair, Any]:
        """Return the value in `array_name` of each pair that is in its first entry's list."""
        first_ids, second_ids = np.array(entry_pairs, np.int64).reshape(-1, 2).T
        indices, columns = np.nonzero(self._arrays["neighbours"][first_ids] == second_ids[:, None])
        values = self._arrays[array_name][first_ids[indices], columns].tolist()
        return {entry_pairs[index]: value for index, value in zip(indices, values, strict=True)}

    def look_up_scores(self, entry_pairs: list[EntryPair]) -> dict[EntryPair, float]:
        """Return each pair's score, computing it only if the pair is not in the lists."""
        scores = self._read_listed_values("scores", entry_pairs)
        if unlisted_pairs := [pair for pair in entry_pairs if pair not in scores]:
            computed_scores = self.compute_scores(unlisted_pairs).tolist()
            scores.update(zip(unlisted_pairs, computed_scores, strict=True))
        return scores

    def predict_relations(self, entry_pairs: list[EntryPair]) -> dict[EntryPair, Relation]:
        """Return each pair's relation, loading the scorer only if a pair is not in the lists."""
        codes = self._read_listed_values("relations", entry_pairs)
        if unlisted_pairs := [pair for pair in entry_pairs if pair not in codes]:
            predictions = self._synonym_scorer.predict_pairs(*np.array(unlisted_pairs).T)
            codes.update(zip(unlisted_pairs, predictions.relation_codes, strict=True))
        return {pair: RELATIONS[code] for pair, code in codes.items()}

    def compute_scores(self, entry_pairs: list[EntryPair]) -> NDArray[Any]:
        """Return the score of each of `entry_pairs`, which must not be empty."""
        settings = self._settings
        first_ids, second_ids = np.array(entry_pairs).T
        if settings.method == "synonym":
            return self._synonym_scorer.score_pairs(first_ids, second_ids)
        if settings.method == "blend":
            return self._blend_scorer.score_pairs(first_ids, second_ids)
        scores = np.array(
            [self._contexts.compute_similarity(*pair, settings.measure) for pair in entry_pairs]
        )
        if settings.method == "lin":
            return scores
        shared_counts = count_shared_parts(self._canonical_words, first_ids, second_ids)
        return apply_overlap_weights(scores, shared_counts, settings)
