"""Weighted rules, run through Lucene's synonym and delimited boost filters."""

import json
import random
import re
from functools import partial

import pytest

import hanvec
from hanvec.formats.solr import render_solr
from hanvec.formats.solr_schema import render_solr_directory
from hanvec.formats.solr_weighted import WEIGHTED_ANALYZERS, attach_weights, split_tokens
from hanvec.synonyms.search_terms import is_supported
from hanvec.vectors.protocols import Neighbour

from helpers.deployments import find_dead_pairs, find_lossy_queries, search_solr
from helpers.lucene import SolrCore, requires_lucene
from helpers.synonym_files import list_terms, read_solr_rules

pytestmark = requires_lucene


def create_core(config_directory, rules, analyzer):
    """Return a core whose field text_synonyms has the weighted `rules`."""
    files = render_solr_directory([], analyzer, {"Ａ": "A"}, ".")
    files["weighted.txt"] = render_solr(attach_weights(rules, analyzer))
    for filename, content in files.items():
        (config_directory / filename).write_text(content, "utf-8")
    requests = (json.loads(files[name]) for name in ("schema.json", "schema-weighted.json"))
    return SolrCore(config_directory, *requests)


@pytest.mark.parametrize("analyzer", WEIGHTED_ANALYZERS)
def test_weight_scales_the_score_of_a_synonym(tmp_path, analyzer):
    synonyms = [Neighbour("大夫", 0.6), Neighbour("郎中", 0.3), Neighbour("a|b", 1e-9)]
    core = create_core(tmp_path, [("医生", synonyms)], analyzer)
    requests = [(query, "or", ["text_synonyms"]) for query in ("医生", "x|y")]
    scores, unrelated_scores = core.search(["医生", "大夫", "郎中", "a|b", "护士"], requests)
    assert list(scores) == [0, 1, 2, 3]
    assert unrelated_scores == {}
    if analyzer == "standard":  # BM25 saturates the boosted frequency of a single token instead
        assert [scores[1] / scores[0], scores[2] / scores[0]] == pytest.approx([0.6, 0.3])


def test_split_tokens_equals_the_standard_tokenizer(tmp_path):
    rng = random.Random(0)
    alphabet = "ab12éβд医𠮷〇すカー한 -.,:;'’‘·‧/&()+#|"
    strings = {"".join(rng.choices(alphabet, k=rng.randint(1, 5))).strip() for _ in range(8000)}
    terms = sorted(term for term in strings if is_supported(term, "standard"))
    assert len(terms) > 1000
    expected = create_core(tmp_path, [], "standard").analyze("text", terms)
    assert {term: split_tokens(term, "standard") for term in terms} == dict(
        zip(terms, expected, strict=True)
    )


@pytest.mark.filterwarnings("ignore:omitted")
@pytest.mark.parametrize("analyzer", WEIGHTED_ANALYZERS)
def test_learned_rules_fire_and_no_query_loses_a_document(synonym_thesaurus, tmp_path, analyzer):
    directory = tmp_path / "search"
    path = directory / "weighted.txt"
    options = {"analyzer": analyzer, "words": synonym_thesaurus.words[:2000]}
    hanvec.export(synonym_thesaurus, directory, format="solr-schema", **options)
    hanvec.export(synonym_thesaurus, path, format="solr-weighted", **options)
    weights = [float(weight) for weight in re.findall(r"\|([\d.]+)", path.read_text("utf-8"))]
    assert 0 < min(weights) < max(weights) < 1

    rules = {
        term: [re.sub(r"\|[\d.]+", "", synonym) for synonym in synonyms]
        for term, synonyms in read_solr_rules(path).items()
    }
    documents = list_terms(rules)
    filenames = ("schema.json", "schema-weighted.json")
    search = partial(search_solr, directory, documents, schema_filenames=filenames)
    assert find_dead_pairs(search, rules, documents) == []
    assert find_lossy_queries(search, list(rules)[:50]) == []
