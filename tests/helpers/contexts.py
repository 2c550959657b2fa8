"""Reference implementations of context counting and context similarity, with dictionaries."""

import math
from collections import Counter


def iter_window_triples(lines):
    """Yield (word, offset, context word) for each token within two positions of another."""
    for line in lines:
        for index, word in enumerate(line):
            for offset in (-2, -1, 1, 2):
                if 0 <= index + offset < len(line):
                    yield word, offset, line[index + offset]


def compute_ppmi(triples):
    """Return {word: {(relation, context word): PMI}} for the `triples` with positive PMI."""
    counts = Counter(triples)
    word_totals, context_totals, relation_totals = Counter(), Counter(), Counter()
    for (word, relation, context_word), count in counts.items():
        word_totals[word, relation] += count
        context_totals[relation, context_word] += count
        relation_totals[relation] += count
    ppmi = {}
    for (word, relation, context_word), count in counts.items():
        numerator = count * relation_totals[relation]
        denominator = word_totals[word, relation] * context_totals[relation, context_word]
        if numerator > denominator:
            ppmi.setdefault(word, {})[relation, context_word] = math.log(numerator / denominator)
    return ppmi


def compute_similarity(left, right, measure="lin"):
    """Return the similarity of two words' rows of `compute_ppmi`."""
    shared_contexts = left.keys() & right.keys()
    if not shared_contexts:
        return 0
    if measure == "dice":
        return 2 * len(shared_contexts) / (len(left) + len(right))
    if measure == "cosine":
        norm_product = math.hypot(*left.values()) * math.hypot(*right.values())
        return sum(left[context] * right[context] for context in shared_contexts) / norm_product
    shared_total = sum(left[context] + right[context] for context in shared_contexts)
    return shared_total / (sum(left.values()) + sum(right.values()))
