"""Analogy accuracy: how often the word nearest to b - a + c is the expected answer."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from hanvec.evaluation.gold_files import AnalogyQuestions
from hanvec.evaluation.statistics import Score, compute_accuracy
from hanvec.numeric.linalg import normalise_rows
from hanvec.vectors.model import Model
from hanvec.vectors.search import find_nearest_excluding


@dataclass(frozen=True)
class AnalogyScores:
    """The accuracy on an analogy set or on one of its sections. The fields are JSON keys."""

    name: str
    total: int
    """The number of questions."""
    covered: int
    """The number of questions whose four words are in the vocabulary. Only these are scored."""
    accuracy: Score | None
    """None if `covered` is 0."""


@dataclass(frozen=True)
class AnalogyResult(AnalogyScores):
    """The accuracy on a whole analogy set, and on each of its named sections."""

    sections: list[AnalogyScores]
    task: Literal["analogy"] = "analogy"


def score_analogies(model: Model, name: str, analogies: AnalogyQuestions) -> AnalogyResult:
    """Return the accuracy of `model` on `analogies`, labelled `name`.

    The prediction for a question is the word nearest to b - a + c, other than a, b and c.
    """
    words = {word for question in analogies.questions for word in question}
    row_by_word = {word: model.lexicon.find_row(word, "word") for word in words}
    question_rows = [[row_by_word[word] for word in question] for question in analogies.questions]
    is_covered = np.array([None not in rows for rows in question_rows], bool)
    covered_rows = np.array([rows for rows in question_rows if None not in rows], int)
    covered_rows = covered_rows.reshape(-1, 4)
    query_rows = covered_rows[:, :3]
    expected_rows = covered_rows[:, 3]

    a, b, c = (normalise_rows(model.vectors[rows]) for rows in query_rows.T)
    predicted_rows, _ = find_nearest_excluding(model.vectors, model.norms, b - a + c, 1, query_rows)
    is_correct = np.zeros(len(question_rows), bool)
    is_correct[is_covered] = predicted_rows[:, 0] == expected_rows

    def score_subset(subset_name: str, is_selected: NDArray[np.bool_]) -> AnalogyScores:
        covered_count = int(is_covered[is_selected].sum())
        accuracy = compute_accuracy(int(is_correct[is_selected].sum()), covered_count)
        return AnalogyScores(subset_name, int(is_selected.sum()), covered_count, accuracy)

    question_sections = np.array(analogies.sections)
    sections = [
        score_subset(section_name, question_sections == section_name)
        for section_name in dict.fromkeys(analogies.sections)
        if section_name
    ]
    overall = score_subset(name, np.ones(len(question_rows), bool))
    return AnalogyResult(name, overall.total, overall.covered, overall.accuracy, sections)
