"""The synonym method from end to end: scores, relations, evidence, storage and interfaces."""

import json
import shutil
from importlib import import_module
from pathlib import Path
from unittest import mock

import httpx
import numpy as np
import pytest

import hanvec
from hanvec.core.errors import StoreError
from hanvec.numeric.linalg import normalise_rows
from hanvec.storage.arrays import pack_strings, unpack_strings
from hanvec.storage.reader import Artifact
from hanvec.synonyms.relations import INTERCHANGEABLE_RELATIONS, invert_relation
from hanvec.synonyms.settings import ThesaurusSettings

from helpers.alias_text import ALIASES, STATEMENT, generate_alias_sentences
from helpers.cli import run_cli, run_cli_json, run_server


@pytest.fixture(scope="module")
def alias_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("aliases") / "thesaurus"
    hanvec.thesaurus(generate_alias_sentences(), path, threads=1)
    return path


@pytest.fixture(scope="module")
def thesaurus(alias_path):
    return hanvec.load(alias_path)


@pytest.mark.parametrize(("pair", "relation"), ALIASES.items())
def test_default_method_ranks_each_alias_first(thesaurus, pair, relation):
    assert thesaurus.settings["method"] == "synonym"
    assert thesaurus.most_similar(pair[0])[0].word == pair[1]
    assert thesaurus.find_relations([pair, pair[::-1]]) == [relation] * 2


@pytest.mark.parametrize(
    "pair", ["美国 日本", "北京 上海", "男子 女子", "上午 下午", "增加 减少", "第一 第二"]
)
def test_siblings_and_antonyms_are_improbable(synonym_thesaurus, pair):
    assert synonym_thesaurus.similarity(*pair.split()) < 0.3
    assert synonym_thesaurus.explain(*pair.split()).relation not in INTERCHANGEABLE_RELATIONS


def test_terms_with_different_numbers_score_zero():
    replacements = {"牛皮癣": "II期", "银屑病": "III期", "瘀血": "2型", "淤血": "II型"}
    lines = [[replacements.get(word, word) for word in line] for line in generate_alias_sentences()]
    thesaurus = hanvec.thesaurus(lines, threads=1)
    assert thesaurus.similarity("II期", "III期") == 0
    assert thesaurus.similarity("2型", "II型") > 0


def test_stored_lists_agree_with_the_scores_of_any_pair(synonym_thesaurus):
    words = synonym_thesaurus.words[200:4000:40]
    neighbour_lists = synonym_thesaurus.most_similar_each(words, topn=50)
    rows = [
        (word, *item) for word, items in zip(words, neighbour_lists, strict=True) for item in items
    ]
    reversed_pairs = [(other, word) for word, other, _ in rows]
    expected_scores = [score for _, _, score in rows]
    assert synonym_thesaurus.similarities(reversed_pairs) == pytest.approx(
        expected_scores, abs=0.02
    )
    relations = synonym_thesaurus.find_relations((word, other) for word, other, _ in rows)
    assert {"sibling", "broader", "narrower", "related"} <= set(relations)
    assert synonym_thesaurus.find_relations(reversed_pairs) == list(map(invert_relation, relations))


def test_scores_are_independent_of_the_thread_count(model, corpus_file):
    first, second = (
        hanvec.thesaurus(corpus_file, vectors=model, threads=threads).artifact.arrays["scores"]
        for threads in (1, 3)
    )
    np.testing.assert_allclose(first, second, atol=1e-4)


def test_explanation_has_examples_and_the_statement(thesaurus):
    explanation = thesaurus.explain("银屑病", "牛皮癣")
    assert explanation.statement == "".join(STATEMENT)
    text = "\n".join(map("".join, generate_alias_sentences()))
    for word, examples in zip(["银屑病", "牛皮癣"], explanation.examples, strict=True):
        assert len(examples) == 3
        assert all(word in example and example in text for example in examples)
    assert thesaurus.explain("瘀血", "淤血").statement is None


def test_review_overrides_a_relation_that_it_contradicts(thesaurus, tmp_path):
    verdicts = "牛皮癣 银屑病 reject\n耐克 Nike accept\n耐克 火星 accept\n耐克 甲亢 accept\n"
    (tmp_path / "review").write_text(verdicts, "utf-8")
    reviewed = thesaurus.reviewed(tmp_path / "review")
    pairs = [*(line.split()[:2] for line in verdicts.splitlines()), ("甲亢", "火星")]
    assert reviewed.find_relations(pairs) == ["related", "alias", "synonym", "synonym", None]
    assert reviewed.explain("耐克", "火星").examples[1] == []


def test_prior_is_passed_to_training_and_recorded(corpus_file, model, thesaurus, monkeypatch):
    monkeypatch.setattr(import_module("hanvec.api.thesaurus"), "resolve_prior", str.upper)
    word_priors = normalise_rows(model.vectors).astype(np.float16)
    model = hanvec.Model(
        Artifact(model.artifact.metadata, model.artifact.arrays | {"word_priors": word_priors})
    )
    with mock.patch("hanvec.training.loop.run_training", return_value=model) as run_training:
        result = hanvec.thesaurus(corpus_file, prior="default")
    assert run_training.call_args.kwargs["prior_source"] == "DEFAULT"
    expected_priors = word_priors[[model.words.index(word) for word in result.words]]
    np.testing.assert_array_equal(result.artifact.arrays["blend_priors"], expected_priors)
    assert thesaurus.artifact.arrays["blend_priors"].size == 0


def test_other_methods_have_no_relations(thesaurus_path):
    thesaurus = hanvec.load(thesaurus_path)
    assert thesaurus.find_relations([("医生", "护士")]) == [None]
    assert thesaurus.explain("医生", "护士").examples == [[], []]


def test_cli_shows_relations_and_sentences(alias_path, thesaurus):
    (result,) = run_cli_json("similar", alias_path, "牛皮癣", "-n", 1)
    score = thesaurus.most_similar("牛皮癣")[0].score
    assert result["neighbours"] == [{"word": "银屑病", "score": score, "relation": "alias"}]
    stdout = run_cli("similar", alias_path, "牛皮癣", "-n", 1, "--explain").stdout
    assert f"银屑病  {score:.3f}  alias" in stdout
    assert "stated   牛皮癣又称银屑病。" in stdout
    assert stdout.count("example  ") == 6


def test_http_responses_have_relations_and_sentences(alias_path, thesaurus):
    with run_server(alias_path) as url, httpx.Client(base_url=url, trust_env=False) as client:
        similar = client.get("/api/similar", params={"q": "甲亢"}).json()
        assert client.post("/api/similar", json=[{"q": "甲亢"}] * 2).json() == [similar] * 2
        explanation = client.get("/api/explain", params={"a": "牛皮癣", "b": "银屑病"}).json()
    assert similar["neighbours"][0]["relation"] == "abbreviation"
    assert explanation["statement"] == "".join(STATEMENT)
    assert explanation["examples"] == thesaurus.explain("牛皮癣", "银屑病").examples


@pytest.mark.parametrize(
    ("token_count", "min_count"), [(10**5, 5), (4 * 10**6, 8), (4 * 10**7, 20), (10**10, 20)]
)
def test_default_min_count_admits_rare_terms(token_count, min_count):
    assert ThesaurusSettings().resolve_defaults(token_count).min_count == min_count


@pytest.mark.parametrize(
    "name",
    [
        "relations",
        "sentence_example_ids",
        "blend_topics",
        "blend_top_measures",
        "blend_candidate_counts",
        "blend_partner_ids",
        "blend_scored_edit_sums",
        "blend_strict_columns",
        "blend_strict_differences",
    ],
)
def test_truncated_array_raises_store_error(thesaurus, tmp_path, name):
    corrupt_thesaurus = hanvec.Thesaurus(thesaurus.artifact)
    metadata, arrays = thesaurus.artifact.metadata, thesaurus.artifact.arrays
    corrupt_thesaurus.artifact = Artifact(metadata, arrays | {name: arrays[name][1:]})
    corrupt_thesaurus.save(tmp_path / "corrupt")
    with pytest.raises(StoreError, match=name.removeprefix("blend_")):
        hanvec.load(tmp_path / "corrupt").similarity("耐克", "甲亢")


def test_unknown_feature_raises_store_error(thesaurus):
    metadata, arrays = thesaurus.artifact.metadata, thesaurus.artifact.arrays
    names = [*unpack_strings(arrays["blend_strict_features"])[:-1], "future.feature"]
    artifact = Artifact(metadata, arrays | {"blend_strict_features": pack_strings(names)})
    with pytest.raises(StoreError, match=r"future.*upgrade hanvec"):
        hanvec.Thesaurus(artifact).similarity("耐克", "甲亢")


def test_stored_thesaurus_keeps_its_answers(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[2] / "formats/2-synonyms.zip", tmp_path)
    answers = json.loads((tmp_path / "answers.json").read_bytes())
    thesaurus = hanvec.load(tmp_path / "thesaurus")
    assert thesaurus.similarities(answers["pairs"]) == pytest.approx(answers["scores"], rel=0.02)
    assert thesaurus.find_relations(answers["pairs"]) == answers["relations"]
    assert thesaurus.explain("牛皮癣", "银屑病").statement == "".join(STATEMENT)
