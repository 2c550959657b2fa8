"""Liu and Li's HowNet similarity."""

import pytest

import hanvec

SEMEME_LINES = [
    "0 entity|实体 0",
    "1 human|人 0",
    "2 place|地方 0",
    "3 act|行动 3",
    "4 cure|医治 3",
]
GLOSSARY_LINES = [
    "医生 N human|人,*cure|医治",
    "护士 N human|人",
    "医院 N place|地方,*cure|医治",
    "医院 V cure|医治",
    "治疗 V cure|医治",
]


@pytest.fixture
def hownet(tmp_path):
    (tmp_path / "sememes").write_text("\n".join(SEMEME_LINES), "gbk")
    (tmp_path / "glossary").write_text("\n".join(GLOSSARY_LINES), "gbk")
    return hanvec.HowNet(tmp_path / "glossary", tmp_path / "sememes")


def test_word_similarity_matches_the_formula(hownet):
    assert hownet.similarity("医生", "护士") == pytest.approx(0.5 + 0.2 + 0.17 + 0.13 * 0.2)
    assert hownet.similarity("医生", "医院") == pytest.approx(1.6 / 3.6)
    assert hownet.similarities([("医生", "治疗"), ("医院", "治疗"), ("医生", "火星")]) == [
        0,
        pytest.approx(1),
        None,
    ]


def test_source_and_hownet_are_evaluated_on_shared_pairs(hownet, thesaurus_path, write_gold_file):
    pairs_path = write_gold_file("医生 护士 9\n医生 医院 5\n医生 治疗 1\n河流 湖泊 8\n")
    all_pairs_result, thesaurus_result, hownet_result = hanvec.evaluate(
        thesaurus_path, pairs_path, hownet=hownet
    )
    assert all_pairs_result.trained.covered == 4
    assert thesaurus_result.trained.covered == hownet_result.trained.covered == 3
    assert hownet_result.trained.kendall.value == pytest.approx(1)


def test_sense_similarity_matches_published_values(gold_directory):
    hownet = hanvec.HowNet(
        gold_directory / "hownet-glossary.dat", gold_directory / "hownet-sememes.dat"
    )
    for first, second, expected in [
        ("run|跑", "jump|跳", 0.444444),
        ("run|跑", "recreation|娱乐", 0.126984),
        ("recreation|娱乐", "SelfMove|自移", 0.150943),
    ]:
        assert hownet.compute_sense_similarity(first, second) == pytest.approx(expected, abs=1e-6)
    assert "run|跑" in hownet.list_senses("跑")
