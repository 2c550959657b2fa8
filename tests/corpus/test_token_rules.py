"""Letter case, alphabets, markup, scripts and stop words, from raw text to queries."""

import pytest

import hanvec
from hanvec.core.errors import SettingError

from helpers.corpora import FAST_TRAINING_OPTIONS
from helpers.sample_text import decode_lines

CASE_LINES = ["我的iPhone很好。"] * 3 + ["我的iphone很好。", "我的IPHONE很好。"]
TRAINING_OPTIONS = FAST_TRAINING_OPTIONS | {"min_count": 1}


def test_case_is_folded_and_shown_in_the_most_frequent_spelling():
    model = hanvec.train(CASE_LINES, **TRAINING_OPTIONS)
    assert model.counts[model.words.index("iPhone")] == len(CASE_LINES)
    assert model.similarity("IPhone", "iphone") == pytest.approx(1)


def test_stored_model_keeps_its_case_setting(tmp_path):
    hanvec.train(CASE_LINES, tmp_path / "model", case="keep", **TRAINING_OPTIONS)
    model = hanvec.train(CASE_LINES, from_model=tmp_path / "model", epochs=1)
    assert {"iPhone", "iphone", "IPHONE"} <= set(model.words)
    folded_corpus = hanvec.prepare(CASE_LINES)
    model = hanvec.train(folded_corpus, from_model=tmp_path / "model", epochs=1)
    assert model.info()["case"] == "keep"
    with pytest.raises(SettingError, match="case"):
        hanvec.train(CASE_LINES, from_model=tmp_path / "model", case="fold")


def test_accented_greek_and_cyrillic_words_are_whole():
    corpus = hanvec.prepare(["在café和Москва玩Pokémon和λόγος"], input="raw")
    assert {"café", "Москва", "Pokémon", "λόγος"} <= set(corpus.tokens)


def test_markup_is_not_tokenised():
    corpus = hanvec.prepare(["医生&hellip;<br/>医院https://example.com/a?b=1护士"], input="raw")
    assert [token for token in corpus.tokens if token.isalpha()] == ["医生", "医院", "护士"]


def test_taiwan_particle_is_merged_and_distinct_characters_are_kept():
    lines = ["随着经济发展", "随着经济发展", "隨著經濟發展", "显著提高", "这个“乾”字", "这个“干”字"]
    token_lines = decode_lines(hanvec.prepare(lines, input="raw"))
    assert token_lines[2] == token_lines[0]
    assert token_lines[3] == ["显著", "提高"]
    assert token_lines[4] != token_lines[5]


@pytest.mark.parametrize("line", ["我们请王乾来开会", "我們請王乾來開會"])
def test_dictionary_term_with_a_shared_character_matches_in_either_script(line):
    assert "王乾" in hanvec.prepare([line], input="raw", dictionary=["王乾"]).tokens


def test_stop_words_get_no_vector_and_no_entry(corpus_file, tmp_path):
    stop_words_path = tmp_path / "stop.txt"
    stop_words_path.write_text("醫生\n河流\n", "utf-8")
    hanvec.prepare(corpus_file, tmp_path / "corpus", stop_words=stop_words_path)
    model = hanvec.train(tmp_path / "corpus", **FAST_TRAINING_OPTIONS)
    thesaurus = hanvec.thesaurus(tmp_path / "corpus", method="lin")
    for words in (model.words, thesaurus.words):
        assert "医院" in words
        assert {"医生", "河流"}.isdisjoint(words)
