import pytest
from hypothesis import given
from hypothesis import strategies as st

from hanvec.text.scripts import merge_scripts, simplify_for_segmentation


@pytest.mark.parametrize(
    "spellings",
    """
    電腦/电脑 隨著/随着 穿著/穿着 接著/接着 意味著/意味着 著/着 著急/着急 著陸/着陆 執著/执著/执着
    配合著/配合着 顯著/显著 著稱/著称 乾淨/干净 餅乾/饼干 乾清宮/乾清宫 蕭乾/萧乾 於/于 關於/关于
    特徵/特征 變徵/变徵 畢昇/毕昇 鍾馗/钟馗 藉口/借口 瞭解/了解 答覆/答复 夥伴/伙伴 什麼/什麽/什么
    """.split(),
)
def test_spellings_share_a_key(spellings):
    assert len(set(merge_scripts(spellings.split("/")))) == 1


@pytest.mark.parametrize(
    "word", "显著 著名 著作 名著 土著 乾 乾坤 乾隆 干 徵 薹 蒜薹 狼藉 瞭望 覆盖 café".split()
)
def test_simplified_word_is_its_own_key(word):
    assert merge_scripts([word]) == [word]


def test_empty_input():
    assert merge_scripts([]) == []
    assert merge_scripts([""]) == [""]
    assert simplify_for_segmentation("") == ""


@given(st.lists(st.text("著乾坤顯显名隨徵羽於鍾馗a𠀀", max_size=4)))
def test_keys_keep_length_and_ignore_adjacent_words(words):
    keys = merge_scripts(words)
    assert [len(key) for key in keys] == [len(word) for word in words]
    assert keys == [merge_scripts([word])[0] for word in words]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("隨著天氣變化", "随着天气变化"),
        ("随著时间推移", "随着时间推移"),
        ("詩人,著有詩集", "诗人,著有诗集"),
        ("他看著我", "他看着我"),
        ("隨著名單公佈", "随着名单公布"),
        ("這裡有著名的學者", "这里有著名的学者"),
        ("大家討論著顯著的變化", "大家讨论着显著的变化"),
        ("乾隆愛吃餅乾", "乾隆爱吃饼干"),
        ("这本书由张三著\n跟著媽媽", "这本书由张三著\n跟着妈妈"),
    ],
)
def test_traditional_text_is_simplified(text, expected):
    assert simplify_for_segmentation(text) == expected


@pytest.mark.parametrize("text", ["效果显著", "著名", "他著有两本书", "乾为天,坤为地", "紫菜薹"])
def test_simplified_text_is_unchanged(text):
    assert simplify_for_segmentation(text) == text
