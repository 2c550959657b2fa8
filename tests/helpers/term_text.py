"""A synthetic raw text whose terms the segmenter splits."""

import random

from helpers.corpora import TOPICS

TERMS = ["伊曲康唑", "溃疡性结肠炎", "维生素B12", "iPhone XS"]
_PREFIXES = ["", "", "的", "和", "是", "在", "有", "使用", "关于", "需要"]
_SUFFIXES = ["", "", "的", "和", "是", "等", "可以", "很好", "之后"]


def generate_term_lines(terms=TERMS, line_count=600):
    """Return lines of random words, in a third of which one of `terms` has a random context."""
    rng = random.Random(0)
    words = [word for topic_words in TOPICS.values() for word in topic_words]
    lines = []
    for line_index in range(line_count):
        phrases = [
            rng.choice(_PREFIXES) + rng.choice(words) + rng.choice(_SUFFIXES) for _ in range(6)
        ]
        if line_index % 3 == 0:
            phrases[2] = rng.choice(_PREFIXES) + rng.choice(terms) + rng.choice(_SUFFIXES)
        lines.append("，".join(phrases) + "。")
    return lines
