"""The comparison of the numbers within two terms."""

import pytest

from hanvec.synonyms.strict.numerals import detect_different_numbers, encode_numbers


@pytest.mark.parametrize(
    ("pair", "is_different"),
    [
        ("II期 III期", True),
        ("十几次 数十次", True),
        ("十五天 五十天", True),
        ("2型 II型", False),
        ("几十年 数十年", False),
        ("两千 二千", False),
        ("双十一 双11", False),
        ("三七 田七", False),
    ],
)
def test_numbers_differ_only_within_one_notation(pair, is_different):
    number_ids = encode_numbers(pair.split())
    assert detect_different_numbers(number_ids[:1], number_ids[1:]).tolist() == [is_different]
