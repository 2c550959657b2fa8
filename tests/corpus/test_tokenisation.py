"""Detection and tokenisation of raw, segmented and tagged text."""

import pytest

import hanvec

from helpers.sample_text import (
    RAW_LINES,
    RAW_TEXT,
    SEGMENTED_TEXT,
    TOKENISED_LINES,
    decode_lines,
    prepare_file,
)


def append_tag_to_tokens(text, tag):
    return text.replace(" ", f"{tag} ").replace("\n", f"{tag}\n")


def get_token_lengths(lines):
    return [[len(token) for token in line] for line in lines]


def test_raw_text_is_segmented(tmp_path):
    corpus = prepare_file(tmp_path, RAW_TEXT)
    assert corpus.forms == ("raw",)
    assert {"医生", "经济", "是", "幸福"} <= set(corpus.tokens)
    assert ["".join(line) for line in decode_lines(corpus)] == RAW_LINES


@pytest.mark.parametrize(
    "text",
    [RAW_TEXT.replace("里", " 里"), RAW_TEXT.replace("足球", " NBA 篮球")],
    ids=["between Han characters", "around a Latin word"],
)
def test_raw_text_with_some_spaces_is_segmented(text):
    corpus = hanvec.prepare([text])
    assert corpus.forms == ("raw",)
    assert max(map(len, corpus.tokens)) <= 4


def test_traditional_text_keeps_its_spelling_and_is_segmented_like_simplified():
    text = "醫生在醫院裡給病人看病。\n今年的經濟發展很快，人民的生活是幸福的。\n" * 20
    traditional_lines = decode_lines(hanvec.prepare([text]))
    assert {"醫生", "經濟"} <= {token for line in traditional_lines for token in line}
    simplified_lines = decode_lines(hanvec.prepare(RAW_LINES[:2]))
    assert get_token_lengths(traditional_lines[:2]) == get_token_lengths(simplified_lines)


@pytest.mark.parametrize(
    "text",
    [
        *(SEGMENTED_TEXT.replace(" ", separator) for separator in "\t\u3000\xa0"),
        *(append_tag_to_tokens(SEGMENTED_TEXT, tag) for tag in ("/vn", "_VV")),
    ],
    ids=["tab", "full-width space", "no-break space", "slash tags", "underscore tags"],
)
def test_segmented_and_tagged_text_keeps_its_tokens(tmp_path, text):
    assert decode_lines(prepare_file(tmp_path, text)) == TOKENISED_LINES


def test_phrase_brackets_are_removed_from_tagged_text():
    corpus = hanvec.prepare(["[中国/ns 政府/n]nt 发展/vn"])
    assert decode_lines(corpus) == [["中国", "政府", "发展"]]


def test_thesaurus_derives_word_classes_from_tags(sentences):
    # An arbitrary rule that divides the words into nouns and verbs.
    tag_by_word = {
        word: "v" if len(word.encode()) % 2 or word < "水" else "n"
        for sentence in sentences
        for word in sentence
    }
    tagged_lines = [
        "\n[" + " ".join(f"{word}/{tag_by_word[word]}" for word in sentence) + "]nt\n"
        for sentence in sentences
    ]
    thesaurus = hanvec.thesaurus(tagged_lines, method="lin", classes="NN,VV")
    assert thesaurus.settings["contexts"] == "window"
    assert set(thesaurus.words) == set(tag_by_word)
    for word in thesaurus.words:
        neighbours = thesaurus.most_similar(word, 50)
        assert {tag_by_word[neighbour.word] for neighbour in neighbours} == {tag_by_word[word]}
