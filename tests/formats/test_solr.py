"""Solr synonym files, loaded by Lucene's factories under configurations that users already have."""

import re

import pytest

import hanvec
from hanvec.formats.solr import render_default_solr, render_solr
from hanvec.synonyms.search_terms import LETTER_RANGES
from hanvec.vectors.protocols import Neighbour

from helpers.lucene import SolrCore, requires_lucene
from helpers.search_terms import write_review
from helpers.synonym_files import SYMBOL_TERMS, export_solr_rules, read_solr_rules

LOWER_CASE_FILTER = {"class": "solr.LowerCaseFilterFactory"}
STOCK_ANALYZERS = {
    "standard": "org.apache.lucene.analysis.standard.StandardAnalyzer",
    "smartcn": "org.apache.lucene.analysis.cn.smart.SmartChineseAnalyzer",
}


def expand_queries(rules_path, queries, tokenizer, filters=(), **synonym_options):
    """Return the tokens of `queries` after `tokenizer`, the synonym filter and then `filters`."""
    synonym_filter = {"class": "solr.SynonymGraphFilterFactory", "synonyms": rules_path.name}
    analyzer = {
        "tokenizer": {"class": f"solr.{tokenizer}TokenizerFactory"},
        "filters": [synonym_filter | synonym_options, *filters],
    }
    request = {
        "add-field-type": [{"name": "type", "indexAnalyzer": analyzer, "queryAnalyzer": analyzer}],
        "add-field": [{"name": "text", "type": "type"}],
    }
    return SolrCore(rules_path.parent, request).analyze("text", queries)


@requires_lucene
@pytest.mark.filterwarnings("ignore:omitted", "ignore:wrote")
@pytest.mark.parametrize("analyzer", [None, "smartcn"])
def test_stock_smartcn_analyzer_loads_the_file(thesaurus_path, tmp_path, analyzer):
    path = tmp_path / "rules"
    hanvec.export(thesaurus_path, path, review=write_review(tmp_path / "review"), analyzer=analyzer)
    (tokens,) = expand_queries(path, ["医生"], "HMMChinese", analyzer=STOCK_ANALYZERS["smartcn"])
    assert "大夫" in tokens


@requires_lucene
@pytest.mark.filterwarnings("ignore:omitted")
def test_rules_fire_in_a_chain_that_folds_nothing_before_them(thesaurus_path, tmp_path):
    path = tmp_path / "rules"
    review_path = write_review(tmp_path / "review")
    hanvec.export(thesaurus_path, path, review=review_path, analyzer="standard")
    expected_tokens = {
        "gdp": "总",
        "GDP": "總",
        "醫生": "医",
        "max_len": "最",
        "最大长度": "max_len",
    }
    token_lists = expand_queries(
        path,
        expected_tokens,
        "Standard",
        [LOWER_CASE_FILTER],
        tokenizerFactory="solr.StandardTokenizerFactory",
    )
    for expected_token, tokens in zip(expected_tokens.values(), token_lists, strict=True):
        assert expected_token in tokens


@requires_lucene
@pytest.mark.parametrize("analyzer", STOCK_ANALYZERS)
def test_lucene_keeps_every_letter(tmp_path, analyzer):
    letters = re.findall(f"[{LETTER_RANGES}]", "".join(map(chr, range(0x30000))))
    rules = [(letter, [Neighbour(f"甲{letter}a{letter}乙", 1)]) for letter in letters]
    path = tmp_path / "rules"
    path.write_text(render_solr(rules), "utf-8")
    (tokens,) = expand_queries(path, ["医"], "Whitespace", analyzer=STOCK_ANALYZERS[analyzer])
    assert "甲" in "".join(tokens)


@requires_lucene
def test_keep_signs_escapes_metacharacters(thesaurus_path, review_path, tmp_path):
    path = tmp_path / "rules"
    with pytest.warns(UserWarning, match="omitted 2 terms"):
        hanvec.export(thesaurus_path, path, review=review_path, keep_signs=True)
    tokens, topic_tokens = expand_queries(path, ["医生", "#话题"], "Whitespace")
    assert set(SYMBOL_TERMS) - set(tokens) == {"……", "=1+1"}
    assert set(topic_tokens) == {"#话题", "#話題", "医生", "醫生"}


def test_each_spelling_has_a_rule_unless_spellings_is_stored(thesaurus_path, tmp_path):
    review_path = write_review(tmp_path / "review", [("大學", "Campus")])
    path = tmp_path / "rules"
    assert hanvec.export(thesaurus_path, path, review=review_path) == 5
    spellings = {"大學", "大学", "Campus", "campus", "CAMPUS"}
    assert {term: {term, *others} for term, others in read_solr_rules(path).items()} == (
        dict.fromkeys(spellings, spellings)
    )
    stored_rules = export_solr_rules(thesaurus_path, tmp_path / "stored", review=review_path)
    assert stored_rules == {"大學": ["Campus"], "Campus": ["大學"]}


def test_render_default_solr_equals_the_default_export(thesaurus_path, tmp_path):
    review_path = write_review(tmp_path / "review", [("医生", "大夫"), ("医生", "C++")])
    with pytest.warns(UserWarning, match="omitted 1 terms"):
        hanvec.export(thesaurus_path, tmp_path / "rules", words=["医生"], review=review_path)
    rules = [("医生", [Neighbour("大夫", 1), Neighbour("C++", 1)])]
    expected = "医生 => 医生, 大夫, 醫生\n醫生 => 醫生, 大夫, 医生\n"
    assert render_default_solr(hanvec.load(thesaurus_path), rules) == expected
    assert (tmp_path / "rules").read_text("utf-8") == expected
