"""Records in XML-like markup."""

import pytest

import hanvec
from hanvec.core.errors import InputError
from hanvec.corpus import inputs
from hanvec.corpus.layouts import records

from helpers.sample_text import (
    SENTENCES,
    TOKENISED_LINES,
    decode_lines,
    decode_text,
    normalise_lines,
    prepare_file,
)

SOGOU_RECORD = (
    "<doc>\n<url>http://news.example/?a=1&b=2</url>\n<docno>a0-b0</docno>\n"
    "<contenttitle>{1}</contenttitle>\n<content>{0}</content>\n</doc>\n"
)
TEMPLATES_BY_CASE = {
    "Sogou": ("{}", SOGOU_RECORD),
    "TREC": ("{}", "<DOC>\n<DOCNO> X1 </DOCNO>\n<TEXT>\n<P>\n{0}\n</P>\n</TEXT>\n</DOC>\n"),
    "attributes": ("{}", '<review id="3" label=1>\n{0}\n</review>\n'),
    "numbered documents": ("{}", '<doc id="3">\n<text>{0}</text>\n<ref>x</ref>\n</doc>\n'),
    "one line": (
        '<?xml version="1.0"?><docs>{}</docs>',
        "<item><type>新闻</type><body><![CDATA[{0}]]></body><empty/></item>",
    ),
}


@pytest.mark.parametrize("chunk_chars", [150, 1 << 18])
@pytest.mark.parametrize("case", TEMPLATES_BY_CASE)
def test_only_the_text_is_read(tmp_path, monkeypatch, case, chunk_chars):
    monkeypatch.setattr(inputs, "CHUNK_CHARS", chunk_chars)
    file_template, record_template = TEMPLATES_BY_CASE[case]
    content = file_template.format("".join(record_template.format(line, "") for line in SENTENCES))
    corpus = prepare_file(tmp_path, content.encode("gbk"), "news.dat", threads=1)
    assert decode_text(corpus) == normalise_lines(SENTENCES)


def test_titles_are_read_unless_a_field_is_named(tmp_path):
    content = SOGOU_RECORD.format("如果a<b，就用<unk>代替。", "标题")
    assert decode_text(prepare_file(tmp_path, content)) == ["标题", "如果a<b,就用<unk>代替。"]
    corpus = prepare_file(tmp_path, content, field="contenttitle")
    assert decode_text(corpus) == ["标题"]
    assert corpus.skipped == {"values of the field 'content'": 1}
    with pytest.raises(InputError, match=r"no element 'text'.*contenttitle"):
        prepare_file(tmp_path, content, field="text")


def test_text_that_starts_with_a_tag_is_plain(tmp_path):
    lines = [f"<unk>{line}" for line in SENTENCES]
    assert decode_text(prepare_file(tmp_path, "\n".join(lines))) == normalise_lines(lines)


def test_elements_inside_a_sentence_are_part_of_it(tmp_path):
    content = "".join(
        f'<line>{line[:3]}<entity type="x">{line[3:5]}</entity>{line[5:]}</line>\n'
        for line in SENTENCES
    )
    assert prepare_file(tmp_path, content).fingerprint == hanvec.prepare(SENTENCES).fingerprint


@pytest.mark.parametrize(
    ("sentence_template", "word_template"),
    [
        ('<s n="1">{}</s>', '<w POS="n">{}</w>'),
        ("<sentence>\n{}</sentence>\n", "  <word>{}</word>\n"),
        ("<P><S ID=1>\n{}\n</S></P>\n", "{} "),
    ],
    ids=["word elements", "one word per line", "treebank"],
)
def test_segmentation_is_kept_without_the_tags(tmp_path, sentence_template, word_template):
    body = "".join(
        sentence_template.format("".join(map(word_template.format, words)))
        for words in TOKENISED_LINES
    )
    assert decode_lines(prepare_file(tmp_path, f"<text>{body}</text>")) == TOKENISED_LINES


def test_long_text_after_an_element_is_streamed(monkeypatch):
    monkeypatch.setattr(records, "MAX_RECORD_CHARS", 200_000)
    lines = SENTENCES * 2000
    corpus = hanvec.prepare(["<title>书名</title>", *lines], threads=1, discover_terms=False)
    assert decode_text(corpus) == ["书名", *normalise_lines(lines)]
