"""A generated corpus with known aliases, and the entries of short pre-segmented texts."""

import numpy as np

import hanvec
from hanvec.synonyms.entries import Entries

from helpers.corpora import TOPICS

ALIASES = {
    ("牛皮癣", "银屑病"): "alias",
    ("甲亢", "甲状腺功能亢进"): "abbreviation",
    ("耐克", "Nike"): "alias",
    ("瘀血", "淤血"): "variant",
}
STATEMENT = ["牛皮癣", "又称", "银屑病", "。"]


def generate_alias_sentences():
    """Return token lists in which both terms of each of ALIASES have the same contexts."""
    rng = np.random.default_rng(0)
    lines = [STATEMENT, ["Nike", "/", "耐克"], ["甲状腺功能亢进", "简称", "甲亢", "。"]] * 4
    for pair, topic_words in zip(ALIASES, TOPICS.values(), strict=True):
        for _ in range(400):
            before, after = rng.choice(topic_words, (2, 3)).tolist()
            lines.append([*before, pair[rng.integers(2)], *after, "。"])
    return [lines[index] for index in rng.permutation(len(lines))]


def create_entries(*lines):
    """Return an entry for every word of `lines`, whose tokens are separated by spaces."""
    token_lists = [TOPICS["water"], *(line.split() for line in lines)]
    return Entries.from_corpus(hanvec.prepare(token_lists), min_count=1)
