"""Properties of normalisation that hold for any text."""

from hypothesis import given, settings
from hypothesis import strategies as st

from hanvec.text.normalisation import (
    Normalisation,
    canonicalise_words,
    normalise_text,
    normalise_word,
    normalise_words,
)

from helpers.property_testing import PROPERTY_SETTINGS, SHORT_TEXTS


def canonicalise_separately(words):
    return [canonicalise_words([word], Normalisation())[0] for word in words]


@PROPERTY_SETTINGS
@given(st.lists(SHORT_TEXTS.filter(lambda text: "\n" not in text)))
def test_batch_normalisation_is_idempotent_and_matches_single_calls(words):
    normalised_words = normalise_words(words)
    assert normalised_words == list(map(normalise_word, words))
    assert normalise_words(normalised_words) == normalised_words
    keys = canonicalise_words(normalised_words, Normalisation())
    assert keys == canonicalise_separately(normalised_words)


@settings(PROPERTY_SETTINGS, max_examples=300)
@given(
    st.lists(st.text(st.sampled_from("經乾隆著名后髮发Σ \n\x1f⿰a") | st.characters()), max_size=5)
)
def test_canonical_key_is_independent_of_adjacent_words(texts):
    words = [normalise_text(text) for text in texts]
    assert canonicalise_words(words, Normalisation()) == canonicalise_separately(words)
    assert not any(char.isspace() for text in texts for char in normalise_word(text))
