"""Query expansion through its public interfaces: terms, reviews, limits and errors."""

import gc
import json
import shutil
import weakref
from dataclasses import asdict
from pathlib import Path

import httpx
import numpy as np
import pytest

import hanvec
from hanvec import expand_query
from hanvec.core.errors import InputError, SettingError, StoreError
from hanvec.storage.reader import Artifact
from hanvec.synonyms.expansion.rules import select_weighted_rules
from hanvec.synonyms.expansion.weights import load_weights
from hanvec.synonyms.review.records import VerdictRecord

from helpers.cli import run_cli, run_cli_json, run_server
from helpers.corpora import TOPICS
from helpers.retrieval import apply_verdicts, build_thesaurus


@pytest.fixture(scope="module")
def thesaurus():
    return build_thesaurus()


def get_weights(thesaurus, query, term_text=None, **options):
    """Return the weight of each expansion of the term `term_text`, or of the whole `query`."""
    terms = expand_query(thesaurus, query, **options).terms
    (term,) = (term for term in terms if term.text == (term_text or query))
    return {expansion.text: expansion.weight for expansion in term.expansions}


def list_clause_texts(result):
    return [item.text for term in result.terms for item in (term, *term.expansions)]


def test_alias_is_the_best_expansion_and_counts_less_than_the_word(thesaurus):
    weights = get_weights(thesaurus, "牛皮癣")
    assert next(iter(weights)) == "银屑病"
    assert list(weights.values()) == sorted(weights.values(), reverse=True)
    assert 0.5 < weights["银屑病"] < 1


def test_expansion_of_several_words_is_a_phrase(thesaurus):
    assert next(iter(get_weights(thesaurus, "甲亢"))) == "甲状腺 功能 亢进"
    assert "甲亢" in get_weights(thesaurus, "甲状腺功能亢进的药品", "甲状腺 功能 亢进")


@pytest.mark.parametrize(
    ("query", "expected_text"),
    [
        ("型材", "铝型材"),  # unseen, inside a rare compound
        ("篮球", "篮球场"),
        ("玻璃纤维", "纤维"),  # one word in the query, two in the document
        ("路由 器", "路由器"),  # two words in the query, one in the document
        ("iPhone12", "iphone12pro"),
        ("WIFI路由器", "路由器"),
        ("渔港", "港口"),  # unseen, with shared characters
    ],
)
def test_rare_unseen_and_differently_cut_terms_match(thesaurus, query, expected_text):
    assert expected_text in list_clause_texts(expand_query(thesaurus, query))


def test_numbers_are_not_joined_or_split(thesaurus):
    assert get_weights(thesaurus, "35mm") == {}
    assert "iphone12pro" not in get_weights(thesaurus, "iphone1")


def test_other_script_is_segmented_alike_and_finds_the_stored_spelling(thesaurus):
    weights = get_weights(thesaurus, "銀屑病的藥品", "銀屑病")
    assert weights["银屑病"] == 1
    assert "牛皮癣" in weights


def test_function_words_count_less_and_have_no_expansions(thesaurus):
    terms = {term.text: term for term in expand_query(thesaurus, "什么是渔港").terms}
    assert terms["什么"].boost < terms["渔港"].boost / 2
    assert not terms["什么"].expansions


def test_phrases_do_not_cross_punctuation(thesaurus):
    terms = expand_query(thesaurus, "医生手术，银行账户").terms
    assert [term.text for term in terms if term.kind == "phrase"] == ["医生 手术", "银行 账户"]


def test_stop_words_are_never_expansions():
    documents = [*(["医生，大夫，护士"] * 20), *(["，".join(TOPICS["water"])] * 20)]
    thesaurus = hanvec.thesaurus(documents, stop_words=["大夫"], input="raw", threads=1)
    weights = get_weights(thesaurus, "医生")
    assert "护士" in weights
    assert "大夫" not in weights


@pytest.mark.parametrize(
    ("line", "query"),
    [
        ("銀屑病\t牛皮癣\treject", "牛皮癣"),
        ("银屑病\t\treject", "牛皮癣"),
        ("银屑病\t牛皮癣\tone-way", "牛皮癣"),
    ],
)
def test_rejection_removes_only_its_own_clause(thesaurus, tmp_path, line, query):
    reviewed = apply_verdicts(thesaurus, tmp_path, line)
    expected = get_weights(thesaurus, query, max_clauses=3)
    del expected["银屑病"]
    assert list(get_weights(reviewed, query, max_clauses=3)) == list(expected)
    rules = dict(select_weighted_rules(reviewed, [query]))
    assert "银屑病" not in dict(rules[query])


@pytest.mark.parametrize(
    ("query", "other"), [("玻璃纤维", "纤维"), ("型材", "铝型材"), ("甲亢", "甲状腺功能亢进")]
)
def test_rejection_applies_to_parts_compounds_and_phrases(thesaurus, tmp_path, query, other):
    reviewed = apply_verdicts(thesaurus, tmp_path, f"{query}\t{other}\treject")
    for source, is_expected in [(thesaurus, True), (reviewed, False)]:
        texts = list_clause_texts(expand_query(source, query))
        assert (other in [text.replace(" ", "") for text in texts]) is is_expected


def test_accepted_pairs_are_used_whatever_the_corpus_and_the_limit(thesaurus, tmp_path):
    reviewed = apply_verdicts(thesaurus, tmp_path, "医生\t郎中\taccept", "SK-II\t神仙水\taccept")
    assert get_weights(reviewed, "医生", max_clauses=0) == {"郎中": 1}
    assert get_weights(reviewed, "郎中", max_clauses=0) == {"医生": 1}
    assert get_weights(reviewed, "买sk-ii", "sk ii", max_clauses=0) == {"神仙 水": 1}
    assert dict(select_weighted_rules(reviewed))["郎中"][0] == ("医生", 1)


def test_accepted_pair_is_used_in_a_long_query(thesaurus, tmp_path):
    reviewed = apply_verdicts(thesaurus, tmp_path, "医生\t郎中\taccept", "银行贷款\t借钱\taccept")
    query = "医生，银行贷款，" + " ".join(f"x{number}" for number in range(100))
    assert {"郎中", "借钱"} <= set(list_clause_texts(expand_query(reviewed, query)))


def test_new_verdict_takes_effect_on_a_loaded_thesaurus(thesaurus, tmp_path):
    reviewed = apply_verdicts(thesaurus, tmp_path)
    assert "银屑病" in get_weights(reviewed, "牛皮癣")
    reviewed.review.add_records([VerdictRecord("牛皮癣", "银屑病", "reject")])
    assert "银屑病" not in get_weights(reviewed, "牛皮癣")


def test_cache_does_not_keep_a_thesaurus_alive(thesaurus):
    copy = hanvec.Thesaurus(thesaurus.artifact)
    expand_query(copy, "医生")
    reference = weakref.ref(copy)
    del copy
    gc.collect()
    assert reference() is None


@pytest.mark.parametrize("max_clauses", [0, 5, 40])
def test_max_clauses_bounds_the_added_clauses(thesaurus, max_clauses):
    words = [topic_words[0] for topic_words in TOPICS.values()]
    result = expand_query(thesaurus, "，".join(words), max_clauses=max_clauses)
    assert len(list_clause_texts(result)) == len(words) + max_clauses


def test_query_syntax_stays_text(thesaurus):
    query = '医生" OR title:* \\ {{x}}'
    first_clause, *_ = expand_query(thesaurus, query, field="正文").query["bool"]["should"]
    assert first_clause == {"match": {"正文": {"query": query, "boost": 0.2}}}


@pytest.mark.parametrize("query", ["？！", "\u200b", "_", "😀"])
def test_query_without_words_has_only_its_text(thesaurus, query):
    result = expand_query(thesaurus, query)
    assert result.terms == []
    assert len(result.query["bool"]["should"]) == 1


@pytest.mark.parametrize(
    ("query", "options", "error_type", "message"),
    [
        (" ", {}, InputError, "not blank"),
        (None, {}, InputError, "must be a string"),
        ("医" * 10_001, {}, InputError, "limit is 10,000"),
        ("\udcd2", {}, InputError, "not valid Unicode"),
        ("医生", {"field": ""}, SettingError, "field"),
        ("医生", {"max_clauses": -1}, SettingError, "max_clauses"),
        ("医生", {"weights": __file__}, InputError, "--fit-weights"),
    ],
    ids=lambda value: str(value)[:12].encode("ascii", "replace").decode(),
)
def test_invalid_argument_is_named(thesaurus, query, options, error_type, message):
    with pytest.raises(error_type, match=message):
        expand_query(thesaurus, query, **options)


def test_weights_file_changes_the_weights_and_is_validated(thesaurus, tmp_path):
    path = tmp_path / "weights.json"
    content = json.loads(load_weights().to_json())
    path.write_text(json.dumps(content | {"clause": {"is_expansion": 0}}), "utf-8-sig")
    assert set(get_weights(thesaurus, "医生", weights=path).values()) == {0.5}
    for clause, message in [({"cosin": 1}, "'cosin' is not"), ({"cosine": "1"}, "must be a num")]:
        path.write_text(json.dumps(content | {"clause": clause}))
        with pytest.raises(InputError, match=message):
            expand_query(thesaurus, "医生", weights=path)


def test_unsupported_source_error_has_the_remedy(model, thesaurus_path, tmp_path):
    shutil.unpack_archive(Path(__file__).parents[2] / "formats/1.zip", tmp_path)
    for path in (thesaurus_path, tmp_path / "thesaurus"):
        with pytest.raises(InputError, match="build one with hanvec thesaurus"):
            expand_query(path, "医生")
    with pytest.raises(SettingError, match="thesaurus"):
        expand_query(model, "医生")


@pytest.mark.parametrize("name", ["idfs", "vectors", "scales", "texts", "neighbours"])
def test_inconsistent_array_is_reported(thesaurus, name):
    array = thesaurus.artifact.arrays[f"expansion_{name}"]
    corrupt_array = np.full_like(array, 10**6) if name == "neighbours" else array[:-1]
    arrays = thesaurus.artifact.arrays | {f"expansion_{name}": corrupt_array}
    with pytest.raises(StoreError, match=f"expansion_{name}"):
        expand_query(hanvec.Thesaurus(Artifact(thesaurus.artifact.metadata, arrays)), "医生")


def test_weighted_rules_have_related_words_only_beside_single_words(thesaurus):
    rules = {word: dict(synonyms) for word, synonyms in select_weighted_rules(thesaurus)}
    assert all(0 < boost <= 1 for boosts in rules.values() for boost in boosts.values())
    assert len(rules["牛皮癣"]) > 1
    assert list(rules["甲亢"]) == ["甲状腺功能亢进"]
    ((_, synonyms),) = select_weighted_rules(thesaurus, ["牛皮癣"], include_related=False)
    assert synonyms == [("银屑病", rules["牛皮癣"]["银屑病"])]


def test_command_matches_the_python_api(thesaurus, tmp_path):
    thesaurus.save(path := tmp_path / "thesaurus")
    expected = asdict(expand_query(thesaurus, "牛皮癣药品", field="body"))
    assert run_cli_json("expand", path, "牛皮癣药品", "--field", "body") == expected
    assert "银屑病 0." in run_cli("expand", path, "牛皮癣").stdout


def test_route_uses_the_servers_weights_and_current_review(thesaurus, tmp_path):
    thesaurus.save(path := tmp_path / "thesaurus")
    weights_path = tmp_path / "weights.json"
    weights_path.write_bytes(load_weights()._replace(word=np.ones(5)).to_json())
    expected = asdict(expand_query(thesaurus, "牛皮癣", max_clauses=3, weights=weights_path))
    request = {"q": "牛皮癣", "max_clauses": 3}
    with (
        run_server(path, "--weights", weights_path) as base_url,
        httpx.Client(base_url=base_url, trust_env=False, timeout=60) as client,
    ):
        assert client.get("/api/expand", params=request).json() == expected
        first, second = client.post("/api/expand", json=[request, {"q": " "}]).json()
        assert first == expected
        assert "not blank" in second["error"]
        verdict = {"a": "牛皮癣", "b": "银屑病", "verdict": "reject"}
        client.put("/api/review", json=verdict).raise_for_status()
        assert "银屑病" not in client.get("/api/expand", params=request).raise_for_status().text
