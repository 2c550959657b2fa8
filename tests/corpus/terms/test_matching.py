"""Term merging, compared with an exhaustive search for the fewest tokens."""

import random
from collections import defaultdict
from functools import cache
from itertools import count

import numpy as np
import pytest

from hanvec.corpus.terms.atoms import AtomTable
from hanvec.corpus.terms.matching import TermMerger
from hanvec.text.dictionary import UserDictionary
from hanvec.text.normalisation import Normalisation


def merge_tokens(tokens, terms):
    id_by_spelling = defaultdict(count().__next__)
    ids = np.array([id_by_spelling[token] for token in tokens], np.int32)
    atom_table = AtomTable.from_spellings(id_by_spelling, UserDictionary(), Normalisation())
    (merged_ids,) = TermMerger(terms, atom_table, id_by_spelling).merge_terms([ids], 1)
    spellings = list(id_by_spelling)
    return [spellings[spelling_id] for spelling_id in merged_ids]


@pytest.mark.parametrize("seed", range(20))
def test_merging_preserves_the_text_and_minimises_the_token_count(seed):
    rng = random.Random(seed)
    words = ["山", "水", "医生", "医院"]
    tokens = rng.choices(words, k=60)
    terms = sorted({"".join(rng.choices(words, k=rng.randint(2, 4))) for _ in range(12)})

    @cache
    def count_fewest_tokens(start):
        if start == len(tokens):
            return 0
        stops = range(start + 2, len(tokens) + 1)
        term_stops = [stop for stop in stops if "".join(tokens[start:stop]) in terms]
        return 1 + min(map(count_fewest_tokens, [start + 1, *term_stops]))

    merged_tokens = merge_tokens(tokens, terms)
    assert "".join(merged_tokens) == "".join(tokens)
    assert set(merged_tokens) <= {*words, *terms}
    assert len(merged_tokens) == count_fewest_tokens(0)


@pytest.mark.parametrize(
    ("tokens", "term", "expected"),
    [
        (["用氯雷", "他定"], "氯雷他定", ["用", "氯雷他定"]),
        (["用氯雷", "医生"], "氯雷他定", ["用氯雷", "医生"]),
        (["维生素", "B12"], "维生素b1", ["维生素", "B12"]),
        (["維生素", "B12"], "维生素b12", ["維生素B12"]),
        (["iPhone", " ", "15"], "iphone 15", ["iPhone_15"]),
        (["医生", "\n", "医院"], "医生医院", ["医生", "\n", "医院"]),
    ],
)
def test_term_matches_whole_atoms_in_any_spelling(tokens, term, expected):
    assert merge_tokens(tokens, [term]) == expected
