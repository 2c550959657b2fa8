"""Normalisation of text, and of the words that a model is trained on and queried with."""

import hanvec
from hanvec.text.normalisation import normalise_text

from helpers.corpora import FAST_TRAINING_OPTIONS


def test_confusable_full_width_and_invisible_characters_are_normalised():
    normalised_text = normalise_text("⼈民 人⺠ ⻓城 １９９８年 ＧＤＰ 医\u200b生")
    assert normalised_text == "人民 人民 长城 1998年 GDP 医生"


def test_training_normalises_variant_spellings_and_keeps_unusual_words():
    variant_spellings = ["１９９８年", "ＧＤＰ", "⼈民", "人⺠", "⻓城", "经\u200b济"]
    unusual_words = ["𠮷野家", "二〇〇八年", "A股", "卡拉OK", "长" * 35]
    words = [*variant_spellings, *unusual_words]
    model = hanvec.train([words] * 50, **FAST_TRAINING_OPTIONS)
    assert set(model.words) == {"1998年", "GDP", "人民", "长城", "经济", *unusual_words}
    assert all(word in model for word in words)
    assert {"𠮷", "〇", "股", "卡"} <= set(model.characters)
