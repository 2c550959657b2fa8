"""`evaluate` with `retrieval`, on collections whose results are known."""

import json
from dataclasses import asdict
from itertools import pairwise

import pytest

import hanvec
from hanvec.core.errors import InputError, SettingError, StoreError

from helpers.cli import run_cli, run_cli_json
from helpers.corpora import TOPICS
from helpers.retrieval import apply_verdicts, build_thesaurus, write_beir

DOCUMENTS = ["银屑病", "Nike", "足球，天气", "足球，Nike", "铝型材", "天气"]
# The first needs a rule, a rule hurts the second, and the third needs expansion.
QUERIES = [("牛皮癣", 0), ("耐克，足球", 2), ("型材", 4), ("天气", 5)]


@pytest.fixture(scope="module")
def thesaurus():
    return build_thesaurus()


@pytest.fixture
def directory(tmp_path):
    return write_beir(tmp_path / "shop", DOCUMENTS, QUERIES)


def get_systems(result):
    return {system.name: system for system in result.systems}


def test_each_system_is_compared_with_bm25(thesaurus, directory):
    (result,) = hanvec.evaluate(thesaurus, retrieval=directory)
    systems = get_systems(result)
    assert (result.task, result.name, result.documents, result.queries) == (
        "retrieval",
        "shop",
        6,
        4,
    )
    assert list(systems) == ["BM25", "rules", "weighted rules", "expansion"]
    assert systems["BM25"].scores["MRR@10"].value == 2 / 4
    assert systems["rules"].scores["MRR@10"].value == 2.5 / 4
    assert (systems["rules"].helped, systems["rules"].hurt) == (1, 1)
    difference = systems["rules"].differences["MRR@10"]
    assert difference.low < difference.value == 0.5 / 4 < difference.high
    assert systems["expansion"].scores["recall@100"].value == 1
    assert [asdict(effect) for effect in result.helpful_rules] == [
        {
            "word": "牛皮癣",
            "synonym": "银屑病",
            "queries": 1,
            "helped": 1,
            "hurt": 0,
            "difference": 1,
        }
    ]


@pytest.mark.parametrize(("index_tokens", "expected"), [("subwords", 3 / 4), ("characters", 3 / 4)])
def test_finer_index_finds_the_compound(thesaurus, directory, index_tokens, expected):
    (result,) = hanvec.evaluate(thesaurus, retrieval=directory, index_tokens=index_tokens)
    assert result.systems[0].scores["recall@100"].value == expected


def test_saved_review_removes_the_harm(thesaurus, directory, tmp_path):
    path = tmp_path / "harmful.tsv"
    (result,) = hanvec.evaluate(thesaurus, retrieval=directory, save_harmful=path)
    assert [(effect.word, effect.synonym) for effect in result.harmful_rules] == [("Nike", "耐克")]
    (result,) = hanvec.evaluate(thesaurus.reviewed(path), retrieval=directory)
    assert (result.systems[1].helped, result.systems[1].hurt) == (1, 0)


def test_saved_review_does_not_reject_an_accepted_pair(thesaurus, directory, tmp_path):
    reviewed = apply_verdicts(thesaurus, tmp_path, "耐克\tNike\tone-way")
    path = tmp_path / "harmful.tsv"
    (result,) = hanvec.evaluate(reviewed, retrieval=directory, save_harmful=path)
    assert result.harmful_rules
    assert "耐克" not in path.read_text("utf-8")


def test_refitting_learns_from_judgments_and_reports_other_queries(thesaurus, tmp_path):
    # In this collection, a query's words in their order matter more than any related word.
    words = [*TOPICS["money"], *TOPICS["sport"], *TOPICS["water"]]
    pairs = list(pairwise(words))
    documents = [f"{first}，{second}，天气，天气，天气" for first, second in pairs]
    documents += [f"{second}，{first}" for first, second in pairs]
    queries = [(f"{first} {second}", index) for index, (first, second) in enumerate(pairs)]
    directory = write_beir(tmp_path / "phrases", documents, queries)
    initial_path, path = tmp_path / "initial.json", tmp_path / "weights.json"
    content = {"format": "hanvec-expansion-weights", "word": {}}
    clause = {"is_expansion": -5, "is_part": -5, "is_phrase": -2}
    initial_path.write_text(json.dumps(content | {"clause": clause}))

    (result,) = hanvec.evaluate(
        thesaurus, retrieval=directory, weights=initial_path, fit_weights=path
    )
    scores = {name: system.scores["MRR@10"].value for name, system in get_systems(result).items()}
    assert scores["refitted expansion"] > scores["expansion"] + 0.2
    (result,) = hanvec.evaluate(thesaurus, retrieval=directory, weights=path, fit_weights=path)
    assert get_systems(result)["expansion"].scores["MRR@10"].value > scores["expansion"] + 0.2


@pytest.mark.parametrize("option", ["save_harmful", "fit_weights"])
def test_existing_file_is_not_overwritten(thesaurus, directory, option):
    path = directory / "qrels.tsv"
    content = path.read_bytes()
    with pytest.raises(StoreError, match="it exists"):
        hanvec.evaluate(thesaurus, retrieval=directory, **{option: path})
    assert path.read_bytes() == content


def test_invalid_arguments_are_named_and_write_nothing(thesaurus, model, directory, tmp_path):
    with pytest.raises(InputError, match="requires 20 judged queries"):
        hanvec.evaluate(thesaurus, retrieval=directory, fit_weights=tmp_path / "weights.json")
    assert list(tmp_path.iterdir()) == [directory]
    with pytest.raises(SettingError, match="index_tokens=words requires judged queries"):
        hanvec.evaluate(thesaurus, index_tokens="words")
    with pytest.raises(SettingError, match="index_tokens must be one of"):
        hanvec.evaluate(thesaurus, retrieval=directory, index_tokens="ik")
    with pytest.raises(SettingError, match="retrieval requires a thesaurus"):
        hanvec.evaluate(model, retrieval=directory)


def test_thesaurus_without_expansion_is_scored_on_its_rules(thesaurus_path, directory, tmp_path):
    reviewed = apply_verdicts(hanvec.load(thesaurus_path), tmp_path, "牛皮癣\t银屑病\taccept")
    with pytest.warns(UserWarning, match="only the rules are evaluated"):
        (result,) = hanvec.evaluate(reviewed, retrieval=directory)
    assert [(system.name, system.helped) for system in result.systems] == [
        ("BM25", 0),
        ("rules", 1),
    ]


def test_empty_documents_and_queries_score_zero(thesaurus, tmp_path):
    directory = write_beir(tmp_path, ["", "。"], [("", 0), ("医生", 1)])
    (result,) = hanvec.evaluate(thesaurus, retrieval=directory)
    assert {system.scores["nDCG@10"].value for system in result.systems} == {0}


def test_command_prints_tables_and_json(thesaurus, directory, tmp_path):
    thesaurus.save(tmp_path / "thesaurus")
    arguments = "evaluate", tmp_path / "thesaurus", "--retrieval", directory
    assert run_cli_json(*arguments) == [asdict(*hanvec.evaluate(thesaurus, retrieval=directory))]
    output = run_cli(*arguments).stdout
    assert "62.5, +12.5 [" in output
    assert "Nike 耐克" in output.partition("harmful rules")[2]
