"""Fitting the re-ranking weights on synonym classes."""

import pytest

import hanvec
from hanvec.core.errors import InputError


@pytest.fixture
def fit_char_weight(corpus_file, write_gold_file):
    """A function that returns the `char_weight` fitted on the CiLin lines in `cilin_text`."""

    def fit_weight(cilin_text, **settings):
        cilin_path = write_gold_file(cilin_text)
        thesaurus = hanvec.thesaurus(corpus_file, method="char", fit_weights=cilin_path, **settings)
        return thesaurus.settings["char_weight"]

    return fit_weight


def test_char_weight_exceeds_one_only_if_synonyms_share_characters(fit_char_weight):
    assert fit_char_weight("Aa01A01= 医生 医院\nBa01A01= 足球 篮球 球队\n") > 1
    assert fit_char_weight("Aa01A01= 医生 护士 患者\nBa01A01= 足球 教练 裁判 冠军\n") == 1


def test_weights_are_fitted_when_top_exceeds_every_list_length(fit_char_weight):
    assert fit_char_weight("Aa01A01= 医生 医院\nBa01A01= 足球 篮球 球队\n", top=100) > 1


def test_classes_without_corpus_words_raise_input_error(fit_char_weight):
    with pytest.raises(InputError, match="share no words"):
        fit_char_weight("Aa01A01= 火星 土星\n")
