"""The third stage's features, against direct computation from a table of probabilities."""

import numpy as np
import pytest

from hanvec.synonyms.blend.features import Pairs
from hanvec.synonyms.blend.pairs import PairTable
from hanvec.synonyms.pair_keys import pack_pair_keys
from hanvec.synonyms.strict.consistency import (
    build_consistency_tables,
    compute_consistency_features,
)
from hanvec.synonyms.strict.features import StrictFeatureExtractor, Vocabulary
from hanvec.synonyms.strict.tables import COOCCURRENCE_COLUMNS, StrictTable

WORDS = "乙肝 乙型肝炎 乙型病毒性肝炎 脖子 颈部 脖子疼 颈部疼 脖子酸 颈部酸 丙肝".split()
PROBABILITIES = {
    ("乙肝", "乙型肝炎"): 0.3,
    ("乙肝", "乙型病毒性肝炎"): 0.9,
    ("乙型肝炎", "乙型病毒性肝炎"): 0.8,
    ("乙肝", "丙肝"): 0.1,
    ("脖子", "颈部"): 0.2,
    ("脖子疼", "颈部疼"): 0.7,
}


def compute_features(first, second):
    """Return the features of a pair. One that is not in PROBABILITIES has the probability 0.5."""
    ids = np.array([[WORDS.index(word) for word in pair] for pair in PROBABILITIES])
    pair_keys = pack_pair_keys(*ids.T)
    probabilities = np.array([*PROBABILITIES.values(), PROBABILITIES.get((first, second), 0.5)])
    logits = np.log(probabilities / (1 - probabilities), dtype=np.float32)
    candidates = PairTable.from_sums(pair_keys, np.ones((len(ids), len(COOCCURRENCE_COLUMNS))))
    tables = {
        StrictTable.CANDIDATE_KEYS: candidates.keys,
        StrictTable.CANDIDATE_COUNTS: candidates.values,
    }
    extractor = StrictFeatureExtractor(tables, WORDS, None, Vocabulary(WORDS))
    extractor = extractor.merge_tables(build_consistency_tables(extractor, pair_keys, logits[:-1]))
    pairs = Pairs(np.array([WORDS.index(first)]), np.array([WORDS.index(second)]))
    columns = compute_consistency_features(extractor, pairs, logits[-1:])
    return {name: column.item() for name, column in columns.items()}


def test_common_synonym_supports_a_pair():
    features = compute_features("乙肝", "乙型肝炎")
    assert features["best_path"] == features["path_sum"] == pytest.approx(0.9 * 0.8)
    assert features["left_sum"] == pytest.approx(0.9 + 0.1)
    assert features["right_margin"] == pytest.approx(0.3 - 0.8)
    assert compute_features("乙肝", "丙肝")["path_sum"] == 0


@pytest.mark.parametrize(
    ("pair", "other_probabilities"),
    [
        (("脖子", "颈部"), [0.7]),
        (("脖子疼", "颈部疼"), [0.2]),
        (("脖子酸", "颈部酸"), [0.2, 0.7]),
        (("乙肝", "丙肝"), []),
    ],
)
def test_edit_features_cover_only_the_other_pairs_with_that_edit(pair, other_probabilities):
    features = compute_features(*pair)
    count = len(other_probabilities)
    assert features["edit_log_count"] == pytest.approx(np.log1p(count), abs=1e-6)
    assert features["edit_mean"] == pytest.approx(sum(other_probabilities) / (count + 1), abs=1e-6)
