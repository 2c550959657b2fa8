"""Term discovery while reading a corpus, and the stored terms' effect on later steps."""

import numpy as np
import pytest

import hanvec
from hanvec.core.errors import SettingError
from hanvec.corpus.corpus import Corpus
from hanvec.corpus.terms import discovery, scoring
from hanvec.corpus.terms.parts import MIN_PART_COUNT

from helpers.cli import run_cli
from helpers.corpora import FAST_TRAINING_OPTIONS
from helpers.sample_text import decode_lines
from helpers.term_text import TERMS, generate_term_lines

TERM_TOKENS = {term.replace(" ", "_") for term in TERMS}
LINES = generate_term_lines()


@pytest.fixture(scope="module")
def corpus():
    return hanvec.prepare(LINES)


@pytest.fixture(scope="module")
def term_model_path(corpus, tmp_path_factory):
    path = tmp_path_factory.mktemp("terms") / "model"
    hanvec.train(corpus, path, **FAST_TRAINING_OPTIONS)
    return path


def test_every_occurrence_of_a_term_is_one_token_and_the_text_is_unchanged(corpus):
    token_lines = decode_lines(corpus)[: len(LINES)]
    assert ["".join(tokens).replace("_", " ") for tokens in token_lines] == [
        line.replace("，", ",") for line in LINES
    ]
    for term in TERMS:
        token_count = sum(tokens.count(term.replace(" ", "_")) for tokens in token_lines)
        assert token_count == "".join(LINES).count(term)
    assert len(corpus.term_scores) == len(TERMS)


def test_part_of_a_long_term_keeps_training_examples(corpus):
    assert corpus.counts[corpus.tokens.index("结肠炎")] >= MIN_PART_COUNT
    assert corpus.tokens.index("结肠炎") not in corpus.text_ids
    np.testing.assert_array_equal(np.bincount(corpus.ids[corpus.ids >= 0]), corpus.counts)


def test_discovery_is_off_by_option_for_segmented_text_and_for_the_paper_preset():
    plain_corpus = hanvec.prepare(LINES, discover_terms=False)
    assert TERM_TOKENS.isdisjoint(plain_corpus.tokens)
    assert hanvec.prepare(decode_lines(plain_corpus)).fingerprint == plain_corpus.fingerprint
    paper_model = hanvec.train(LINES, preset="paper", dim=8, epochs=1)
    assert TERM_TOKENS.isdisjoint(paper_model.words)


def test_zero_count_in_the_dictionary_prevents_a_term(tmp_path):
    (tmp_path / "dictionary.txt").write_text("伊曲康唑 0\n", "utf-8")
    tokens = hanvec.prepare(LINES, dictionary=tmp_path / "dictionary.txt").tokens
    assert TERM_TOKENS - set(tokens) == {"伊曲康唑"}


def test_batch_size_and_sampling_do_not_change_the_corpus(corpus, monkeypatch):
    monkeypatch.setattr(discovery, "_BATCH_TOKENS", 300)
    monkeypatch.setattr(discovery, "_SAMPLE_BLOCK_TOKENS", 500)
    monkeypatch.setattr(discovery, "MAX_SAMPLE_TOKENS", 8000)
    assert len(corpus.text_ids) > discovery.MAX_SAMPLE_TOKENS
    assert hanvec.prepare(LINES).fingerprint == corpus.fingerprint


def test_standard_input_gives_the_same_stored_corpus(corpus, tmp_path):
    result = run_cli("prepare", "-", "-o", tmp_path / "corpus", input="\n".join(LINES))
    assert f"{len(TERMS)} discovered" in result.stderr
    stored_corpus = Corpus.load(tmp_path / "corpus")
    assert stored_corpus.info() == corpus.info()
    assert stored_corpus.term_scores == corpus.term_scores


def test_stored_terms_apply_to_embed(term_model_path):
    model = hanvec.load(term_model_path)
    embeddings = model.embed([term.upper() for term in TERMS])
    model_without_terms = hanvec.train(LINES, discover_terms=False, **FAST_TRAINING_OPTIONS)
    for term, embedding in zip(TERMS, embeddings, strict=True):
        assert term not in model_without_terms.words
        np.testing.assert_allclose(embedding, model.embed([[term]])[0], atol=1e-6)


def test_stored_terms_apply_to_continued_training(term_model_path):
    """The update is too short for discovery to find the terms again."""
    update = [f"{term}很好。" for term in TERMS] * 4
    base_model = hanvec.load(term_model_path)
    model = hanvec.train(update, from_model=term_model_path, epochs=1, min_count=1)
    for token in TERM_TOKENS:
        base_count = base_model.counts[base_model.words.index(token)]
        assert model.counts[model.words.index(token)] == base_count + 4


def test_stored_terms_apply_to_a_thesaurus_with_vectors(term_model_path):
    thesaurus = hanvec.thesaurus(LINES, vectors=term_model_path)
    assert set(thesaurus.words) >= TERM_TOKENS


@pytest.mark.parametrize("lines", [["好"], ["好。"] * 9, ["好 abc, def"] * 9, ["哈" * 5000]])
def test_text_without_terms_is_read_as_without_discovery(lines):
    corpus = hanvec.prepare(lines, input="raw")
    assert (
        corpus.fingerprint == hanvec.prepare(lines, input="raw", discover_terms=False).fingerprint
    )


def test_two_locations_are_not_a_term_if_both_mostly_occur_alone(monkeypatch):
    lines = generate_term_lines(["江西南昌", *["江西", "南昌"] * 3], line_count=3000)
    lines += generate_term_lines(line_count=9000)
    monkeypatch.setattr(scoring, "_MIN_FREQUENT_TERM_SCORE", 0)
    assert "江西南昌" not in hanvec.prepare(lines).term_scores
    monkeypatch.setattr(scoring, "_MAX_APPOSITION_DEPENDENCE", 0)
    assert "江西南昌" in hanvec.prepare(lines).term_scores


def test_continuing_on_a_prepared_corpus_keeps_the_stored_terms(corpus, term_model_path):
    update = hanvec.prepare(LINES, discover_terms=False)
    model = hanvec.train(update, from_model=term_model_path, epochs=1)
    assert model.rules.discovered_terms == corpus.rules.discovered_terms


def test_model_trained_without_discovery_is_continued_without_it():
    base_model = hanvec.train(LINES, discover_terms=False, **FAST_TRAINING_OPTIONS)
    assert hanvec.train(LINES, from_model=base_model, epochs=1).words == base_model.words


def test_disabling_discovery_for_a_corpus_with_terms_raises_setting_error(corpus):
    with pytest.raises(SettingError, match="prepare it again"):
        hanvec.train(corpus, discover_terms=False)
    assert TERM_TOKENS & set(hanvec.train(corpus, preset="paper", dim=8, epochs=1).words)
