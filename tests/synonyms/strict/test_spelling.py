"""The comparison of spellings, against direct computations on strings."""

from functools import cache

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from hanvec.synonyms.strict.edits import find_edits, hash_remainders
from hanvec.synonyms.strict.spelling import Spellings

from helpers.property_testing import PROPERTY_SETTINGS

WORDS = st.text("甲乙肝炎a1𠮷", min_size=1, max_size=16)
FIRST_ID, SECOND_ID = np.array([0]), np.array([1])


@cache
def compute_subsequence_length(first, second):
    if not first or not second:
        return 0
    if first[0] == second[0]:
        return 1 + compute_subsequence_length(first[1:], second[1:])
    return max(
        compute_subsequence_length(first[1:], second), compute_subsequence_length(first, second[1:])
    )


def compare_words(*words):
    spellings = Spellings.from_words(list(words))
    embeddings = np.eye(len(spellings.code_points) - 1, dtype=np.float32)
    columns = spellings.compare_words(FIRST_ID, SECOND_ID, embeddings)
    columns |= spellings.compare_sounds(FIRST_ID, SECOND_ID)
    return {name: column.item() for name, column in columns.items()}


@PROPERTY_SETTINGS
@given(WORDS, WORDS)
def test_shared_and_unshared_characters_match_string_operations(first, second):
    features = compare_words(first, second)
    short, long = sorted([first, second], key=len)
    assert features["short_coverage"] == compute_subsequence_length(short, long) / len(short)
    assert features["prefix_length"] == max(
        length for length in range(len(short) + 1) if long.startswith(short[:length])
    )
    assert features["long_unshared_count"] == sum(char not in short for char in long)
    assert features["short_unshared_count"] == sum(char not in long for char in short)
    assert all(np.isfinite(value) for value in features.values())


def test_character_classes_count_the_words_whose_unshared_characters_have_them():
    assert compare_words("一级", "二级")["unshared_numeral"] == 2
    assert compare_words("一级", "一等")["unshared_numeral"] == 0
    assert compare_words("睡着", "睡不着")["unshared_negation"] == 1
    assert compare_words("男鞋", "女鞋")["unshared_contrast"] == 2


def test_paradigm_size_counts_the_words_with_the_shared_affix():
    features = compare_words("肺癌", "肝癌", "胃癌", "肺炎")
    assert round(np.exp(features["suffix_log_words"])) == 3
    assert features["prefix_log_words"] == 0


def test_transcriptions_reveal_homophones_and_transliterations():
    assert compare_words("华为", "huawei")["pinyin"] == 1
    assert compare_words("耐克", "nike")["consonants"] == 1
    assert compare_words("北大", "bd")["initials"] == 1
    assert compare_words("医生", "大夫")["pinyin"] < 0.3


def test_difference_hashes_depend_only_on_the_characters_that_differ():
    def hash_pair(*words):
        return Spellings.from_words(list(words)).hash_differences(FIRST_ID, SECOND_ID).tolist()

    assert hash_pair("头痛", "头疼") == hash_pair("腰痛", "腰疼", "无关")
    assert hash_pair("头痛", "头疼") != hash_pair("头痛", "头晕")


def test_pairs_with_the_same_remainders_have_the_same_edit():
    words = ["脑梗塞", "脑梗死", "心肌梗塞", "心肌梗死", "塞", "医生"]
    entry_id_by_word = {word: index for index, word in enumerate(words)}
    pairs = np.array([(0, 1), (2, 3), (0, 5)]).T
    edits = find_edits(
        words, hash_remainders(words), entry_id_by_word, Spellings.from_words(words), *pairs
    )
    assert edits.has_affix.tolist() == [True, True, False]
    assert edits.hashes[:, 0].tolist() == edits.hashes[:, 1].tolist()
    assert edits.entry_ids[:, 0].tolist() == [4, -1]
