"""The candidate terms among a text's frequent n-grams, and the features that score them."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hanvec.core.arrays import Int32Array
from hanvec.corpus.terms.atom_classes import (
    FUNCTION_WORDS,
    LOCATION_TAG,
    WORD_CLASSES,
    AtomClass,
    classify_atoms,
    classify_neighbours,
    classify_tags,
    tag_words,
)
from hanvec.corpus.terms.ngrams import MAX_NGRAM_LENGTH, NeighbourClass, NgramTable, count_ngrams

_MIN_TERM_COUNT = 5
# In a longer text, a term must occur once in this many atoms. That bounds the number of n-grams.
_MAX_ATOMS_PER_OCCURRENCE = 1 << 20
_MIN_BRANCHING_ENTROPY = 0.6
_MIN_PMI = 3.0
_MAX_TERM_CHARACTERS = 20
# Beyond this, entropy mostly measures frequency.
_ENTROPY_CEILING = 3.0
# Over a candidate's atoms, each written as the digit of its class. A space joins Latin text, as in
# iPhone 15; a hyphen has a Latin letter or a number beside it, as in β-内酰胺酶; and a middle dot
# joins Han names. A term contains a letter and does not start with a bare number.
_INVALID_SHAPE = re.compile("^[2-5]|[3-5]$|[3-5]{2}|[02]3|30|040|[12]5|5[12]")
# Adjacent keywords often repeat a character, as in 艾草艾叶. Reduplication does not match.
_search_repeated_character = re.compile(r"([^\x00-\x7f])(?!\1).+\1").search

APPOSITION_FEATURE = "may_be_apposition"
"""Whole words that end with a location, or lead from a location to a name: 首都北京, 江西南昌."""


class Candidates(NamedTuple):
    """The n-grams that may be terms."""

    terms: list[str]
    """In canonical form."""
    counts: Int32Array
    features: dict[str, NDArray[Any]]
    """Named columns, with one value per term."""


def _list_ancestors(links: Int32Array, rows: NDArray[np.intp]) -> Int32Array:
    """Return `rows` followed k times along `links` in column k; beyond an n-gram's length, 0."""
    columns = [rows.astype(np.int32)]
    for _ in range(MAX_NGRAM_LENGTH - 1):
        columns.append(links[columns[-1]])
    return np.column_stack(columns)


def _compute_cohesion(ngrams: NgramTable, rows: NDArray[np.intp]) -> dict[str, NDArray[Any]]:
    """Return the association between the two sides of each n-gram's weakest split.

    The PMI compares the n-gram's count with chance, and the dependence is the fraction of the rarer
    side's occurrences that are in the n-gram.
    """
    log_counts = np.log(ngrams.counts, dtype=np.float32)
    prefixes = _list_ancestors(ngrams.prefixes, rows)
    suffixes = _list_ancestors(ngrams.suffixes, rows)
    lengths = ngrams.lengths[rows]
    pmi, log_dependence = np.full((2, len(rows)), np.inf, np.float32)
    for left_length in range(1, MAX_NGRAM_LENGTH):
        longer = np.flatnonzero(lengths > left_length)
        left = log_counts[prefixes[longer, lengths[longer] - left_length]]
        right = log_counts[suffixes[longer, left_length]]
        joint = log_counts[rows[longer]]
        pmi[longer] = np.minimum(pmi[longer], joint + log_counts[0] - left - right)
        log_dependence[longer] = np.minimum(log_dependence[longer], joint - np.minimum(left, right))
    return {
        "pmi": pmi,
        "normalised_pmi": pmi / (log_counts[0] - log_counts[rows]),
        "dependence": np.exp(log_dependence),
        "log_dependence": log_dependence,
    }


def _compute_neighbour_fractions(
    ngrams: NgramTable, rows: NDArray[np.integer], prefix: str = ""
) -> dict[str, NDArray[Any]]:
    """Return the square root of the fraction of each NeighbourClass on each side of `rows`."""
    fractions = np.sqrt(
        ngrams.neighbour_class_counts[rows] / ngrams.counts[rows, None, None], dtype=np.float32
    )
    return {
        f"{prefix}{side}_{neighbour_class.name.lower()}_fraction": fractions[
            :, index, neighbour_class
        ]
        for index, side in enumerate(("left", "right"))
        for neighbour_class in NeighbourClass
    }


def _compute_reversed_fractions(ngrams: NgramTable, rows: NDArray[np.intp]) -> NDArray[Any]:
    """Return how often each n-gram's last two atoms are swapped, as adjacent keywords are."""
    first_keys = ngrams.last_keys[ngrams.prefixes].astype(np.int64)
    bigrams = np.flatnonzero(ngrams.lengths == 2)
    codes = first_keys << 32 | ngrams.last_keys
    bigrams = bigrams[np.argsort(codes[bigrams])]
    query_codes = [codes[rows], ngrams.last_keys[rows].astype(np.int64) << 32 | first_keys[rows]]
    matches = bigrams[np.searchsorted(codes[bigrams], query_codes) % len(bigrams)]
    counts, reversed_counts = ngrams.counts[matches] * (codes[matches] == query_codes)
    return np.asarray(reversed_counts / (counts + reversed_counts))


def _compute_boundary_features(
    ngrams: NgramTable, rows: NDArray[np.intp]
) -> dict[str, NDArray[Any]]:
    """Return how freely each n-gram combines with its neighbours, and its parts with others."""
    left_entropies = np.minimum(ngrams.left_entropies, _ENTROPY_CEILING)
    right_entropies = np.minimum(ngrams.right_entropies, _ENTROPY_CEILING)
    log_counts = np.log(ngrams.counts[rows])
    entropies = np.minimum(left_entropies[rows], right_entropies[rows])
    character_counts = ngrams.neighbour_class_counts[rows, :, NeighbourClass.CHARACTER]
    return {
        **_compute_neighbour_fractions(ngrams, rows),
        "character_fraction": character_counts.max(1) / ngrams.counts[rows],
        "reversed_fraction": np.sqrt(_compute_reversed_fractions(ngrams, rows)),
        "log_count": np.minimum(log_counts, 5),
        "entropy": entropies,
        "log_entropy": np.log(entropies),
        "left_entropy": left_entropies[rows],
        "right_entropy": right_entropies[rows],
        "relative_entropy": entropies / np.minimum(log_counts, _ENTROPY_CEILING),
        # A low value means that the n-gram without one end is incomplete.
        "prefix_entropy": right_entropies[ngrams.prefixes[rows]],
        "suffix_entropy": left_entropies[ngrams.suffixes[rows]],
    }


def _compute_atom_features(
    ngrams: NgramTable, rows: NDArray[np.intp], keys: Sequence[str], atom_classes: NDArray[np.uint8]
) -> dict[str, NDArray[Any]]:
    """Return the length, script and word class of each n-gram's first, last and inner atoms."""
    lengths = ngrams.lengths[rows]
    prefixes = _list_ancestors(ngrams.prefixes, rows)
    # Column k has the key that is k atoms before the last.
    key_ids = ngrams.last_keys[prefixes]
    is_used = np.bincount(key_ids.ravel()) > 0
    distinct_key_ids = np.flatnonzero(is_used)
    key_indices = (is_used.cumsum() - 1)[key_ids]
    distinct_keys = [keys[key_id].strip() or "-" for key_id in distinct_key_ids.tolist()]
    classes = atom_classes[key_ids]
    is_present = np.arange(MAX_NGRAM_LENGTH) < lengths[:, None]
    is_han = is_present & (classes == AtomClass.HAN)
    tags = tag_words(distinct_keys)
    word_classes = np.where(is_han, classify_tags(tags)[key_indices], -1)
    is_character = is_han & (np.array(list(map(len, distinct_keys)))[key_indices] == 1)
    is_function_word = (
        is_present & np.array([key in FUNCTION_WORDS for key in distinct_keys])[key_indices]
    )

    features = {
        "has_3_atoms": lengths >= 3,
        "has_5_atoms": lengths >= 5,
        "all_characters": is_character.sum(1) == lengths,
        "two_characters": (is_character.sum(1) == 2) & (lengths == 2),
        "no_characters": ~is_character.any(1),
        "no_han": ~is_han.any(1),
        "has_middle_dot": (classes == AtomClass.MIDDLE_DOT).any(1),
        "has_number": (classes == AtomClass.NUMBER).any(1),
    }
    is_inner = is_present & (np.arange(MAX_NGRAM_LENGTH) < lengths[:, None] - 1)
    is_inner[:, 0] = False
    for word_class in ("function", "verb", "numeral"):
        is_of_class = word_classes == WORD_CLASSES.index(word_class)
        features[f"inner_{word_class}"] = (is_inner & is_of_class).any(1)
    features["inner_closed_class"] = (is_inner & is_function_word).any(1)
    indices = np.arange(len(rows))
    is_location = is_han & (np.array(tags) == LOCATION_TAG)[key_indices]
    ends_with_name = word_classes[:, 0] == WORD_CLASSES.index("name")
    features[APPOSITION_FEATURE] = (
        features["no_characters"]
        & ends_with_name
        & (is_location[:, 0] | is_location[indices, lengths - 1])
    )
    unigram_rows = {
        "first": prefixes[indices, lengths - 1],
        "last": _list_ancestors(ngrams.suffixes, rows)[indices, lengths - 1],
    }
    inner_entropies = {"first": ngrams.right_entropies, "last": ngrams.left_entropies}
    outer_entropies = {"first": ngrams.left_entropies, "last": ngrams.right_entropies}
    for end, columns in {"first": lengths - 1, "last": np.zeros_like(lengths)}.items():
        cell = (indices, columns)
        unigrams = unigram_rows[end]
        log_frequencies = np.log(ngrams.counts[unigrams] / ngrams.counts[0])
        # An atom's neighbours in this text show its word class better than the dictionary does.
        features |= _compute_neighbour_fractions(ngrams, unigrams, f"{end}_")
        features |= {
            f"{end}_closed_class": is_function_word[cell],
            f"{end}_latin": classes[cell] == AtomClass.LATIN,
            f"{end}_character": is_character[cell],
            f"{end}_inner_entropy": np.minimum(inner_entropies[end][unigrams], 5),
            f"{end}_outer_entropy": np.minimum(outer_entropies[end][unigrams], 5),
            f"{end}_log_frequency": log_frequencies,
            # The most frequent characters, such as 的 and 等, are function words.
            f"{end}_frequent_character": is_character[cell] * np.maximum(log_frequencies + 7, 0),
            # A prefix has more varied neighbours on its left, and a suffix on its right.
            f"{end}_entropy_difference": ngrams.left_entropies[unigrams]
            - ngrams.right_entropies[unigrams],
        }
        for index, word_class in enumerate(WORD_CLASSES[:-1]):
            is_of_class = word_classes[cell] == index
            features[f"{end}_{word_class}"] = is_of_class
            features[f"{end}_{word_class}_word"] = is_of_class & ~is_character[cell]
    return features


def _spell_ngrams(ngrams: NgramTable, rows: NDArray[np.intp], keys: Sequence[str]) -> list[str]:
    """Return the concatenated `keys` of the n-grams at `rows`."""
    prefixes = _list_ancestors(ngrams.prefixes, rows)[:, ::-1]
    key_ids = np.where(prefixes > 0, ngrams.last_keys[prefixes], -1)
    return list(map("".join, np.array([*keys, ""], object)[key_ids].tolist()))


def find_candidates(text: Int32Array, keys: Sequence[str]) -> Candidates:
    """Return the frequent, cohesive and freely combining n-grams of `text`, with their features.

    `text` has indices into the canonical atoms `keys`, and starts and ends with a line end.
    """
    atom_classes = classify_atoms(keys)
    min_count = max(_MIN_TERM_COUNT, len(text) // _MAX_ATOMS_PER_OCCURRENCE)
    neighbour_classes = classify_neighbours(keys, atom_classes)
    ngrams = count_ngrams(text, neighbour_classes, atom_classes == AtomClass.EXCLUDED, min_count)

    entropies = np.minimum(ngrams.left_entropies, ngrams.right_entropies)
    rows = np.flatnonzero((ngrams.lengths > 1) & (entropies >= _MIN_BRANCHING_ENTROPY))
    cohesion = _compute_cohesion(ngrams, rows)
    is_cohesive = cohesion["pmi"] >= _MIN_PMI
    rows = rows[is_cohesive]
    shapes = _spell_ngrams(ngrams, rows, list(map(str, atom_classes.tolist())))
    invalid_shapes = set(filter(_INVALID_SHAPE.search, set(shapes)))
    terms = _spell_ngrams(ngrams, rows, keys)
    valid_indices = [
        index
        for index, (shape, term) in enumerate(zip(shapes, terms, strict=True))
        if shape not in invalid_shapes and len(term) <= _MAX_TERM_CHARACTERS
    ]
    if not valid_indices:
        return Candidates([], ngrams.counts[:0], {})
    rows = rows[valid_indices]
    terms = [terms[index] for index in valid_indices]
    features = (
        {name: column[is_cohesive][valid_indices] for name, column in cohesion.items()}
        | _compute_boundary_features(ngrams, rows)
        | _compute_atom_features(ngrams, rows, keys, atom_classes)
        | {"repeats_character": np.array(list(map(_search_repeated_character, terms)), bool)}
    )
    return Candidates(terms, ngrams.counts[rows], features)
