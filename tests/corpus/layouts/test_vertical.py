"""Text with one character or word on each line."""

import pytest

import hanvec
from hanvec.core.errors import InputError

from helpers.sample_text import (
    SENTENCES,
    TOKENISED_LINES,
    decode_annotations,
    decode_lines,
    prepare_file,
)

WORD_LISTS = TOKENISED_LINES[:6]


def format_entities(template, tags=("B-LOC", "I-LOC"), sentence_end="\n"):
    """Return SENTENCES with each character and its tag in `template`."""
    return "".join(
        "".join(
            template.format(character, tags[index] if index < len(tags) else "O", index + 1)
            for index, character in enumerate(line)
        )
        + sentence_end
        for line in SENTENCES
    )


def list_boundary_tags(word):
    return "S" if len(word) == 1 else "B" + "M" * (len(word) - 2) + "E"


CONTENT_BY_FILENAME = {
    "space.txt": format_entities("{0} {1}\n"),
    "tab.tsv": format_entities("{0}\t{1}\n"),
    "bmes.conll": "-DOCSTART- O\n\n" + format_entities("{0} {1}\n", ["B-PER", "M-PER", "E-PER"]),
    "chinese_types.txt": format_entities("{0} {1}\n", ["B-症状", "I-症状"]),
    "suffixed.txt": format_entities("{0} {1}\n", ["BODY-B", "BODY-I"]),
    "numbered.txt": format_entities("{2}\t{0}\tNN\t{1}\n"),
    "positions.txt": format_entities("{0}0\t{1}\n"),
    "no_blank_lines.txt": format_entities("{0} {1}\n", sentence_end=""),
    "header.csv": "word,tag\n" + format_entities("{0},{1}\n"),
    "untagged.txt": format_entities("{0}\n"),
    "inline.txt": format_entities("{0}/{1} "),
    "tag_rows.txt": "".join(
        f"{' '.join(line)}\tB-LOC{' O' * (len(line) - 1)}\n" for line in SENTENCES
    ),
}


@pytest.mark.parametrize("filename", CONTENT_BY_FILENAME)
def test_sentences_are_rebuilt_from_characters(tmp_path, filename):
    corpus = prepare_file(tmp_path, CONTENT_BY_FILENAME[filename], filename)
    assert corpus.fingerprint == hanvec.prepare(SENTENCES).fingerprint


@pytest.mark.parametrize("tag_suffix", ["", "-NN"])
def test_boundary_tags_give_the_words(tmp_path, tag_suffix):
    content = "\n".join(
        "".join(
            f"{character} {tag}{tag_suffix}\n"
            for word in words
            for character, tag in zip(word, list_boundary_tags(word), strict=True)
        )
        for words in WORD_LISTS
    )
    assert decode_lines(prepare_file(tmp_path, content)) == WORD_LISTS


@pytest.mark.parametrize("tag", ["", "\tO", "\tvn"])
def test_words_on_separate_lines_are_kept(tmp_path, tag):
    content = "\n".join("".join(f"{word}{tag}\n" for word in words) for words in WORD_LISTS)
    corpus = prepare_file(tmp_path, content)
    assert decode_lines(corpus) == WORD_LISTS
    if tag == "\tvn":
        assert decode_annotations(corpus)[0][:2] == ("医生", "vn")


def test_list_of_words_is_not_one_sentence(tmp_path):
    words = ["医生", "护士", "病人", "医院", "药品", "手术"]
    assert decode_lines(prepare_file(tmp_path, "\n".join(words))) == [[word] for word in words]


def test_short_messages_are_not_words(tmp_path):
    messages = ["你吃饭了吗", "还没有呢", "？", "", "那一起去吧", "好的"] * 5
    corpus = prepare_file(tmp_path, "\n".join(messages))
    assert (corpus.forms, len(decode_lines(corpus))) == (("raw",), 25)


def test_line_with_several_words_is_reported(tmp_path):
    with pytest.raises(InputError, match="line 3: expected one character"):
        prepare_file(tmp_path, "甲 O\n乙 O\n丙 丁 O\n" + CONTENT_BY_FILENAME["space.txt"])


def test_untagged_sentences_after_vertical_text_stay_separate(tmp_path):
    corpus = prepare_file(tmp_path, format_entities("{0} {1}\n") + "\n".join(SENTENCES))
    assert corpus.fingerprint == hanvec.prepare(SENTENCES * 2).fingerprint
