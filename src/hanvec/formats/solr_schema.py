"""A directory with Solr's rules, and the Schema API commands under which all of them fire."""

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
from hanvec.formats.solr import render_solr
from hanvec.formats.solr_weighted import WEIGHTED_ANALYZERS
from hanvec.synonyms.selection import SynonymRule

SCHEMA_FILENAME = "schema.json"
WEIGHTED_SCHEMA_FILENAME = "schema-weighted.json"
TOKENIZER_CLASSES: dict[Analyzer, str] = {
    "standard": "solr.StandardTokenizerFactory",
    "smartcn": "solr.HMMChineseTokenizerFactory",
    "whitespace": "solr.WhitespaceTokenizerFactory",
}
"""Solr does not include IK, and each of its third-party ports has other class names."""

_WEIGHTED_RULES_FILENAME = "weighted.txt"
_SYNONYM_FIELD_NAME = f"{FIELD_NAME}_synonyms"


def _build_field_type(
    name: str, analyzer: Analyzer, directory_name: str, query_filters: list[dict[str, str]]
) -> dict[str, Any]:
    def build_analyzer(filters: list[dict[str, str]]) -> dict[str, Any]:
        return {
            "charFilters": [
                {
                    "class": "solr.MappingCharFilterFactory",
                    "mapping": f"{directory_name}/{CHARACTER_MAP_FILENAME}",
                },
                {
                    "class": "solr.PatternReplaceCharFilterFactory",
                    "pattern": SEPARATOR_PATTERNS[analyzer],
                    "replacement": SEPARATOR_REPLACEMENT,
                },
            ],
            "tokenizer": {"class": TOKENIZER_CLASSES[analyzer]},
            "filters": [{"class": "solr.LowerCaseFilterFactory"}, *filters],
        }

    return {
        "name": name,
        "class": "solr.TextField",
        "positionIncrementGap": "100",
        # Otherwise Solr makes one phrase of a whole query that has no spaces.
        "autoGeneratePhraseQueries": "false",
        "indexAnalyzer": build_analyzer([]),
        "queryAnalyzer": build_analyzer(query_filters),
    }


def _build_synonym_filter(rules_path: str, analyzer: Analyzer) -> dict[str, str]:
    return {
        "class": "solr.SynonymGraphFilterFactory",
        "synonyms": rules_path,
        "ignoreCase": "true",
        # By default Solr splits rules at spaces only, so that they match none of a query's tokens.
        "tokenizerFactory": TOKENIZER_CLASSES[analyzer],
    }


def _build_schema_commands(analyzer: Analyzer, directory_name: str) -> dict[str, Any]:
    """Return the commands that add a field without rules, and a copy of it with rules.

    A rule makes a conjunction of a term's tokens. A query over both fields still matches the
    documents that have only some of those tokens.
    """
    synonym_filter = _build_synonym_filter(f"{directory_name}/{RULES_FILENAME}", analyzer)
    return {
        "add-field-type": [
            _build_field_type(TEXT_ANALYZER_NAME, analyzer, directory_name, []),
            _build_field_type(SYNONYM_ANALYZER_NAME, analyzer, directory_name, [synonym_filter]),
        ],
        "add-field": [
            {"name": FIELD_NAME, "type": TEXT_ANALYZER_NAME, "stored": True},
            {"name": _SYNONYM_FIELD_NAME, "type": SYNONYM_ANALYZER_NAME, "stored": False},
        ],
        "add-copy-field": [{"source": FIELD_NAME, "dest": _SYNONYM_FIELD_NAME}],
    }


def _build_weighted_commands(analyzer: Analyzer, directory_name: str) -> dict[str, Any]:
    """Return the command that switches the synonym field to weighted rules."""
    filters = [
        _build_synonym_filter(f"{directory_name}/{_WEIGHTED_RULES_FILENAME}", "whitespace"),
        {"class": "solr.DelimitedBoostTokenFilterFactory"},
    ]
    field_type = _build_field_type(SYNONYM_ANALYZER_NAME, analyzer, directory_name, filters)
    return {"replace-field-type": [field_type]}


def render_solr_directory(
    rules: list[SynonymRule], analyzer: Analyzer, character_map: dict[str, str], directory_name: str
) -> dict[str, str]:
    """Return the content of each file, for a copy at `conf/directory_name` in a Solr core.

    Solr does not apply character filters to rules, so `rules` must come from `fold_rules`.
    """
    files = {
        RULES_FILENAME: render_solr(rules),
        CHARACTER_MAP_FILENAME: "".join(
            f'"{character}" => "{replacement}"\n'
            for character, replacement in character_map.items()
        ),
        SCHEMA_FILENAME: render_json(_build_schema_commands(analyzer, directory_name)),
    }
    if analyzer in WEIGHTED_ANALYZERS:
        weighted_commands = _build_weighted_commands(analyzer, directory_name)
        files[WEIGHTED_SCHEMA_FILENAME] = render_json(weighted_commands)
    return files
