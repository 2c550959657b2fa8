"""The third stage's features: how a pair agrees with the second-stage scores of other pairs.

Two terms with a common synonym are probably synonyms, and a term whose synonyms are all unrelated
to the other term probably is not one. A pair is also more probable if its edit relates other
probable pairs: 脖子 and 颈部 gain from 脖子疼 and 颈部疼. No feature but the logit itself includes
the pair's own score.
"""

import numpy as np

from hanvec.core.arrays import Float32Array, Int64Array
from hanvec.storage.reader import NamedArrays
from hanvec.synonyms.blend.classifier import sigmoid
from hanvec.synonyms.blend.features import Pairs
from hanvec.synonyms.blend.pairs import PairTable, select_top_k
from hanvec.synonyms.blend.tables import NamedColumns
from hanvec.synonyms.pair_keys import pack_pair_keys, unpack_pair_keys
from hanvec.synonyms.strict.features import StrictFeatureExtractor
from hanvec.synonyms.strict.tables import PARTNER_COUNT, StrictTable

# A pair's weight in the sums of its edit rises from 0 to 1 between these probabilities.
_EDIT_WEIGHT_RAMP = 0.03, 0.07
_SMOOTHING = 0.05


def _compute_edit_contributions(probabilities: Float32Array) -> Float32Array:
    """Return each pair's weight, times its probability to the powers 0, 1 and 2."""
    weights = np.interp(probabilities, _EDIT_WEIGHT_RAMP, (0, 1))
    return (weights[:, None] * probabilities[:, None] ** np.arange(3)).astype(np.float32)


def build_consistency_tables(
    extractor: StrictFeatureExtractor, pair_keys: Int64Array, logits: Float32Array
) -> NamedArrays:
    """Return the tables derived from the second-stage `logits` of the candidates `pair_keys`."""
    probabilities = sigmoid(logits)
    partner_ids, partner_probabilities = select_top_k(
        len(extractor.words), pair_keys, probabilities, PARTNER_COUNT
    )
    has_weight = probabilities > _EDIT_WEIGHT_RAMP[0]
    edits = extractor.find_edits(Pairs(*unpack_pair_keys(pair_keys[has_weight])))
    edit_table = PairTable.from_sums(
        pack_pair_keys(*edits.hashes), _compute_edit_contributions(probabilities[has_weight])
    )
    return {
        StrictTable.PARTNER_IDS: partner_ids,
        StrictTable.PARTNER_PROBABILITIES: partner_probabilities,
        StrictTable.SCORED_EDIT_KEYS: edit_table.keys,
        StrictTable.SCORED_EDIT_SUMS: edit_table.values,
    }


def compute_consistency_features(
    extractor: StrictFeatureExtractor, pairs: Pairs, logits: Float32Array
) -> NamedColumns:
    """Return the features of `pairs`, whose second-stage logits are `logits`."""
    tables, entry_ids, probabilities = extractor.tables, np.array(pairs), sigmoid(logits)
    # These have shape (2, pairs, PARTNER_COUNT).
    partner_ids = tables[StrictTable.PARTNER_IDS][entry_ids]
    is_other = partner_ids != entry_ids[::-1, :, None]
    partner_probabilities = tables[StrictTable.PARTNER_PROBABILITIES][entry_ids] * is_other
    is_shared = partner_ids[0][:, :, None] == partner_ids[1][:, None, :]
    path_probabilities = np.einsum("nij,ni,nj->ni", is_shared, *partner_probabilities)
    path_sums = path_probabilities.sum(1)
    columns: NamedColumns = {
        "logit": logits,
        "best_path": path_probabilities.max(1),
        "path_sum": path_sums,
    }
    for side, values in zip(("left", "right"), partner_probabilities, strict=True):
        columns[f"{side}_best"] = values.max(1)
        columns[f"{side}_margin"] = probabilities - values.max(1)
        columns[f"{side}_sum"] = values.sum(1)
        columns[f"{side}_excess"] = (values - probabilities[:, None]).clip(0).sum(1)
        columns[f"{side}_shared"] = path_sums / (np.square(values).sum(1) + _SMOOTHING)

    edit_table = PairTable(
        tables[StrictTable.SCORED_EDIT_KEYS], tables[StrictTable.SCORED_EDIT_SUMS]
    )
    is_candidate = extractor.get_cooccurrences(pairs)["is_candidate"]
    own_contributions = _compute_edit_contributions(probabilities) * is_candidate[:, None]
    edit_sums = edit_table.get_rows(*extractor.find_edits(pairs).hashes) - own_contributions
    counts, sums, squared_sums = edit_sums.clip(0).T
    return columns | {
        "edit_log_count": np.log1p(counts),
        "edit_mean": sums / (counts + 1),
        "edit_log_squared_sum": np.log1p(squared_sums),
    }
