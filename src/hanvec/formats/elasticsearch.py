"""A directory with the rules, index definition and query for Elasticsearch or OpenSearch."""

from itertools import batched
from typing import Any

from hanvec.core.types import Analyzer
from hanvec.formats.analysis_chain import (
    CHARACTER_MAP_FILENAME,
    FIELD_NAME,
    RULES_FILENAME,
    SEPARATOR_PATTERNS,
    SEPARATOR_REPLACEMENT,
    SYNONYM_ANALYZER_NAME,
    TEXT_ANALYZER_NAME,
    render_json,
)
from hanvec.formats.solr import format_solr_rule, render_solr
from hanvec.synonyms.search_rules import RULE_CLAUSE_BOOST, list_rule_words
from hanvec.synonyms.search_terms import is_ik_dictionary_term
from hanvec.synonyms.selection import SynonymRule
from hanvec.text.variants import fold_term

INDEX_FILENAME = "index.json"
IK_DICTIONARY_FILENAME = "ik.dic"
SET_FILENAME_TEMPLATE = "synonyms-set-{}.json"
MAX_RULES_PER_SET = 10_000
"""The limit of Elasticsearch's synonyms API."""

_TEMPLATE_FILENAME = "search-template.json"
# The tokenizer of documents, and that of rules. ik_max_word emits overlapping words as if they were
# consecutive, so a rule would match the wrong tokens, and become a phrase that no document has.
_TOKENIZERS: dict[Analyzer, tuple[str, str]] = {
    "standard": ("standard", "standard"),
    "smartcn": ("smartcn_tokenizer", "smartcn_tokenizer"),
    "ik": ("ik_max_word", "ik_smart"),
    "whitespace": ("whitespace", "whitespace"),
}


def _build_index_definition(
    analyzer: Analyzer, character_source: dict[str, Any], rule_sources: dict[str, dict[str, str]]
) -> dict[str, Any]:
    """Return the body of the request that creates an index.

    Args:
        analyzer: The tokenizer.
        character_source: The setting that contains or locates the character map.
        rule_sources: By name, the setting that locates the rules of each synonym analyser. One
            filter cannot consume the token graph of another, so they are not chained.
    """
    character_filters = {
        "hanvec_characters": {"type": "mapping", **character_source},
        "hanvec_separators": {
            "type": "pattern_replace",
            "pattern": SEPARATOR_PATTERNS[analyzer],
            "replacement": SEPARATOR_REPLACEMENT,
        },
    }

    def build_analyzer(tokenizer: str, *filters: str) -> dict[str, Any]:
        return {
            "type": "custom",
            "char_filter": list(character_filters),
            "tokenizer": tokenizer,
            "filter": ["lowercase", *filters],
        }

    text_tokenizer, rule_tokenizer = _TOKENIZERS[analyzer]
    analysis = {
        "analyzer": {
            TEXT_ANALYZER_NAME: build_analyzer(text_tokenizer),
            **{name: build_analyzer(rule_tokenizer, name) for name in rule_sources},
        },
        # A lenient filter would silently delete the tokens of a query whose rule is invalid.
        "filter": {
            name: {"type": "synonym_graph", **source, "updateable": True, "lenient": False}
            for name, source in rule_sources.items()
        },
        "char_filter": character_filters,
    }
    # The rules are not the field's `search_analyzer`, with which a bare match query would lose
    # documents; see `_build_search_template`.
    field = {"type": "text", "analyzer": TEXT_ANALYZER_NAME}
    return {"mappings": {"properties": {FIELD_NAME: field}}, "settings": {"analysis": analysis}}


def _build_search_template(analyzer: Analyzer, synonym_analyzer_names: list[str]) -> dict[str, Any]:
    """Return a stored script with the parameters `query` and, optionally, `operator`.

    A rule makes a phrase of a term's tokens. The clause without rules still matches the documents
    that have only some of those tokens, and ranks the query's own words above their synonyms.
    """
    match = {"query": "{{query}}", "operator": "{{operator}}{{^operator}}or{{/operator}}"}
    rule_options = {
        # With IK, the clause also ranks whole words above the parts that ik_max_word emits.
        "boost": 1 if analyzer == "ik" else RULE_CLAUSE_BOOST,
        # The positions of ik_smart's tokens are not consecutive in an ik_max_word index.
        "auto_generate_synonyms_phrase_query": analyzer != "ik",
    }
    clauses = [
        match,
        *({**match, "analyzer": name, **rule_options} for name in synonym_analyzer_names),
    ]
    query = {"bool": {"should": [{"match": {FIELD_NAME: clause}} for clause in clauses]}}
    return {"script": {"lang": "mustache", "source": {"query": query}}}


def _render_ik_dictionary(rules: list[SynonymRule], character_map: dict[str, str]) -> str:
    """Return the terms of `rules` as IK receives them: after the character map, in lower case."""
    terms = {fold_term(term, character_map) for term in list_rule_words(rules)}
    return "".join(f"{term}\n" for term in sorted(filter(is_ik_dictionary_term, terms)))


def render_elasticsearch_directory(
    rules: list[SynonymRule],
    analyzer: Analyzer,
    character_map: dict[str, str],
    directory_name: str,
    *,
    uses_api: bool,
) -> dict[str, str]:
    """Return the content of each file of the directory.

    Args:
        rules: The result of `build_search_rules`.
        analyzer: The tokenizer.
        character_map: The replacements that precede tokenisation.
        directory_name: The name of the directory's copy in the server's configuration directory.
        uses_api: Whether the rules are request bodies for the synonym sets `directory_name-1`,
            `directory_name-2` and so on. The index then reads no file.
    """
    mappings = [f"{character} => {replacement}" for character, replacement in character_map.items()]
    files = {}
    rule_sources = {}
    character_source: dict[str, Any]
    if uses_api:
        character_source = {"mappings": mappings}
        for number, batch in enumerate(batched(rules, MAX_RULES_PER_SET, strict=False), 1):
            items = [{"id": rule[0], "synonyms": format_solr_rule(rule)} for rule in batch]
            files[SET_FILENAME_TEMPLATE.format(number)] = render_json({"synonyms_set": items})
            name = SYNONYM_ANALYZER_NAME if number == 1 else f"{SYNONYM_ANALYZER_NAME}_{number}"
            rule_sources[name] = {"synonyms_set": f"{directory_name}-{number}"}
    else:
        character_source = {"mappings_path": f"{directory_name}/{CHARACTER_MAP_FILENAME}"}
        files[CHARACTER_MAP_FILENAME] = "".join(f"{mapping}\n" for mapping in mappings)
        files[RULES_FILENAME] = render_solr(rules)
        rule_sources[SYNONYM_ANALYZER_NAME] = {
            "synonyms_path": f"{directory_name}/{RULES_FILENAME}"
        }
    files[INDEX_FILENAME] = render_json(
        _build_index_definition(analyzer, character_source, rule_sources)
    )
    files[_TEMPLATE_FILENAME] = render_json(_build_search_template(analyzer, list(rule_sources)))
    if analyzer == "ik":
        files[IK_DICTIONARY_FILENAME] = _render_ik_dictionary(rules, character_map)
    return files
