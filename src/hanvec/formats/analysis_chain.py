"""The parts of the exported analysis chain that Solr and Elasticsearch have in common.

The order is: character map, separator replacement, tokenizer, lower case, synonyms. Lower case
precedes the synonyms so that `gdp` matches a rule for `GDP`. There is no stop filter, because one
before the synonyms makes Lucene reject every term that contains a stop word.
"""

import json

from hanvec.core.types import Analyzer

RULES_FILENAME = "synonyms.txt"
CHARACTER_MAP_FILENAME = "character-map.txt"
TEXT_ANALYZER_NAME = "hanvec_text"
"""The analyser or field type without rules."""
SYNONYM_ANALYZER_NAME = "hanvec_synonyms"
FIELD_NAME = "text"

SEPARATOR_PATTERNS: dict[Analyzer, str] = {
    # `max_len` must equal `max len`, since hanvec stores both with an underscore.
    "standard": "_",
    "ik": "_",
    # smartcn would index each punctuation mark as the token ",".
    "smartcn": r"[\p{P}\p{S}]",
    # The delimited boost filter fails on a query token such as `a|b`.
    "whitespace": r"\|",
}
"""The Java regular expression of the characters that are replaced by `SEPARATOR_REPLACEMENT`."""
# smartcn reads 1,024 characters at a time, and cuts a longer text at a line break if it has one.
SEPARATOR_REPLACEMENT = "\n"


def render_json(value: object) -> str:
    """Return `value` as indented JSON with unescaped Chinese."""
    return json.dumps(value, ensure_ascii=False, indent=2) + "\n"
