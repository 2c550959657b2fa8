"""Selection of the exported pairs, and its response to verdicts and to a rebuild."""

import random

import numpy as np
import pytest

import hanvec
from hanvec.storage.arrays import pack_strings
from hanvec.storage.reader import Artifact
from hanvec.synonyms.review.records import create_record
from hanvec.synonyms.review.verdicts import Review
from hanvec.synonyms.selection import DEFAULT_THRESHOLD, RETENTION_THRESHOLD, select_rules


@pytest.fixture(scope="module")
def thesaurus(thesaurus_path):
    return hanvec.load(thesaurus_path)


def select_pairs(source, records=(), threshold=0.0):
    review = Review(records, source.lexicon.normalisation)
    if source.kind == "thesaurus":
        source = source.with_review(review)
    rules = select_rules(source, review, None, threshold, 3, for_search=True)
    return {(word, synonym) for word, synonyms in rules for synonym, _ in synonyms}


def test_each_verdict_changes_only_its_own_pair(thesaurus, model):
    rng = random.Random(0)
    for source in (thesaurus, model):
        expected = select_pairs(source)
        pairs = [*rng.sample(sorted(expected), 40), ("医生", "银行"), ("医生", "大夫")]
        records = []
        for pair in pairs:
            verdict = rng.choice(["accept", "reject", "one-way"])
            records.append(create_record(*pair, verdict))
            expected -= {pair, pair[::-1]}
            expected |= {"accept": {pair, pair[::-1]}, "reject": set(), "one-way": {pair}}[verdict]
        assert select_pairs(source, records) == expected


def test_rejected_term_removes_its_unreviewed_pairs(thesaurus):
    expected = {pair for pair in select_pairs(thesaurus) if "医生" not in pair}
    assert select_pairs(thesaurus, [create_record("醫生", None, "reject")]) == expected


def test_previous_pairs_need_only_the_retention_threshold(thesaurus):
    arrays = thesaurus.artifact.arrays
    word = thesaurus.entries[0]
    neighbours = [neighbour for neighbour, _ in thesaurus.most_similar(word, 4)]
    scores = np.zeros_like(arrays["scores"])
    scores[0, :4] = [
        DEFAULT_THRESHOLD + 0.01,
        *(RETENTION_THRESHOLD + np.array([0.02, 0.01, -0.01])),
    ]
    previous_pairs = pack_strings(f"{word}\t{neighbour}" for neighbour in neighbours[2:])
    arrays = arrays | {"scores": scores, "previous_pairs": previous_pairs}
    updated = hanvec.Thesaurus(Artifact(thesaurus.artifact.metadata, arrays))
    expected = {(word, neighbours[0]), (word, neighbours[2])}
    assert select_pairs(updated, threshold=DEFAULT_THRESHOLD) == expected
    assert select_pairs(updated, threshold=DEFAULT_THRESHOLD + 0.005) == {(word, neighbours[0])}
