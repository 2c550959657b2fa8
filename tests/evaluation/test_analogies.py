"""Scoring a model on analogies."""

import random

import numpy as np

import hanvec

UNCOVERED_QUESTION = "国王 王后 男人 女人"


def test_accuracy_matches_gensim(model, write_gold_file, keyed_vectors_class):
    rng = random.Random(0)
    lines = []
    for section_name in ("first", "second"):
        lines.append(f": {section_name}")
        for _ in range(40):
            a, b, c = rng.sample(model.words, 3)
            # The answer is the model's first or second prediction, for an accuracy near 0.5.
            answer = rng.choice(model.analogy(a, b, c, 2)).word
            lines.append(f"{a} {b} {c} {answer}")
    path = write_gold_file("\n".join([*lines, UNCOVERED_QUESTION]))
    gensim_vectors = keyed_vectors_class(model.vector_size)
    gensim_vectors.add_vectors(model.words, np.array(model.vectors))
    expected_accuracy, gensim_sections = gensim_vectors.evaluate_word_analogies(path)

    (result,) = hanvec.evaluate(model, [path])
    assert 0.2 < result.accuracy.value == expected_accuracy < 0.8
    assert [(section.name, section.total, section.covered) for section in result.sections] == [
        ("first", 40, 40),
        ("second", 41, 40),
    ]
    assert result.sections[0].accuracy.value == len(gensim_sections[0]["correct"]) / 40


def test_accuracy_is_none_without_covered_questions(model, write_gold_file):
    (result,) = hanvec.evaluate(model, write_gold_file(f"{UNCOVERED_QUESTION}\n"))
    assert (result.total, result.covered, result.accuracy) == (1, 0, None)
