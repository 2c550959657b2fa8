"""The blend from end to end, on synthetic and on real text."""

import numpy as np
import pytest

import hanvec
from hanvec.core.errors import InputError
from hanvec.evaluation.gold_files import read_gold_file
from hanvec.evaluation.synonyms import is_held_out

from helpers.corpora import FAST_TRAINING_OPTIONS, TOPICS, get_topic


@pytest.fixture(scope="module")
def news_lin_thesaurus():
    return hanvec.thesaurus(hanvec.demo_corpus(), method="lin")


def list_neighbour_words(thesaurus, word, topn=10):
    return [neighbour.word for neighbour in thesaurus.most_similar(word, topn)]


def test_blend_trains_its_own_vectors(corpus_file):
    thesaurus = hanvec.thesaurus(corpus_file, method="blend", threads=1)
    assert thesaurus.settings["method"] == "blend"
    is_same_topic = [
        get_topic(thesaurus.most_similar(word)[0].word) == get_topic(word)
        for word in thesaurus.words
    ]
    assert np.mean(is_same_topic) > 0.9


def test_vectors_of_another_corpus_raise_input_error(corpus_file):
    model = hanvec.train([TOPICS["water"]] * 50, **FAST_TRAINING_OPTIONS)
    with pytest.raises(InputError, match="the vectors lack 30 of the thesaurus's 40 words"):
        hanvec.thesaurus(corpus_file, vectors=model)


def test_held_out_precision_at_1_exceeds_lin(news_thesaurus, news_lin_thesaurus, gold_directory):
    codes = read_gold_file(gold_directory / "cilin-extended.txt").codes
    targets = [word for word in news_thesaurus.words if word in codes and is_held_out(word)]

    def compute_precision_at_1(thesaurus):
        hit_count = sum(
            not set(codes[word]).isdisjoint(codes.get(neighbour, ()))
            for word in targets
            for neighbour in list_neighbour_words(thesaurus, word, 1)
        )
        return hit_count / len(targets)

    # The blend scores 0.43 to 0.44, varying with the training run, and Lin scores 0.19.
    assert len(targets) > 1000
    assert compute_precision_at_1(news_thesaurus) > compute_precision_at_1(news_lin_thesaurus) + 0.2


# Each of these synonyms ranks in the top 4, with several training seeds.
@pytest.mark.parametrize(
    ("word", "synonym"),
    [
        ("增加", "增长"),
        ("希望", "期望"),
        ("迅速", "快速"),
        ("保障", "保证"),
        ("逐步", "逐渐"),
        ("经常", "常常"),
    ],
)
def test_known_synonym_is_in_top_10(news_thesaurus, word, synonym):
    assert synonym in list_neighbour_words(news_thesaurus, word)


def test_top_5_has_at_most_half_as_many_antonyms_as_lin(news_thesaurus, news_lin_thesaurus):
    pairs = ["买 卖", "增加 减少", "进口 出口", "上升 下降", "大 小", "提高 降低", "高 低", "男 女"]

    def count_antonyms(thesaurus):
        return sum(
            antonym in list_neighbour_words(thesaurus, word, 5)
            for word, antonym in map(str.split, pairs)
        )

    assert count_antonyms(news_lin_thesaurus) >= 4
    assert count_antonyms(news_thesaurus) <= count_antonyms(news_lin_thesaurus) / 2


def test_bound_morphemes_are_excluded_but_free_morphemes_are_not(news_thesaurus):
    for word, morpheme in [("国家", "国"), ("学校", "校"), ("工厂", "工")]:
        assert morpheme in news_thesaurus
        assert morpheme not in list_neighbour_words(news_thesaurus, word, 50)
    assert "买" in list_neighbour_words(news_thesaurus, "购买")


def test_similarity_of_reversed_pair_equals_stored_score(news_thesaurus):
    for word in news_thesaurus.words[::500]:
        neighbours, stored_scores = zip(*news_thesaurus.most_similar(word), strict=True)
        assert all(0 <= score <= 1 for score in stored_scores)
        scores = news_thesaurus.similarities((neighbour, word) for neighbour in neighbours)
        assert scores == pytest.approx(stored_scores, rel=1e-3)
    assert news_thesaurus.similarity("医生", "医生") == 1
    assert news_thesaurus.similarity("医生", "迅速") < 0.05
