"""Dependency parsing with the real spaCy model."""

from importlib.util import find_spec
from itertools import islice

import numpy as np
import pytest

import hanvec
from hanvec.corpus import parser
from hanvec.corpus.corpus import LINE_END_ID
from hanvec.corpus.syntax import HEAD_COLUMN

from helpers.cli import run_cli
from helpers.markers import skip_unless
from helpers.sample_text import decode_annotations

requires_parser = skip_unless(
    find_spec("zh_core_web_sm"), "spaCy's Chinese model: make conda-packages"
)


@pytest.fixture(scope="module")
def raw_news_path(tmp_path_factory):
    """A file with the first 400 lines of the demo corpus, without tags or spaces."""
    with hanvec.demo_corpus().open(encoding="utf-8") as file:
        lines = [
            "".join(token.split("/")[0] for token in line.split()) for line in islice(file, 400)
        ]
    path = tmp_path_factory.mktemp("news") / "news.txt"
    path.write_text("\n".join(lines), "utf-8")
    return path


def test_missing_model_error_includes_the_download_command(corpus_file, tmp_path):
    output_directory = tmp_path / "output"
    process = run_cli("thesaurus", corpus_file, "-o", output_directory, "--parser", "no_such_model")
    assert process.returncode == 1
    assert process.stderr.count("\n") == 1
    assert "spacy download zh_core_web_sm" in process.stderr
    assert not output_directory.exists()


@requires_parser
def test_parser_finds_subjects_and_objects():
    corpus = hanvec.prepare(["医生治疗了病人。我們喜歡音樂！", "他喝水"], parse=True)
    annotation_by_word = {word: annotation for word, *annotation in decode_annotations(corpus)}
    assert annotation_by_word["医生"] == ["NN", "nsubj", 1]
    assert annotation_by_word["病人"] == ["NN", "dobj", -2]
    assert annotation_by_word["音樂"] == ["NN", "dobj", -1]


@requires_parser
def test_parallel_parsing_tags_every_token_and_keeps_heads_within_lines(raw_news_path, monkeypatch):
    monkeypatch.setattr(parser, "_MAX_TOKENS_PER_JOB", 1000)
    texts = [raw_news_path.read_text("utf-8")[:20_000], "发展" * 1200]
    corpus = hanvec.prepare(texts, parse=True, threads=2)
    line_indices = np.cumsum(corpus.ids == LINE_END_ID)
    head_indices = np.arange(len(corpus.ids)) + corpus.syntax.columns[:, HEAD_COLUMN]
    assert (line_indices[head_indices] == line_indices).all()
    assert all((tag == "_") == (word == "\n") for word, tag, _, _ in decode_annotations(corpus))


@requires_parser
def test_second_run_reuses_the_cached_parse(raw_news_path, tmp_path):
    command = ["thesaurus", raw_news_path, "-o", tmp_path / "output", "--preset", "paper"]
    first_run = run_cli(*command, "--min-count", "5")
    second_run = run_cli(*command, "--min-count", "8")
    assert (first_run.returncode, second_run.returncode) == (0, 0)
    assert "parsing with" in first_run.stderr
    assert "parsing with" not in second_run.stderr

    thesaurus = hanvec.load(tmp_path / "output")
    assert thesaurus.settings["min_count"] == 8
    assert "zh_core_web_sm" in thesaurus.info()["annotated_by"]
    neighbour = thesaurus.most_similar("发展/VV")[0].word
    assert "(" in thesaurus.explain("发展/VV", neighbour).contexts[0].context
