"""Tags and dependencies from CoNLL-U files."""

import gzip

import pytest

import hanvec
from hanvec.corpus import inputs

from helpers.corpora import format_conllu, generate_random_trees
from helpers.sample_text import decode_annotations, prepare_file

CONLLU_TEXT = format_conllu(generate_random_trees(60))
CONLLU_FILENAME = "trees.conllu"
EMPTY_NODE_LINE = "1.1" + "\t_" * 9 + "\n"
MULTIWORD_TOKEN_LINE = "2-3" + "\t_" * 9 + "\n"


def test_words_keep_their_tags_and_heads(tmp_path):
    trees = [[("醫生", "NN", 2, "nsubj"), ("看", "VV", 0, "root"), ("Ａ 股", "NN", 2, "dobj")]]
    corpus = prepare_file(tmp_path, format_conllu(trees), CONLLU_FILENAME)
    assert decode_annotations(corpus) == [
        ("醫生", "NN", "nsubj", 1),
        ("看", "VV", "root", 0),
        ("A_股", "NN", "dobj", -1),
        ("\n", "_", "_", 0),
    ]


@pytest.mark.parametrize(
    ("filename", "content"),
    [
        pytest.param("trees.txt", CONLLU_TEXT, id="txt extension"),
        pytest.param("trees.txt", "# newdoc\n# text = 你好\n" + CONLLU_TEXT, id="comments"),
        pytest.param(
            CONLLU_FILENAME, CONLLU_TEXT.replace("\n", "\r\n").encode("utf-8-sig"), id="BOM, CRLF"
        ),
        pytest.param(CONLLU_FILENAME, CONLLU_TEXT.encode("gb18030"), id="GB18030"),
        pytest.param(CONLLU_FILENAME, CONLLU_TEXT.encode("utf-16"), id="UTF-16"),
        pytest.param("trees.conllu.gz", gzip.compress(CONLLU_TEXT.encode()), id="gzip"),
        pytest.param(CONLLU_FILENAME, CONLLU_TEXT.rstrip(), id="no final newline"),
        pytest.param(CONLLU_FILENAME, CONLLU_TEXT.replace("\n\n", "\n"), id="no blank lines"),
        pytest.param(CONLLU_FILENAME, CONLLU_TEXT.replace("\n\n", "\n\t\t\t\n\n"), id="tab lines"),
        pytest.param(
            CONLLU_FILENAME,
            CONLLU_TEXT.replace("\n2\t", f"\n{EMPTY_NODE_LINE}{MULTIWORD_TOKEN_LINE}2\t"),
            id="empty nodes and multiword tokens",
        ),
    ],
)
def test_annotations_are_independent_of_file_formatting(tmp_path, filename, content):
    expected_annotations = decode_annotations(prepare_file(tmp_path, CONLLU_TEXT, CONLLU_FILENAME))
    assert decode_annotations(prepare_file(tmp_path, content, filename)) == expected_annotations


def test_annotations_are_preserved_by_chunking_saving_and_merging(tmp_path, monkeypatch):
    corpus = prepare_file(tmp_path, CONLLU_TEXT, CONLLU_FILENAME, output=tmp_path / "prepared")
    expected_annotations = decode_annotations(corpus)
    monkeypatch.setattr(inputs, "CHUNK_CHARS", 300)
    merged_corpus = hanvec.prepare([tmp_path / "prepared", tmp_path / CONLLU_FILENAME])
    assert decode_annotations(merged_corpus) == expected_annotations * 2
    corpus_from_lines = hanvec.prepare(CONLLU_TEXT.splitlines(), input="conllu")
    assert decode_annotations(corpus_from_lines) == expected_annotations


@pytest.mark.parametrize(
    ("malformed_line", "expected_message"),
    [
        ("2 医生 _ _ NN _ 1 dobj _ _", "10 columns"),
        ("2\t医生\t_\t_\tNN\t_\t1", "has 7"),
        ("4\t医生\t_\t_\tNN\t_\t1\tdobj\t_\t_", "expected word 2"),
        ("2\t医生\t_\t_\tNN\t_\t9\tdobj\t_\t_", "HEAD is '9'"),
        ("2\t医生\t_\t_\tNN\t_\t2\tdobj\t_\t_", "HEAD is '2'"),
        ("2\t医生\t_\t_\tNN\t_\tdobj\t1\t_\t_", "HEAD is 'dobj'"),
    ],
)
def test_malformed_line_raises_an_error_with_its_line_number(
    tmp_path, monkeypatch, malformed_line, expected_message
):
    monkeypatch.setattr(inputs, "CHUNK_CHARS", 300)
    first_word_line = format_conllu([[("看", "VV", 0, "root")]]).rstrip()
    text = f"{CONLLU_TEXT}{first_word_line}\n{malformed_line}\n"
    line_number = text.count("\n")
    with pytest.raises(
        hanvec.HanvecError, match=f"conllu, line {line_number}: .*{expected_message}"
    ):
        prepare_file(tmp_path, text, CONLLU_FILENAME)


def test_treebank_with_another_tag_set_yields_all_three_word_classes(gold_directory):
    thesaurus = hanvec.thesaurus(gold_directory / "gsdsimp-dev.conllu", preset="paper", min_count=4)
    assert set(thesaurus.artifact.arrays["classes"].tolist()) == {0, 1, 2}


def test_conllu_without_heads_supports_only_window_contexts(tmp_path):
    trees = [
        [(word, tag, "_", "_") for word, tag, _, _ in tree] for tree in generate_random_trees()
    ]
    corpus = prepare_file(tmp_path, format_conllu(trees), CONLLU_FILENAME)
    with pytest.raises(hanvec.HanvecError, match="use window contexts"):
        hanvec.thesaurus(corpus, method="lin")
    assert len(hanvec.thesaurus(corpus, method="lin", contexts="window")) == 40
