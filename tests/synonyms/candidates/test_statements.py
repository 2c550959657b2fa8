"""The patterns in which a text relates two terms."""

import pytest

from hanvec.synonyms.candidates import statements
from hanvec.synonyms.candidates.statements import StatementMiner
from hanvec.synonyms.pair_keys import unpack_pair_keys
from hanvec.synonyms.strict.tables import STATEMENTS

from helpers.alias_text import create_entries


def list_statements(*lines):
    entries = create_entries(*lines)
    miner = StatementMiner.from_entries(entries)
    rows = zip(miner.statement_ids, *unpack_pair_keys(miner.find_pair_keys()), strict=True)
    return {
        (STATEMENTS[statement_id], frozenset([entries.words[left], entries.words[right]]))
        for statement_id, left, right in rows
    }


@pytest.mark.parametrize(
    ("line", "statement", "pairs"),
    [
        ("癫痫 俗称 羊角风 。", "alias", ["癫痫 羊角风"]),
        ("癫痫 , 又 称为 “ 羊角风 ” 或 羊癫风", "alias", ["癫痫 羊角风", "癫痫 羊癫风"]),
        ("癲癇 俗稱 羊角風", "alias", ["癲癇 羊角風"]),
        ("甲状腺功能亢进 ( 简称 甲亢 )", "alias", ["甲状腺功能亢进 甲亢"]),
        ("脚气 即 足癣 ,", "gloss", ["脚气 足癣"]),
        ("足癣 就是 我们 常说 的 脚气", "gloss", ["脚气 足癣"]),
        ("甲状腺素 ( T4 ) 升高", "bracket", ["甲状腺素 T4"]),
        ("胸片 ( chest X - ray , CXR )", "bracket", ["胸片 CXR"]),
        ("喷昔洛韦 ( penciclovir , PCV )", "bracket", ["喷昔洛韦 penciclovir", "喷昔洛韦 PCV"]),
        ("Midea / 美的 / 空调", "slash", ["Midea 美的", "美的 空调"]),
        ("水果 , 如 苹果 、 香蕉 等", "example", ["水果 苹果", "水果 香蕉"]),
        ("湿疹 是 一种 皮肤病 。", "definition", ["湿疹 皮肤病"]),
    ],
)
def test_statement_relates_its_terms(line, statement, pairs):
    assert list_statements(line) == {(statement, frozenset(pair.split())) for pair in pairs}


@pytest.mark.parametrize(
    "lines",
    [["癫痫 俗称 羊角 风病"], ["癫痫 俗称", "羊角风"], ["官员 称 局势 。"], ["癫痫 俗称 癫痫"]],
    ids=["fragment", "line end", "reported speech", "same term"],
)
def test_other_text_is_no_statement(lines):
    assert list_statements(*lines) == set()


@pytest.mark.parametrize(
    ("prefix", "is_delimited"), [("", True), ("检查 的", True), ("如下 :", True), ("促", False)]
)
def test_term_after_another_word_is_not_delimited(prefix, is_delimited):
    miner = StatementMiner.from_entries(create_entries(f"{prefix} 甲状腺素 ( TSH )"))
    assert miner.is_delimited.tolist() == [is_delimited]


def test_statements_are_independent_of_the_chunk_size(monkeypatch):
    entries = create_entries(*["癫痫 俗称 羊角风 、 羊癫风 。 Nike / 耐克"] * 5)
    expected = StatementMiner.from_entries(entries)
    monkeypatch.setattr(statements, "_TOKENS_PER_CHUNK", 3)
    actual = StatementMiner.from_entries(entries)
    assert len(expected.positions) == 15
    assert sorted(actual.positions) == sorted(expected.positions)
    assert sorted(actual.pair_keys) == sorted(expected.pair_keys)
