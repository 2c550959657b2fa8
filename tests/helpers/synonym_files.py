"""Terms and helpers for the tests of synonym export."""

import re

import hanvec

SYMBOL_TERMS = [
    "马克·吐温",
    "二〇〇八年",
    "a,b",
    "x=>y",
    "#话题",
    "a\\b",
    "C++",
    "……",
    "=1+1",
    "@人",
    "-2A",
    "'=a",
]
"""Terms with a character that an analyser removes, or that Solr or a spreadsheet interprets."""

ALPHANUMERIC_TERMS = ["𠮷野家", "卡拉OK", "α粒子", "New_York", "the", "すし", "2008"]


def read_solr_rules(path):
    """Return the unescaped synonyms of each left-hand term of the Solr file at `path`."""
    rules = {}
    for line in path.read_text("utf-8").splitlines():
        left, first, *synonyms = (
            re.sub(r"\\(.)", r"\1", term) for term in re.split(r" => |(?<!\\), ", line)
        )
        assert left == first
        assert left not in rules
        rules[left] = synonyms
    return rules


def list_terms(rules):
    """Return the distinct terms on either side of the result of `read_solr_rules`."""
    return list(dict.fromkeys(term for left in rules for term in (left, *rules[left])))


def export_solr_rules(source, path, *, spellings="stored", **options):
    """Export `source` to `path` as Solr rules, and return `read_solr_rules` of the file."""
    hanvec.export(source, path, format="solr", spellings=spellings, **options)
    return read_solr_rules(path)
