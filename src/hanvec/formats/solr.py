"""Synonym rules for Solr, Elasticsearch and OpenSearch, in the syntax of Lucene's parser."""

import re
from collections.abc import Iterable

from hanvec.synonyms.search_rules import build_search_rules
from hanvec.synonyms.selection import SynonymRule
from hanvec.vectors.protocols import SimilaritySource

_METACHARACTER_PATTERN = re.compile(r"[\\,=#]")


def format_solr_rule(rule: SynonymRule) -> str:
    """Return `rule` as a one-directional mapping, which cannot chain unrelated words."""
    source, synonyms = rule
    # A rule replaces its left side, so the term must be on the right to match itself.
    terms = [_METACHARACTER_PATTERN.sub(r"\\\g<0>", term) for term in (source, *dict(synonyms))]
    return f"{terms[0]} => {', '.join(terms)}"


def render_solr(rules: Iterable[SynonymRule]) -> str:
    """Return the synonym file of `rules`, which come from `build_search_rules`."""
    return "".join(f"{format_solr_rule(rule)}\n" for rule in rules)


def render_default_solr(source: SimilaritySource, rules: Iterable[SynonymRule]) -> str:
    """Return the file that `export` writes by default for the `rules` selected from `source`."""
    return render_solr(build_search_rules(rules, source.lexicon.normalisation).rules)
