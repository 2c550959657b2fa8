"""The terms that each analyser accepts. The IK cases were observed with analysis-ik 6d2d70f."""

import pytest

from hanvec.synonyms.search_terms import is_supported, list_rule_terms, list_supporting_analyzers


@pytest.mark.parametrize(
    ("word", "is_loadable", "is_loadable_with_dictionary"),
    [
        *[(word, True, True) for word in ("医生", "GDP", "B超", "iPhone_15", "すし", "Nestlé")],
        # IK keeps connectors inside a token, and skips other punctuation without leaving a gap.
        *[(word, True, True) for word in ("C++", "C#", "SK-II", "max_len", "马克·吐温")],
        # A stop word is removed unless it is part of a longer token of ik_smart.
        *[(word, False, True) for word in ("A股", "维生素A", "A4", "IT行业", "to-do")],
        *[(word, False, False) for word in ("IT", "the", "A", "Bank_of_China", "THE_NORTH_FACE")],
        # IK discards these characters, even from a term of its dictionary.
        *[(word, False, False) for word in ("β受体", "Москва", "二〇〇八年", ".NET", "é")],
    ],
)
def test_ik_accepts_only_terms_that_it_keeps_whole(word, is_loadable, is_loadable_with_dictionary):
    assert is_supported(word, "ik") == is_loadable
    assert is_supported(word, "ik", has_dictionary=True) == is_loadable_with_dictionary
    assert is_loadable or not is_supported(word)


@pytest.mark.parametrize(
    ("word", "analyzer", "expected"),
    [
        ("max_len", "standard", ["max len", "max_len"]),
        ("max_len", "smartcn", ["max len"]),
        ("max_len", None, ["max len"]),
        ("SK-II", "standard", ["SK-II"]),
        ("SK-II", "smartcn", ["SK II"]),
        ("SK-II", None, []),
        ("C++", "standard", []),
        ("_", "whitespace", []),
    ],
)
def test_rule_terms_depend_on_the_analyzer(word, analyzer, expected):
    assert list_rule_terms(word, analyzer) == expected


def test_supporting_analyzers_are_listed():
    assert list_supporting_analyzers("C++") == ["ik", "whitespace"]
    assert list_supporting_analyzers("……") == []
