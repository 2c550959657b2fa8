"""A pretrained prior: encoding the vocabulary, and fusing the encodings with trained vectors."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from hanvec.core.arrays import Float32Array, IndexArray, iter_slices
from hanvec.core.errors import SettingError
from hanvec.numeric.decomposition import fit_ridge_regression, fit_rotation
from hanvec.numeric.linalg import add_unit_rows, centre_rows, compute_norms, normalise_rows
from hanvec.text.normalisation import HAN_RANGES, canonicalise_words
from hanvec.training.models.vocabulary import Vocabulary
from hanvec.training.readout.encoders import PriorSource, load_encoder
from hanvec.training.readout.mixing_weights import MixingWeights
from hanvec.vectors.oov import PriorVocabulary

# A token of Han characters, after SentencePiece's or WordPiece's marker if it has one.
_match_han_token = re.compile(f"(?:▁|##)?([{HAN_RANGES}]+)").fullmatch
# Each principal axis is scaled by its variance to this power, which half whitens the encodings.
_VARIANCE_EXPONENT = -0.25
_MIN_RELATIVE_VARIANCE = 1e-4
_MAX_ALIGNMENT_WORD_COUNT = 20_000
_MIN_KNOWN_FRACTION = 0.8
_COVERAGE_CHECK_WORD_COUNT = 1000


class Encodings(NamedTuple):
    """The output of one encoder."""

    rows: IndexArray
    """In ascending order, the index of each encoded string."""
    vectors: Float32Array
    """Unit rows, with at most as many columns as the model."""
    weight: float


class Prior(NamedTuple):
    """The encodings of the words, then the characters, then `extra_words`."""

    extra_words: list[str]
    """The first encoder's single characters and untrained Han words, in canonical form."""
    is_token: NDArray[np.bool_]
    """By trained word, whether it is a token of the first encoder."""
    encodings: list[Encodings]


def _reduce_dimensions(vectors: Float32Array, dim: int) -> Float32Array:
    """Return the centred `vectors` on their top `dim` principal axes, as unit rows."""
    centred = centre_rows(vectors)
    variances, axes = np.linalg.eigh(centred.T @ centred)
    scales = variances.clip(_MIN_RELATIVE_VARIANCE * variances[-1]) ** _VARIANCE_EXPONENT
    return normalise_rows(centred @ (axes * scales)[:, -dim:])


def _detect_known_strings(strings: Sequence[str], vectors: Float32Array) -> NDArray[np.bool_]:
    """Return whether each string has a usable vector of its own.

    Strings that a tokeniser maps to its unknown token share one vector. Anagrams may share one too,
    because a static encoder ignores order, so they count as one string.
    """
    probes = np.random.default_rng(0).standard_normal((vectors.shape[1], 4), np.float32)
    fingerprints = (vectors @ probes / compute_norms(vectors)[:, None]).round(3)
    keys = list(map(tuple, fingerprints.tolist()))
    distinct_items = set(zip(keys, map(frozenset, strings), strict=True))
    string_counts = Counter(key for key, _ in distinct_items)
    is_unique = np.array([string_counts[key] == 1 for key in keys])
    return np.asarray(is_unique & np.isfinite(fingerprints).all(1) & vectors.any(1))


def _check_coverage(strings: Sequence[str], is_known: NDArray[np.bool_], location: str) -> None:
    """Raise SettingError unless the encoder at `location` knows most frequent Han `strings`."""
    han_rows = [row for row, string in enumerate(strings) if _match_han_token(string)]
    known_fraction = is_known[han_rows[:_COVERAGE_CHECK_WORD_COUNT]].mean()
    if known_fraction < _MIN_KNOWN_FRACTION:
        raise SettingError(
            f"the prior {location!r} can encode only {known_fraction:.0%} of the frequent Chinese "
            "words; use a Chinese or multilingual model, such as 'default'"
        )


def _list_han_tokens(tokens: Iterable[str], vocabulary: Vocabulary) -> set[str]:
    matches = filter(None, map(_match_han_token, tokens))
    return set(
        canonicalise_words([match[1] for match in matches], vocabulary.lexicon.normalisation)
    )


def _select_rows(strings: list[str], han_tokens: set[str], max_count: int | None) -> IndexArray:
    """Return up to `max_count` rows: the most frequent words, and the words in `han_tokens`."""
    rows = np.arange(len(strings))
    if max_count is None:
        return rows
    is_token = np.array([len(string) > 1 and string in han_tokens for string in strings])
    is_preferred = (rows < max_count // 2) | is_token
    return np.sort(np.argsort(~is_preferred, stable=True)[:max_count])


def encode_vocabulary(
    prior_source: PriorSource, vocabulary: Vocabulary, dim: int, thread_count: int
) -> Prior:
    """Run each encoder of `prior_source` in turn on `vocabulary`, and on other common words.

    Raises SettingError if an encoder cannot be loaded or cannot encode Chinese.
    """
    names = vocabulary.lexicon.names
    keys = canonicalise_words([*names["word"], *names["char"]], vocabulary.lexicon.normalisation)
    word_keys = keys[: len(names["word"])]
    prior = Prior([], np.zeros(len(word_keys), bool), [])
    for source in prior_source.encoders:
        encoder = load_encoder(source.location)
        han_tokens = _list_han_tokens(encoder.tokens, vocabulary)
        if not prior.encodings:
            tokens = han_tokens.union(token.lstrip("▁").lower() for token in encoder.tokens)
            prior.is_token[:] = [key in tokens for key in word_keys]
            trained_words = (key for key in word_keys if len(key) > 1)
            prior.extra_words.extend(sorted(han_tokens.difference(trained_words)))
        strings = [key.replace("_", " ") for key in keys] + prior.extra_words
        rows = _select_rows(strings, han_tokens, source.max_word_count)
        strings = [strings[row] for row in rows.tolist()]
        with threadpool_limits(thread_count):
            vectors = encoder.encode_words(strings)
        del encoder
        is_known = _detect_known_strings(strings, vectors)
        _check_coverage(strings, is_known, source.location)
        vectors = _reduce_dimensions(vectors[is_known], dim)
        prior.encodings.append(Encodings(rows[is_known], vectors, source.weight))
    return prior


def _add_predicted_rows(
    prior_vectors: Float32Array,
    word_vectors: Float32Array,
    rows: IndexArray,
    targets: Float32Array,
    weight: float,
) -> None:
    """For each word outside `rows`, add to `prior_vectors` a prediction of its row of `targets`.

    A ridge regression predicts it from the word's trained vector and its prior so far.
    """

    def build_features(word_rows: IndexArray) -> Float32Array:
        return np.hstack(
            [normalise_rows(matrix[word_rows]) for matrix in (word_vectors, prior_vectors)]
        )

    coefficients = fit_ridge_regression(build_features(rows), targets)
    missing_rows = np.setdiff1d(np.arange(len(word_vectors)), rows)
    for span in iter_slices(len(missing_rows)):
        predictions = build_features(missing_rows[span]) @ coefficients
        prior_vectors[missing_rows[span]] += weight * normalise_rows(predictions)


def _align_prior(prior: Prior, word_vectors: Float32Array, row_count: int) -> Float32Array:
    """Return the unit sum of the encodings, each rotated into the space of `word_vectors`."""
    prior_vectors = np.zeros((row_count, word_vectors.shape[1]), np.float32)
    for rows, vectors, weight in prior.encodings:
        word_rows = rows[rows < len(word_vectors)]
        fitted_rows = word_rows[:_MAX_ALIGNMENT_WORD_COUNT]
        rotation = fit_rotation(vectors[: len(fitted_rows)], centre_rows(word_vectors[fitted_rows]))
        if len(word_rows) < len(word_vectors):
            targets = vectors[: len(word_rows)] @ rotation
            _add_predicted_rows(prior_vectors, word_vectors, word_rows, targets, weight)
        for span in iter_slices(len(rows)):
            prior_vectors[rows[span]] += weight * (vectors[span] @ rotation)
    for span in iter_slices(row_count):
        prior_vectors[span] = normalise_rows(prior_vectors[span])
    return prior_vectors


def fuse_prior(
    vectors: Float32Array, prior: Prior, vocabulary: Vocabulary, weights: MixingWeights
) -> tuple[NDArray[np.float16], PriorVocabulary]:
    """Add `prior` to `vectors` in place, and return its vectors of the trained and the extra words.

    `vectors` has the rows of the words, then the characters, then the parts. A part's prior is the
    mean prior of its characters.
    """
    word_span, character_span, part_span = vocabulary.lexicon.slices.values()
    prior_vectors = _align_prior(
        prior, vectors[word_span], character_span.stop + len(prior.extra_words)
    )
    add_unit_rows(vectors[word_span], prior_vectors[word_span], weights.prior)
    add_unit_rows(vectors[character_span], prior_vectors[character_span], weights.subword_prior)
    part_matrix = vocabulary.parts_by_character.to_csr(part_span.stop - part_span.start)
    part_priors = normalise_rows(part_matrix.T @ prior_vectors[character_span])
    add_unit_rows(vectors[part_span], part_priors, weights.subword_prior)
    extra_vectors = prior_vectors[character_span.stop :]
    is_known = extra_vectors.any(1)
    extra_words = list(compress(prior.extra_words, is_known))
    word_priors = prior_vectors[word_span].astype(np.float16)
    return word_priors, PriorVocabulary(extra_words, extra_vectors[is_known])
