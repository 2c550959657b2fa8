"""Example sentences and statements of aliases."""

from hanvec.synonyms.candidates.statements import StatementMiner
from hanvec.synonyms.examples import Sentences
from hanvec.synonyms.strict.excerpts import extract_sentences

from helpers.alias_text import create_entries


def extract_from_lines(*lines):
    entries = create_entries(*lines)
    sentences = extract_sentences(entries, StatementMiner.from_entries(entries))
    return Sentences.from_arrays(sentences.to_arrays(), len(entries)), entries.words.index


def test_examples_are_up_to_three_whole_sentences():
    lines = [f"前句 。 医生 看 了 {count} 人 。 后句" for count in range(8)]
    sentences, get_id = extract_from_lines(*lines, "新款 Nike Air 跑鞋")
    assert sentences.list_examples(get_id("医生")) == [
        f"医生看了{count}人。" for count in (0, 2, 4)
    ]
    assert sentences.list_examples(get_id("后句")) == ["后句"]
    assert sentences.list_examples(get_id("跑鞋")) == ["新款Nike Air跑鞋"]


def test_example_from_a_long_line_is_cut_off_around_the_word():
    sentences, get_id = extract_from_lines("甲 " * 500 + "医生" + " 乙" * 500)
    assert sentences.list_examples(get_id("医生")) == ["甲" * 14 + "医生" + "乙" * 22]


def test_the_most_explicit_statement_is_kept():
    sentences, get_id = extract_from_lines("足癣 ( 脚气 )", "足癣 俗称 脚气 。", "手癣 / 足癣")
    assert sentences.find_statement(get_id("脚气"), get_id("足癣")) == "足癣俗称脚气。"
    assert sentences.find_statement(get_id("手癣"), get_id("足癣")) is None
