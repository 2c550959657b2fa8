"""The simulated scores against those of a real OpenSearch server."""

import random

import numpy as np
import pytest

from hanvec.api.expand_query import expand_query
from hanvec.evaluation.retrieval.index import SearchIndex
from hanvec.evaluation.retrieval.search import score_expanded_query, score_plain_query
from hanvec.evaluation.retrieval.synonym_filter import SynonymFilter
from hanvec.text.analysis import analyse_text
from hanvec.vectors.protocols import Neighbour

from helpers.opensearch import get_opensearch, requires_opensearch
from helpers.retrieval import RARE_DOCUMENTS, build_thesaurus, list_documents

pytestmark = requires_opensearch

QUERIES = ["牛皮癣的药品", "甲状腺功能亢进", "甲亢 Nike 篮球", "型材", "玻璃纤维", "医生 手术 医生"]


def generate_documents():
    """Return documents of very different lengths, since Lucene rounds the long ones."""
    rng = random.Random(0)
    lengths = rng.choices([0, 1, 1, 2, 5, 40], k=200)
    return [*("".join(rng.sample(list_documents(), k)) for k in lengths), *RARE_DOCUMENTS]


def segment_text(text):
    return " ".join(analyse_text(text))


def assert_scores_equal(hits, scores):
    server_scores = np.zeros(len(scores))
    server_scores[list(hits)] = list(hits.values())
    assert hits
    np.testing.assert_allclose(scores, server_scores, rtol=1e-4)


@pytest.mark.parametrize(
    ("tokens", "analyzer", "prepare_text"),
    [("words", "whitespace", segment_text), ("characters", "standard", str)],
)
def test_plain_and_expanded_scores_equal_the_servers(tokens, analyzer, prepare_text):
    documents = generate_documents()[: -1 if tokens == "characters" else None]
    index, server = SearchIndex(documents, tokens), get_opensearch()
    definition = {"mappings": {"properties": {"text": {"type": "text", "analyzer": analyzer}}}}
    with server.create_index(definition, map(prepare_text, documents)) as index_name:
        (hits,) = server.search(index_name, [{"match": {"text": prepare_text("医院的渔船")}}])
        assert_scores_equal(hits, score_plain_query(index, "医院的渔船"))
        for query in map(prepare_text, QUERIES):
            result = expand_query(build_thesaurus(), query)
            plain_hits, hits = server.search(index_name, [{"match": {"text": query}}, result.query])
            assert_scores_equal(hits, score_expanded_query(index, query, result.terms))
            assert plain_hits.keys() <= hits.keys()


def test_long_query_stays_within_the_servers_clause_limit():
    query = "".join(dict.fromkeys("".join(list_documents()))) + "".join(
        map(chr, range(0x4E00, 0x4E00 + 500))
    )
    server = get_opensearch()
    with server.create_index({}, generate_documents()) as index_name:
        expanded_query = expand_query(build_thesaurus(), query, max_clauses=800).query
        plain_hits, hits = server.search(index_name, [{"match": {"text": query}}, expanded_query])
    assert plain_hits.keys() == hits.keys()


def test_rule_scores_equal_the_servers():
    synonyms_by_word = {
        "牛皮癣": ["银屑病", "癌症"],
        "甲亢": ["甲状腺功能亢进"],
        "甲状腺功能亢进": ["甲亢"],
        "甲状腺": ["医生"],
    }
    lines = [
        f"{segment_text(word)} => {', '.join(map(segment_text, [word, *synonyms]))}"
        for word, synonyms in synonyms_by_word.items()
    ]
    analysis = {
        "filter": {"rules": {"type": "synonym_graph", "synonyms": lines}},
        "analyzer": {
            "default": {"tokenizer": "whitespace"},
            "default_search": {"tokenizer": "whitespace", "filter": ["rules"]},
        },
    }
    documents, server = generate_documents(), get_opensearch()
    rules = [
        (word, [Neighbour(synonym, 0.8) for synonym in synonyms])
        for word, synonyms in synonyms_by_word.items()
    ]
    synonym_filter = SynonymFilter(SearchIndex(documents), rules, clause_boost=1)
    definition = {"settings": {"analysis": analysis}}
    with server.create_index(definition, map(segment_text, documents)) as index_name:
        for query in ["牛皮癣的药品", "甲状腺功能亢进", "牛皮癣，甲亢，篮球", "甲状腺，功能"]:
            (hits,) = server.search(index_name, [{"match": {"text": segment_text(query)}}])
            segments = synonym_filter.apply_rules(query)
            assert_scores_equal(hits, synonym_filter.score_segments(segments))
