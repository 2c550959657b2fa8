"""Segmentation around terms, split words and non-ASCII letters."""

import pickle
import random
import re
from itertools import accumulate

import pytest
import rjieba

from hanvec.text.dictionary import UserDictionary
from hanvec.text.normalisation import Normalisation
from hanvec.text.segmenter import segment_text
from hanvec.text.term_matcher import TermMatcher


def segment(text, terms=(), split_words=(), **rules):
    return segment_text(text, UserDictionary(terms, split_words), Normalisation(**rules))


@pytest.mark.parametrize(
    ("term", "text"),
    [
        ("CT", "他在CCTV工作"),
        ("SQL", "用SQLite存储"),
        ("Pa", "Paul来了"),
        ("caf", "去café坐坐"),
        ("SK", "一瓶SK-II"),
        ("iPhone 15", "买iPhone 150台"),
        ("iPhone 15", "买iPhone 15.5台"),
        ("维生素B1", "补充维生素B12"),
        ("5号线", "乘坐15号线"),
        ("人工", "工人工资"),
        ("B超", "方案B超过预算"),
        ("大S", "扩大S的范围"),
    ],
)
@pytest.mark.parametrize("case", ["fold", "keep"])
def test_term_does_not_split_a_run_or_a_likelier_word(term, text, case):
    assert segment(text, [term], case=case) == segment(text)


@pytest.mark.parametrize(
    ("term", "text", "expected_token"),
    [
        ("1,4-丁二醇", "购入1,4-丁二醇两吨", "1,4-丁二醇"),
        ("iPhone 15", "新款IPHONE 15上市", "IPHONE_15"),
        ("波音 737", "波音 737", "波音_737"),
        ("马克·吐温", "和馬克·吐溫见面", "馬克·吐溫"),
        ("奧司他韋", "服用奥司他韦", "奥司他韦"),
        ("a字裙", "一条A字裙", "A字裙"),
        ("B超", "做B超检查", "B超"),
        ("Ω-3脂肪酸", "İ含ω-3脂肪酸", "ω-3脂肪酸"),
        ("长吻𬶏", "养殖长吻𬶏的人", "长吻𬶏"),
        ("😀😁", "他😀😁了", "😀😁"),
        ("二〇八医院", "在二〇八医院", "二〇八医院"),
        ("[a]^\\", "见[a]^\\处", "[a]^\\"),
    ],
)
def test_term_is_one_token(term, text, expected_token):
    assert expected_token in segment(text, [term])


def test_case_keep_matches_only_the_same_case():
    tokens = segment("a字裙和A字裙", ["a字裙"], case="keep")
    assert "a字裙" in tokens
    assert "A字裙" not in tokens


def test_longest_valid_term_wins():
    terms = ["iPhone 15", "iPhone 15 Pro"]
    assert segment("iPhone 15 Pro", terms) == ["iPhone_15_Pro"]
    assert segment("iPhone 15 Promax", terms) == ["iPhone_15", " ", "Promax"]


@pytest.mark.parametrize(
    ("word", "text", "expected_tokens"),
    [
        ("价格便宜", "這裡價格便宜", ["這裡", "價格", "便宜"]),
        ("杭研", "来到了杭研大厦", ["来到", "了", "杭", "研", "大厦"]),
        ("wi-fi", "连接Wi-Fi", ["连接", "Wi", "-", "Fi"]),
        ("500ml", "容量500ml", ["容量", "500", "ml"]),
    ],
)
def test_split_word_is_never_one_token(word, text, expected_tokens):
    assert len(segment(text)) < len(expected_tokens)
    assert segment(text, split_words=[word]) == expected_tokens


@pytest.mark.parametrize("word", ["café", "Pokémon", "Москва", "λόγος", "Việt", "2.5μg"])
@pytest.mark.parametrize("terms", [[], ["马克·吐温", "奥司他韦"]])
def test_non_ascii_word_is_one_token_from_version_2(word, terms):
    text = f"关于{word}的问题"
    assert segment(text, terms) == ["关于", word, "的", "问题"]
    assert segment(text, terms, version=1) == rjieba.cut(text)


def test_random_text_keeps_every_character_and_run():
    generator = random.Random(0)
    fragments = [*"工人資资价格aBéЖİ15 ·,-.\n𠮷", "便宜", "CT"]

    def make_text(max_length):
        return "".join(generator.choices(fragments, k=generator.randint(1, max_length)))

    for _ in range(8):
        terms = sorted({" ".join(make_text(4).split()) for _ in range(60)} - {""})
        for _ in range(300):
            text = "".join(make_text(3) + generator.choice(terms) for _ in range(3))
            tokens = segment(text, terms, ["价格", "资格"])
            assert all(tokens)
            assert "".join(tokens).replace("_", " ") == text
            assert not {"价格", "资格", "資格"} & {*tokens}
            boundaries = set(accumulate(map(len, tokens)))
            for run in re.finditer("[aBCTéЖİ15]+", text):
                assert boundaries.isdisjoint(range(run.start() + 1, run.end())), tokens


def test_matcher_agrees_with_exhaustive_search():
    generator = random.Random(0)
    for _ in range(300):
        words = [
            "".join(generator.choices("甲乙a1· ", k=generator.randint(2, 4))) for _ in range(30)
        ]
        terms = {word for word in words if word.strip("甲乙")}
        text = "".join(generator.choices(words, k=6))
        offsets = [
            offset
            for offset in range(len(text) + 1)
            if not re.fullmatch("[a1]{2}", f" {text}"[offset : offset + 2])
        ]
        expected_spans = [
            (start, stop)
            for start in offsets
            for stop in offsets[::-1]
            if text[start:stop] in terms
        ]
        assert TermMatcher(terms).find_spans(text) == expected_spans


def test_dictionary_round_trips_without_its_decoded_words():
    dictionary = UserDictionary(("iPhone 15", "奥司他韦"), ("价格便宜",))
    pickled_dictionary = pickle.dumps(dictionary)
    assert UserDictionary.from_lines(dictionary.to_lines()) == dictionary
    assert pickle.dumps(dictionary) == pickled_dictionary
    assert {dictionary} == {pickle.loads(pickled_dictionary)}
    assert dictionary != UserDictionary(dictionary.split_words, dictionary.terms)


def test_overrides_win_in_any_spelling():
    base = UserDictionary(("A字裙", "充电宝"), ("价格便宜",))
    merged = base.merge_with(UserDictionary(("價格便宜",), ("a字裙",)))
    assert merged == UserDictionary(("價格便宜", "充电宝"), ("a字裙",))


def test_occurring_terms_are_counted_in_either_script():
    dictionary = UserDictionary(("充电宝", "奥司他韦", "波音 737"))
    tokens = ["充電寶", "波音_737"]
    assert dictionary.count_occurring_terms(tokens, Normalisation(script="keep")) == 2
