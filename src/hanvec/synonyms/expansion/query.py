"""An expanded query, and its form in the query DSL of Elasticsearch and OpenSearch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from hanvec.synonyms.expansion.terms import TermKind

TEXT_BOOST = 0.2
"""The boost of the query as it was typed. Whatever the server's analyser is, this clause matches
every document that a plain query does."""


@dataclass
class Expansion:
    """A phrase that may match in place of a term. The fields are JSON keys."""

    text: str
    weight: float
    """How much its match counts, relative to a match of the query's own words: from 0 to 1."""
    boost: float
    """The factor of its BM25 score: `weight`, adjusted for its IDF and the term's importance."""


@dataclass
class QueryTerm:
    """A word, two or more adjacent words, or a part of a word. The fields are JSON keys."""

    text: str
    kind: TermKind
    boost: float
    """The factor of its own BM25 score."""
    expansions: list[Expansion]


@dataclass
class ExpandedQuery:
    """The weighted terms of a query. A document's score sums each term's best match."""

    text: str
    terms: list[QueryTerm]
    query: dict[str, Any]
    """The value of "query" in a search request to Elasticsearch or OpenSearch."""


def build_search_query(text: str, terms: Sequence[QueryTerm], field: str) -> dict[str, Any]:
    """Return the query DSL that searches `field` for `text` and its `terms`."""

    clauses: list[dict[str, Any]] = [{"match": {field: {"query": text, "boost": TEXT_BOOST}}}]
    for term in terms:
        query_type = "match" if term.kind == "word" else "match_phrase"
        clause = {query_type: {field: {"query": term.text, "boost": term.boost}}}
        expansions = [
            {"match_phrase": {field: {"query": expansion.text, "boost": expansion.boost}}}
            for expansion in term.expansions
        ]
        clauses.append({"dis_max": {"queries": [clause, *expansions]}} if expansions else clause)
    return {"bool": {"should": clauses}}
