"""Re-ranking by shared characters and radicals."""

import pytest

import hanvec
from hanvec.text.characters import WordRadicals


@pytest.mark.parametrize(
    ("first", "second", "character_count", "radical_count"),
    [
        ("医生", "医院", 1, 0),
        ("河流", "海洋", 0, 1),
        ("河水", "河流", 1, 1),  # 水 is the radical of 流
        ("海河", "河岸", 1, 0),  # the radical of the shared 河 is not counted
        ("看看", "看见", 1, 0),
        ("丁", "七", 0, 0),  # single-stroke radicals are excluded
        ("A股", "B股", 1, 0),
    ],
)
def test_shared_character_and_radical_counts(first, second, character_count, radical_count):
    for left, right in [(first, second), (second, first)]:
        shared_parts = WordRadicals.from_word(left).find_shared_parts(WordRadicals.from_word(right))
        assert tuple(map(len, shared_parts)) == (character_count, radical_count)


def test_overlap_weights_multiply_and_reorder_lin_scores(corpus_file, thesaurus_path):
    lin = hanvec.thesaurus(corpus_file, method="lin")
    char = hanvec.thesaurus(corpus_file, method="char", char_weight=3)
    char_radical = hanvec.load(thesaurus_path)
    for pair, char_factor, char_radical_factor in [
        (("医生", "医院"), 3, 2.5),
        (("河流", "海洋"), 1, 1.2),
        (("医生", "护士"), 1, 1),
    ]:
        lin_score = lin.similarity(*pair)
        assert lin_score > 0
        assert char.similarity(*pair) == pytest.approx(char_factor * lin_score)
        assert char_radical.similarity(*pair) == pytest.approx(char_radical_factor * lin_score)
    for word in char_radical.words:
        neighbours, scores = zip(*char_radical.most_similar(word, 50), strict=True)
        assert set(neighbours) == {neighbour.word for neighbour in lin.most_similar(word, 50)}
        assert list(scores) == sorted(scores, reverse=True)
        assert scores[0] == pytest.approx(char_radical.similarity(word, neighbours[0]), rel=1e-5)
    assert char_radical.most_similar("医生")[0].word == "医院"
