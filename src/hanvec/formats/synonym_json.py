"""The bodies of the requests that set synonyms in Meilisearch and Typesense.

Both servers keep a query's own terms, so a rule does not list its left side.
"""

from hanvec.formats.analysis_chain import render_json
from hanvec.synonyms.selection import SynonymRule


def render_meilisearch(rules: list[SynonymRule]) -> str:
    """Return the body of `PUT /indexes/INDEX/settings/synonyms`."""
    return render_json({source: list(dict(synonyms)) for source, synonyms in rules})


def render_typesense(rules: list[SynonymRule]) -> str:
    """Return the body of `PUT /synonym_sets/NAME`, for fields with the locale "zh"."""
    items = [
        {"id": str(number), "root": source, "synonyms": list(dict(synonyms)), "locale": "zh"}
        for number, (source, synonyms) in enumerate(rules, 1)
    ]
    return render_json({"items": items})
