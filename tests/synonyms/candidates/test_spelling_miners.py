"""The miners of abbreviations and homophones."""

import numpy as np

from hanvec.synonyms.candidates.spelling import create_abbreviation_miner, create_homophone_miner
from hanvec.synonyms.pair_keys import unpack_pair_keys


def list_pairs(create_miner, words, vectors=None):
    vectors = np.ones((len(words), 1), np.float32) if vectors is None else vectors
    entry_ids = unpack_pair_keys(create_miner(words, vectors).find_pair_keys())
    return {(words[left], words[right]) for left, right in zip(*entry_ids, strict=True)}


def test_abbreviation_miner_pairs_a_word_with_those_that_have_its_characters():
    words = ["甲亢", "甲状腺功能亢进", "高血压", "血压高", "甲", "ct", "cat"]
    expected = {("甲亢", "甲状腺功能亢进"), ("高血压", "血压高")}
    assert list_pairs(create_abbreviation_miner, words) == expected


def test_full_form_is_proposed_in_spite_of_nearer_phrases():
    words = ["乙肝", *(f"乙肝{char}" for char in "甲丙丁戊己庚"), "乙型肝炎"]
    vectors = np.linspace(1, 0.1, len(words), dtype=np.float32)[:, None]
    partners = {right for _, right in list_pairs(create_abbreviation_miner, words, vectors)}
    assert partners == {*words[1:5], "乙型肝炎"}


def test_homophone_miner_ignores_tones_and_commonly_confused_sounds():
    words = ["综合征", "综合症", "综合证据", "早泄", "早泻", "知道", "资道", "是", "事"]
    expected = {("综合征", "综合症"), ("早泄", "早泻"), ("知道", "资道")}
    assert list_pairs(create_homophone_miner, words) == expected
    assert list_pairs(create_homophone_miner, ["医生", "大夫"]) == set()
