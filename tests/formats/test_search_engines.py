"""The exported directories on OpenSearch, and on Lucene as Solr configures it."""

from contextlib import contextmanager
from functools import partial

import pytest

import hanvec

from helpers.deployments import (
    deploy_on_opensearch,
    find_dead_pairs,
    find_lossy_queries,
    search_solr,
)
from helpers.lucene import requires_lucene
from helpers.opensearch import get_opensearch, requires_opensearch
from helpers.search_terms import ACCEPTED_PAIRS, write_review
from helpers.synonym_files import list_terms, read_solr_rules

pytestmark = [
    pytest.mark.filterwarnings("ignore:omitted"),
    pytest.mark.parametrize(
        "format",
        [
            pytest.param("elasticsearch", marks=requires_opensearch),
            pytest.param("solr-schema", marks=requires_lucene),
        ],
    ),
]

OMITTED_TERMS = {
    "standard": {"C++", "#话题"},
    "smartcn": {"C++", "#话题", "二〇〇八年"},
    "whitespace": set(),
}
# A query, and a document that it must find only through a rule or the character map.
VARIANT_CASES = [
    ("醫生", "大夫"),
    ("大夫", "醫生"),
    ("大学", "大學"),
    ("高校", "大学"),
    ("伴隨", "隨著"),
    ("随着", "隨著"),
    ("gdp", "國內生產總值"),
    ("Gdp", "国内生产总值"),
    ("ＧＤＰ", "国内生产总值"),
    ("耐克", "NIKE"),
    ("最大长度", "max_len"),
    ("max_len", "最大长度"),
    ("圖書館", "图书馆"),
    ("图书馆", "圖書館"),
]


@contextmanager
def deploy(format, directory, documents):
    """Yield the search function of `documents`, indexed as the export `directory` prescribes."""
    if format == "solr-schema":
        yield partial(search_solr, directory, documents)
    else:
        with deploy_on_opensearch(get_opensearch(), directory, documents) as search:
            yield search


@pytest.mark.parametrize("analyzer", OMITTED_TERMS)
def test_every_accepted_pair_fires_in_each_script_and_case(
    thesaurus_path, tmp_path, format, analyzer
):
    directory = tmp_path / "accepted"
    review_path = write_review(tmp_path / "review")
    hanvec.export(thesaurus_path, directory, format=format, analyzer=analyzer, review=review_path)
    omitted_terms = set((directory / "omitted-terms.txt").read_text("utf-8").split())
    assert omitted_terms == OMITTED_TERMS[analyzer]

    rules = read_solr_rules(directory / "synonyms.txt")
    kept_pairs = [pair for pair in ACCEPTED_PAIRS if omitted_terms.isdisjoint(pair)]
    for query, document in [*kept_pairs, *(pair[::-1] for pair in kept_pairs), *VARIANT_CASES]:
        rules.setdefault(query, []).append(document)
    documents = list_terms(rules)
    with deploy(format, directory, documents) as search:
        assert find_dead_pairs(search, rules, documents) == []
        without_rules, with_rules = search([("医生", "and", False), ("医生", "and", True)])
    doctor_index, synonym_index = documents.index("医生"), documents.index("大夫")
    assert synonym_index not in without_rules
    assert with_rules[doctor_index] > with_rules[synonym_index]
    assert {documents[index] for index in with_rules} == {"医生", "醫生", "大夫"}


@pytest.mark.parametrize("analyzer", ["standard", "smartcn"])
def test_learned_rules_fire_and_no_query_loses_a_document(
    synonym_thesaurus, tmp_path, format, analyzer
):
    directory = tmp_path / "learned"
    hanvec.export(synonym_thesaurus, directory, format=format, analyzer=analyzer)
    rules = read_solr_rules(directory / "synonyms.txt")
    assert len(rules) > 50
    terms = list_terms(rules)
    sampled_terms = list(rules)[:: len(rules) // 25]
    # Besides the terms in context, these have a term's tokens apart, or only some of them.
    documents = terms + [
        document
        for term in sampled_terms
        for document in (f"我们的{term}问题", "和".join(term), term[:-1], term[1:])
    ]
    queries = [*sampled_terms, *(f"{term}问题" for term in sampled_terms), "".join(sampled_terms)]
    with deploy(format, directory, documents) as search:
        assert find_dead_pairs(search, rules, documents) == []
        assert find_lossy_queries(search, queries) == []
