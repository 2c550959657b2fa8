"""The rules that name the kind of an interchangeable pair, from its spelling and statements."""

import numpy as np
from numpy.typing import NDArray

from hanvec.core.types import Relation
from hanvec.synonyms.blend.features import Pairs
from hanvec.synonyms.relations import RELATIONS
from hanvec.synonyms.strict.features import StrictFeatureExtractor
from hanvec.synonyms.strict.tables import ALIAS_STATEMENTS, TERM_COLUMNS, StrictTable

RelationCodes = NDArray[np.int8]


def select_synonym_kinds(extractor: StrictFeatureExtractor, pairs: Pairs) -> RelationCodes:
    """Return the index in RELATIONS of the first kind of synonym that each pair matches."""
    characters = extractor.compute_group("characters", pairs)
    counts = extractor.get_cooccurrences(pairs)
    term_features = extractor.tables[StrictTable.TERM_FEATURES]
    is_latin = term_features[np.array(pairs), TERM_COLUMNS.index("han_fraction")] == 0
    is_homophone = extractor.compute_group("sounds", pairs)["fuzzy_pinyin"] == 1
    is_subset = characters["short_unshared_count"] == 0
    is_anagram = is_subset & (characters["length_difference"] == 0)
    conditions: list[tuple[Relation, NDArray[np.bool_]]] = [
        ("alias", is_latin[0] != is_latin[1]),
        ("variant", is_homophone | is_anagram),
        ("abbreviation", is_subset),
        ("alias", np.any([counts[name] for name in ALIAS_STATEMENTS], axis=0)),
    ]
    codes = np.select(
        [condition for _, condition in conditions],
        [RELATIONS.index(relation) for relation, _ in conditions],
        RELATIONS.index("synonym"),
    )
    return codes.astype(np.int8)
