"""The weights with which the read-out adds other evidence to a word's trained rows.

docs/methods.md gives the reason for each factor.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hanvec.core.arrays import Float32Array
from hanvec.text.normalisation import simplify_words
from hanvec.text.rules import TokenRules
from hanvec.training.models.vocabulary import Vocabulary

# The base weights at these corpus token counts. They are interpolated on log-log axes.
_TOKEN_COUNTS = (1e5, 1e6, 1e7, 3e7)
_COUNT_VECTOR_WEIGHTS = (0.75, 0.75, 0.45, 0.2)
_CHARACTER_WEIGHTS = (0.1, 0.18, 0.45, 0.78)
_PRIOR_WEIGHTS = (2.2, 1.5, 1.1, 1.0)

# A word's weights are the base weights times (count / _REFERENCE_COUNT) ** -exponent.
_REFERENCE_COUNT = 100
_CHARACTER_COUNT_EXPONENT = 0.3
_PRIOR_COUNT_EXPONENT = 0.15

_PROPER_NOUN_FACTOR = 0.3
_SINGLE_CHARACTER_FACTOR = 0.7
_MAX_TERM_CHARACTER_WEIGHT = 0.25
_CHARACTER_FACTOR_WITH_PRIOR = 0.65
_TERM_PRIOR_FACTOR = 0.3
_LONG_WORD_PRIOR_FACTOR = 0.5
# An encoder mostly reflects the spelling of a word that it composes from several tokens.
_MAX_COMPOSED_WORD_DISCOUNT = 0.65
_HALF_RELIABLE_COUNT = 30

# jieba's part-of-speech tags for people, places and organisations.
_PROPER_NOUN_TAGS = {"nr", "nrfg", "nrt", "ns", "nt"}


class MixingWeights(NamedTuple):
    """The weight of each unit vector that is added to a word's unit vector."""

    count_vector: float
    characters: Float32Array
    """By word, before the compositionality factor."""
    prior: Float32Array
    """By word."""
    subword_prior: float
    """The weight of the prior in the vector of a character or a part."""


def _detect_proper_nouns(words: list[str]) -> NDArray[np.bool_]:
    """Return whether the segmenter tags each word as one person, place or organisation."""
    import rjieba

    tagged_words = map(rjieba.tag, simplify_words(words))
    return np.array(
        [len(tokens) == 1 and tokens[0][1] in _PROPER_NOUN_TAGS for tokens in tagged_words]
    )


def compute_mixing_weights(
    vocabulary: Vocabulary, rules: TokenRules, is_encoder_token: NDArray[np.bool_] | None
) -> MixingWeights:
    """Return the weights for the size of the corpus, and for the count and kind of each word.

    `is_encoder_token` is whether each word is one token of the prior; None without a prior.
    """
    words = list(vocabulary.lexicon.names["word"])
    log_token_count = np.log(vocabulary.word_counts.sum())
    count_vector_weight, character_weight, prior_weight = (
        float(np.exp(np.interp(log_token_count, np.log(_TOKEN_COUNTS), np.log(weights))))
        for weights in (_COUNT_VECTOR_WEIGHTS, _CHARACTER_WEIGHTS, _PRIOR_WEIGHTS)
    )
    composed_word_factors = np.ones(len(words))
    if is_encoder_token is not None:
        character_weight *= _CHARACTER_FACTOR_WITH_PRIOR
        counts = vocabulary.word_counts[~is_encoder_token]
        reliabilities = counts / (counts + _HALF_RELIABLE_COUNT)
        composed_word_factors[~is_encoder_token] -= _MAX_COMPOSED_WORD_DISCOUNT * reliabilities
    is_term = np.array(rules.detect_discovered_terms(words))
    has_many_characters = np.array([len(set(word)) > 2 for word in words])
    proper_noun_factors = np.where(_detect_proper_nouns(words), _PROPER_NOUN_FACTOR, 1)
    single_character_factors = np.where(
        vocabulary.characters_by_word.lengths == 1, _SINGLE_CHARACTER_FACTOR, 1
    )
    relative_counts = vocabulary.word_counts / _REFERENCE_COUNT
    character_weights = (
        np.where(is_term, min(character_weight, _MAX_TERM_CHARACTER_WEIGHT), character_weight)
        * relative_counts**-_CHARACTER_COUNT_EXPONENT
        * proper_noun_factors
        * single_character_factors
    )
    prior_weights = (
        prior_weight
        * relative_counts**-_PRIOR_COUNT_EXPONENT
        * proper_noun_factors
        * single_character_factors
        * composed_word_factors
        * np.select(
            [is_term, has_many_characters], [_TERM_PRIOR_FACTOR, _LONG_WORD_PRIOR_FACTOR], 1
        )
    )
    return MixingWeights(
        count_vector_weight,
        character_weights.astype(np.float32),
        prior_weights.astype(np.float32),
        prior_weight,
    )
