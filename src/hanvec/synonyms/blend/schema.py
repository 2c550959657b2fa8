"""The versioned lists of the features that the blend's classifiers take as input.

A thesaurus stores its classifiers, and they are valid only for the columns that they were fitted
on. A released schema is therefore never edited, and neither is the definition of a feature that it
names. To change the input, add a version and refit the classifiers. The names here are literals,
so that no change to the feature code can alter a schema.

`features.py` defines each feature. In a pair, "left" is the word with the lower id, which is the
more frequent one, so both orders of a pair have the same features.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from hanvec.core.errors import StoreError
from hanvec.storage.reader import NamedArrays
from hanvec.synonyms.validation import check_shape

SCHEMA_VERSION_KEY = "schema_version"
"""The name of the one-item array, stored with the weights, that records their schema version."""


@dataclass(frozen=True)
class StageSchema:
    """The input of one stage's classifiers."""

    name: str
    """The prefix of the stored names of the stage's weights."""
    groups: Mapping[str, tuple[str, ...]]
    """The column names of each feature group. Groups and columns are in input order."""

    @property
    def feature_names(self) -> list[str]:
        """The name of each input column, as "group.column"."""
        return [f"{group}.{column}" for group, columns in self.groups.items() for column in columns]


@dataclass(frozen=True)
class FeatureSchema:
    """The inputs of both stages."""

    version: int
    first_stage: StageSchema
    second_stage: StageSchema


def _join_name_product(prefixes: tuple[str, ...], suffixes: tuple[str, ...]) -> tuple[str, ...]:
    """Return "prefix_suffix" for each combination, with the suffix varying fastest."""
    return tuple(f"{prefix}_{suffix}" for prefix in prefixes for suffix in suffixes)


_V1_COOCCURRENCE_PATTERNS = (
    "near",
    "adjacent",
    "parallel",
    "enumeration",
    "and",
    "or",
    "transition",
)
_V1_CHARACTER_POSITION_PAIRS = ("first_first", "first_last", "last_first", "last_last")
_V1_RELATIONS = ("synonym", "antonym")
_V1_PER_WORD_COLUMNS = (
    *_join_name_product(
        ("lin_density", "vectors_density", "combined_density"), ("top_1", "top_10", "top_60")
    ),
    "log_count",
    "log_frequency",
    "log_pmi_per_occurrence",
    "input_output_cosine",
    "longer_than_1",
    "longer_than_2",
    "longer_than_3",
    "is_han",
    "has_negation",
)
_V1_FUNCTION_WORD_COLUMNS = _join_name_product(
    ("previous", "next"),
    (
        "attributive",
        "aspect",
        "copula",
        "preposition",
        "negation",
        "degree",
        "adverbial",
        "measure",
        "conjunction",
        "enumeration",
        "coverb",
        "modal",
        "etcetera",
        "localiser",
        "punctuation",
        "other",
    ),
)
_V1_FIRST_AND_LAST_CHARACTER_COLUMNS = _join_name_product(
    ("agreement", "cohesion", "log_word_count"), ("first", "last")
)
_V1_NEIGHBOUR_LIST_COLUMNS = _join_name_product(
    _V1_RELATIONS, ("log_rank_1", "log_rank_5", "log_sum")
)

_VERSION_1 = FeatureSchema(
    version=1,
    first_stage=StageSchema(
        "first",
        {
            "lin": ("log_similarity", "log_left_shared_fraction", "log_right_shared_fraction"),
            "embedding_dot": (
                "vectors",
                "inputs",
                "outputs",
                "context_svd",
                "neighbour_centroid",
                "character_centroid",
                "function_words",
                "leading_svd",
            ),
            "cross_dot": _join_name_product(
                ("left_right", "right_left"), ("input_output", "svd_centroid")
            ),
            "patterns": _join_name_product(("log_count", "log_rate"), _V1_COOCCURRENCE_PATTERNS),
            "spelling": ("shared_characters", "shared_radicals", "is_substring"),
            "edge_characters": _join_name_product(
                _V1_CHARACTER_POSITION_PAIRS, ("equal", "cosine")
            ),
            "character_pairs": (
                "aligned_substitution",
                *_join_name_product(("aligned_substitution",), _V1_COOCCURRENCE_PATTERNS),
                "aligned_compound",
                "aligned_idiom",
                "crossed_substitution",
                "crossed_substitution_near",
                "crossed_compound",
            ),
            "left_entry": _V1_PER_WORD_COLUMNS,
            "left_function_words": _V1_FUNCTION_WORD_COLUMNS,
            "left_edges": _V1_FIRST_AND_LAST_CHARACTER_COLUMNS,
            "right_entry": _V1_PER_WORD_COLUMNS,
            "right_function_words": _V1_FUNCTION_WORD_COLUMNS,
            "right_edges": _V1_FIRST_AND_LAST_CHARACTER_COLUMNS,
        },
    ),
    second_stage=StageSchema(
        "second",
        {
            "list_overlap": _join_name_product(
                _join_name_product(_V1_RELATIONS, _V1_RELATIONS),
                ("log_left_sum", "log_right_sum", "log_dot"),
            ),
            "left_lists": _V1_NEIGHBOUR_LIST_COLUMNS,
            "right_lists": _V1_NEIGHBOUR_LIST_COLUMNS,
            "synonym_centroid_dot": ("centroid_centroid", "centroid_vector", "vector_centroid"),
            "substitutions": _join_name_product(
                _V1_CHARACTER_POSITION_PAIRS, ("log_count", "synonym", "antonym")
            ),
        },
    ),
)

SCHEMAS = {schema.version: schema for schema in [_VERSION_1]}
LATEST_SCHEMA = SCHEMAS[max(SCHEMAS)]


def get_schema(weights: NamedArrays) -> FeatureSchema:
    """Return the schema that `weights` were fitted on; version 1 if they record none.

    Raises ValueError if `weights[SCHEMA_VERSION_KEY]` is malformed, and StoreError if the version
    is unknown.
    """
    if SCHEMA_VERSION_KEY not in weights:
        return SCHEMAS[1]
    check_shape(SCHEMA_VERSION_KEY, weights[SCHEMA_VERSION_KEY], (1,))
    version = weights[SCHEMA_VERSION_KEY].item()
    if version not in SCHEMAS:
        raise StoreError(
            f"the thesaurus has feature schema version {version}, and this hanvec reads up to "
            f"version {LATEST_SCHEMA.version}; upgrade hanvec"
        )
    return SCHEMAS[version]
