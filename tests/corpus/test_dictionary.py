"""Segmentation with a user dictionary."""

import pytest

import hanvec
from hanvec.core.errors import SettingError

from helpers.corpora import FAST_TRAINING_OPTIONS

TERMS = ["奥司他韦", "马克·吐温", "维生素_C", "深度学习模型"]
LINES = ["病人服用奥司他韦和维生素 C，馬克·吐溫研究深度学习模型，工人工资提高了。"] * 9


@pytest.mark.parametrize(
    "dictionary_text",
    [
        "奥司他韦\n马克·吐温\n维生素 C\n深度学习模型\n人工\n",
        "奧司他韋 3 nz\r\n马克·吐温 nr\r\n维生素 C 10\r\n深度学习模型\t7\r\n人工,n\r\n",
    ],
    ids=["terms only", "with frequencies and tags"],
)
def test_dictionary_terms_are_single_tokens(tmp_path, dictionary_text):
    baseline_model = hanvec.train(LINES, **FAST_TRAINING_OPTIONS)
    assert not any(term in baseline_model for term in TERMS)

    (tmp_path / "terms").write_text(dictionary_text, "utf-8-sig")
    hanvec.prepare(LINES, tmp_path / "prepared", dictionary=tmp_path / "terms")
    model = hanvec.train(tmp_path / "prepared", **FAST_TRAINING_OPTIONS)
    assert all(term in model for term in [*TERMS, "提高"])
    assert "人工" not in model

    continued_model = hanvec.train(LINES, from_model=model, epochs=1)
    assert set(continued_model.words) == set(model.words)
    with pytest.raises(SettingError, match="segmented without the dictionary term '别的词'"):
        hanvec.train(tmp_path / "prepared", dictionary=["别的词"])
