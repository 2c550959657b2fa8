"""The plain read-out of each plan. test_reference_engine.py tests the plans' predictors."""

from itertools import combinations

import numpy as np
import pytest

import hanvec

from helpers.corpora import FAST_TRAINING_OPTIONS, generate_topic_sentences, get_topic
from helpers.engines import (
    ALL_VARIANTS,
    NON_COMPOSITIONAL_WORD,
    WORDS,
    build_test_plan,
    format_test_id,
)


@pytest.mark.parametrize("overrides", ALL_VARIANTS, ids=format_test_id)
def test_readout_uses_exactly_the_trained_rows(overrides):
    _, plan = build_test_plan(overrides)
    trained_rows = {row for term in plan.terms for row in term.rows_by_word.rows}
    assert set(plan.readout_rows.rows[plan.readout_rows.weights > 0]) == trained_rows


def test_cwe_readout_is_word_row_plus_mean_of_character_rows():
    vocabulary, plan = build_test_plan({"model": "cwe"})
    word_row = vocabulary.lexicon.find_row("照片", "word")
    character_rows = [vocabulary.lexicon.find_row(character, "char") for character in "照片"]
    rows, weights = plan.readout_rows[word_row]
    assert (rows.tolist(), weights.tolist()) == ([word_row, *character_rows], [1, 0.5, 0.5])

    word_row = WORDS.index(NON_COMPOSITIONAL_WORD)
    rows, weights = plan.readout_rows[word_row]
    assert (rows.tolist(), weights.tolist()) == ([word_row], [1])


def test_mge_learns_from_context_as_well_as_cwe():
    """Each word has its own radical, which would identify it as a target without any context."""
    words = "河林炎岭猫钢绳饭病话吃跑鲸鸭骑轮裙神情打妈晴胖砖秋笔花蚊贩阳"
    topics = {index: list(words[index::6]) for index in range(6)}
    sentences = generate_topic_sentences(topics)

    def compute_topic_margin(model_name):
        options = FAST_TRAINING_OPTIONS | {"epochs": 20}
        model = hanvec.train(sentences, model=model_name, **options)
        pairs = list(combinations(words, 2))
        cosines = np.array(model.similarities(pairs))
        is_same_topic = np.array([get_topic(a, topics) == get_topic(b, topics) for a, b in pairs])
        return cosines[is_same_topic].mean() - cosines[~is_same_topic].mean()

    assert compute_topic_margin("mge") > 0.9 * compute_topic_margin("cwe")
