"""`discover_terms` and the `terms` command."""

import gzip

import pytest

import hanvec
from hanvec.core.errors import InputError, SettingError, StoreError

from helpers.cli import run_cli
from helpers.term_text import TERMS, generate_term_lines

LINES = generate_term_lines()


@pytest.fixture
def text_path(tmp_path):
    path = tmp_path / "text.txt"
    path.write_text("\n".join(LINES), "utf-8")
    return path


def test_terms_have_counts_descending_scores_and_examples(text_path, tmp_path):
    terms = hanvec.discover_terms(text_path)
    assert {term.term: term.count for term in terms} == {
        term: "".join(LINES).count(term) for term in TERMS
    }
    assert [term.score for term in terms] == sorted((term.score for term in terms), reverse=True)
    assert all(term.term in term.example != term.term for term in terms)
    hanvec.prepare(text_path, tmp_path / "corpus")
    assert hanvec.discover_terms(tmp_path / "corpus") == terms


@pytest.mark.parametrize("format_name", ["table", "jieba", "ik"])
def test_each_format_can_be_passed_back_as_a_dictionary(format_name, text_path, tmp_path):
    output_path = tmp_path / "terms.txt"
    result = run_cli("terms", text_path, "-o", output_path, "--format", format_name)
    assert result.returncode == 0, result.stderr
    corpus = hanvec.prepare(text_path, dictionary=output_path, discover_terms=False)
    assert sorted(corpus.rules.dictionary.terms) == sorted(TERMS)
    assert {term.replace(" ", "_") for term in TERMS} <= set(corpus.tokens)


def test_output_that_is_the_input_raises_store_error(text_path):
    with pytest.raises(StoreError, match="also an input"):
        hanvec.discover_terms(text_path, text_path)
    assert text_path.read_text("utf-8") == "\n".join(LINES)


def test_segmented_text_raises_input_error_and_writes_nothing(sentences, tmp_path):
    with pytest.raises(InputError, match="requires raw text"):
        hanvec.discover_terms(sentences, tmp_path / "terms.txt")
    assert not list(tmp_path.iterdir())


def test_corpus_prepared_without_discovery_is_an_error(text_path, tmp_path):
    corpus = hanvec.prepare(text_path, tmp_path / "corpus", discover_terms=False)
    with pytest.raises(InputError, match="no discovered terms"):
        hanvec.discover_terms(corpus)
    assert "no discovered terms" in run_cli("terms", tmp_path / "corpus").stderr


def test_dictionary_format_without_output_raises_setting_error(text_path):
    with pytest.raises(SettingError, match="requires output"):
        hanvec.discover_terms(text_path, format="ik")


def test_output_is_compressed_by_its_suffix(text_path, tmp_path):
    for filename in ("terms.tsv", "terms.tsv.gz"):
        hanvec.discover_terms(text_path, tmp_path / filename)
    content = gzip.decompress((tmp_path / "terms.tsv.gz").read_bytes())
    assert content == (tmp_path / "terms.tsv").read_bytes()


def test_table_with_verdicts_is_not_overwritten(text_path, tmp_path):
    output_path = tmp_path / "terms.tsv"
    for term_format in ("table", "jieba", "ik", "table"):
        hanvec.discover_terms(text_path, output_path, format=term_format)
    content = "term\tcount\tverdict\n氯雷他定\t9\treject\n"
    output_path.write_text(content, "utf-8")
    with pytest.raises(StoreError, match="contains verdicts"):
        hanvec.discover_terms(text_path, output_path)
    assert output_path.read_text("utf-8") == content
