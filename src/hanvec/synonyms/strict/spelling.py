"""The comparison of two terms' spellings: what they share, and what kind of characters differ.

What differs decides most pairs that look alike. 鞋 and 鞋子 differ by a suffix without meaning,
男鞋 and 女鞋 by a contrast, and 一级 and 二级 by a numeral.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hanvec.core.arrays import Float32Array, Int32Array, Int64Array
from hanvec.numeric.jit import kernel
from hanvec.synonyms.blend.tables import NamedColumns
from hanvec.synonyms.pronunciation import (
    get_consonant_classes,
    get_fuzzy_pinyin,
    get_initials,
    get_pinyin,
)
from hanvec.text.characters import find_character

# Only the start of a longer string is compared.
_MAX_LENGTH = 16
DIFFERENCE_HASH_BITS = 18
SUBSTITUTION_HASH_COUNT = 5
"""This many of the first `hash_differences` pair a character of one word with one of the other."""
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_PATTERN_BY_CHARACTER_CLASS = {
    "numeral": "[0-9〇零一二两三四五六七八九十百千万亿半双单首甲乙丙丁]",
    "letter": "[a-zA-Z]",
    "symbol": r"[\W_]",
    "negation": "[不无非未没反勿免抗防]",
    "contrast": "[上下左右前后内外东西南北中大小高低长短多少男女公母父新旧老冷热早晚急慢阴阳正副"
    "进出增减升降深浅轻重软硬厚薄干湿春夏秋冬年月日周]",
    "colour": "[红橙黄绿青蓝紫黑白灰金银粉棕]",
    "function": "[的地得了着过们之是在有和与及或为对把被将于以就都也还又再很太较更最这那该此"
    "其各每某我你您他她它个些时来去到会能要可应请吗呢吧]",
    "suffix": "[子儿头]",
    "category": "[症病征性型式款类品物剂术法部器机仪具者员]",
    "division": "[省市县区州镇村国]",
    "form": "[片丸膏液粒囊散水油素酸]",
}
_TRANSCRIPTIONS: dict[str, Callable[[str], str]] = {
    "pinyin": get_pinyin,
    "fuzzy_pinyin": get_fuzzy_pinyin,
    "initials": get_initials,
    "consonants": get_consonant_classes,
}


def _encode_strings(strings: list[str]) -> Int32Array:
    """Return the code points of `strings`, shape (strings, _MAX_LENGTH), padded with 0."""
    return np.array(strings, f"U{_MAX_LENGTH}").view(np.int32).reshape(-1, _MAX_LENGTH)


@kernel
def _fill_subsequence_lengths(
    left: Int32Array, right: Int32Array, previous_row: Int32Array, output: Int32Array
) -> None:
    """`left` and `right` have shape (pairs, width), and `previous_row` has shape (width,)."""
    for pair in range(len(output)):
        for column in range(len(previous_row)):
            previous_row[column] = 0
        length = 0
        for left_code in left[pair]:
            if left_code == 0:
                break
            diagonal = length = 0
            for column in range(len(previous_row)):
                if right[pair, column] == 0:
                    break
                above = previous_row[column]
                length = diagonal + 1 if left_code == right[pair, column] else max(length, above)
                previous_row[column] = length
                diagonal = above
        output[pair] = length


def compute_subsequence_lengths(left: Int32Array, right: Int32Array) -> Int32Array:
    """Return the length of the longest common subsequence of each two zero-padded rows."""
    output = np.empty(len(left), np.int32)
    _fill_subsequence_lengths(left, right, np.empty(right.shape[1], np.int32), output)
    return output


def _count_leading_matches(left: Int32Array, right: Int32Array) -> Int64Array:
    counts: Int64Array = np.logical_and.accumulate((left == right) & (left > 0), axis=1).sum(1)
    return counts


def _count_shared_prefixes(character_ids: Int32Array) -> Float32Array:
    """Return the log of the number of rows with each row's prefix of each length; 0 for none."""
    log_counts = np.zeros((len(character_ids), _MAX_LENGTH + 1), np.float32)
    prefix_ids = np.zeros(len(character_ids), np.int64)
    for length, column in enumerate(character_ids.T, 1):
        _, prefix_ids, counts = np.unique(
            prefix_ids << 32 | column, return_inverse=True, return_counts=True
        )
        log_counts[:, length] = np.log(counts)[prefix_ids]
    return log_counts


@dataclass(frozen=True, repr=False, eq=False)
class Spellings:
    """The entries' characters and transcriptions, as padded arrays."""

    character_ids: Int32Array
    """Shape (entries, _MAX_LENGTH). Ids start at 1, in code point order, and 0 is padding."""
    reversed_ids: Int32Array
    code_points: Int64Array
    """For each character id."""
    lengths: Int64Array
    prefix_counts: Float32Array
    """Shape (entries, lengths): log of the number of entries that share a prefix of each length."""
    suffix_counts: Float32Array
    transcriptions: dict[str, Int32Array]
    class_masks: NDArray[np.uint16]
    """For each character id, one bit for each character class."""
    component_masks: NDArray[np.uint64]
    """For each character id, a Bloom filter of its components other than the radical."""
    radical_numbers: Int64Array
    """For each character id; 0 if it has no radical."""
    log_word_counts: Float32Array
    """For each character id, the logarithm of the number of entries that contain it."""

    @classmethod
    def from_words(cls, words: list[str]) -> Self:
        """Encode the canonical `words`."""
        characters = sorted(set("".join(words)))
        code_points = np.array([0, *map(ord, characters)])

        def encode_characters(strings: list[str]) -> Int32Array:
            return np.searchsorted(code_points, _encode_strings(strings)).astype(np.int32)

        character_ids = encode_characters(words)
        reversed_ids = encode_characters([word[::-1] for word in words])
        class_masks = np.zeros(len(code_points), np.uint16)
        for bit, pattern in enumerate(map(re.compile, _PATTERN_BY_CHARACTER_CLASS.values())):
            class_masks[1:][[bool(pattern.match(char)) for char in characters]] |= 1 << bit
        return cls(
            character_ids=character_ids,
            reversed_ids=reversed_ids,
            prefix_counts=_count_shared_prefixes(character_ids),
            suffix_counts=_count_shared_prefixes(reversed_ids),
            code_points=code_points,
            lengths=np.count_nonzero(character_ids, axis=1),
            transcriptions={
                name: _encode_strings(list(map(transcribe, words)))
                for name, transcribe in _TRANSCRIPTIONS.items()
            },
            class_masks=class_masks,
            component_masks=np.array([0, *map(_hash_components, characters)], np.uint64),
            radical_numbers=np.array([0, *map(_get_radical_number, characters)]),
            log_word_counts=np.log1p(
                np.bincount(character_ids.ravel(), minlength=len(code_points)), dtype=np.float32
            ),
        )

    def measure_affixes(
        self, left_ids: Int64Array, right_ids: Int64Array
    ) -> tuple[Int64Array, Int64Array]:
        """Return the lengths of each pair's common prefix and suffix, which do not overlap."""
        prefix = _count_leading_matches(self.character_ids[left_ids], self.character_ids[right_ids])
        suffix = _count_leading_matches(self.reversed_ids[left_ids], self.reversed_ids[right_ids])
        shorter_lengths = np.minimum(self.lengths[left_ids], self.lengths[right_ids])
        return prefix, np.minimum(suffix, shorter_lengths - prefix)

    def _subtract_words(
        self, left_ids: Int64Array, right_ids: Int64Array
    ) -> tuple[Int64Array, Int64Array, Int32Array, Int32Array]:
        """Return each pair's shorter and longer entry, and their characters with 0 if shared."""
        is_swapped = self.lengths[left_ids] > self.lengths[right_ids]
        short_ids = np.where(is_swapped, right_ids, left_ids)
        long_ids = np.where(is_swapped, left_ids, right_ids)
        short, long = self.character_ids[short_ids], self.character_ids[long_ids]
        only_short, only_long = short.copy(), long.copy()
        for column in range(self.lengths[long_ids].max(initial=0)):
            only_short[short == long[:, column, None]] = 0
            only_long[long == short[:, column, None]] = 0
        return short_ids, long_ids, only_short, only_long

    def hash_differences(self, left_ids: Int64Array, right_ids: Int64Array) -> Int64Array:
        """Return hashes, shape (pairs, 10), of the characters by which each pair differs.

        They cover the first and the last unshared character of each word, alone and in pairs, and
        are the same in every corpus. They are below 2 ** DIFFERENCE_HASH_BITS.
        """
        _, long_ids, only_short, only_long = self._subtract_words(left_ids, right_ids)
        rows = np.arange(len(long_ids))
        short_first, short_last, long_first, long_last = (
            self.code_points[ids[rows, (ids > 0).argmax(1)]]
            for ids in (only_short, only_short[:, ::-1], only_long, only_long[:, ::-1])
        )
        is_single = (short_first == short_last) & (long_first == long_last)
        is_insertion = short_first == 0
        position = (only_long[:, 0] > 0) + 2 * (only_long[rows, self.lengths[long_ids] - 1] > 0)
        terms: list[tuple[Any, Any, Any]] = [
            (0, short_first, long_first),
            (0, short_last, long_last),
            (1 + is_single, short_first, long_last),
            (1 + is_single, short_last, long_first),
            (3 + is_single + 2 * is_insertion + 4 * position, short_last, long_last),
            *((20 + is_insertion, 0, code) for code in (short_first, short_last)),
            *((20 + is_insertion, 0, code) for code in (long_first, long_last)),
            (22 + is_insertion, long_first, long_last),
        ]
        keys = np.column_stack(
            [kind << 44 | np.minimum(a, b) << 22 | np.maximum(a, b) for kind, a, b in terms]
        )
        hashes = keys.astype(np.uint64) * _HASH_MULTIPLIER >> np.uint64(64 - DIFFERENCE_HASH_BITS)
        return hashes.astype(np.int64)

    def compare_words(
        self, left_ids: Int64Array, right_ids: Int64Array, character_embeddings: Float32Array
    ) -> NamedColumns:
        """Return the features of each pair's characters. "Short" is the shorter word of a pair."""
        short_ids, long_ids, only_short, only_long = self._subtract_words(left_ids, right_ids)
        short_lengths, long_lengths = self.lengths[short_ids], self.lengths[long_ids]
        long = self.character_ids[long_ids]
        common_lengths = compute_subsequence_lengths(self.character_ids[short_ids], long)
        prefix_lengths, suffix_lengths = self.measure_affixes(short_ids, long_ids)
        is_kept = (long > 0) & (only_long == 0)
        columns: NamedColumns = {
            "left_is_longer": short_ids != left_ids,
            "short_length": short_lengths,
            "length_difference": long_lengths - short_lengths,
            "prefix_length": prefix_lengths,
            "suffix_length": suffix_lengths,
            # Terms that differ within a large paradigm, such as 肺癌 and 肝癌, are siblings.
            "prefix_log_words": self.prefix_counts[short_ids, prefix_lengths],
            "suffix_log_words": self.suffix_counts[short_ids, suffix_lengths],
            "short_log_continuations": self.prefix_counts[short_ids, short_lengths],
            "short_log_compounds": self.suffix_counts[short_ids, short_lengths],
            "long_log_continuations": self.prefix_counts[long_ids, long_lengths],
            "long_log_compounds": self.suffix_counts[long_ids, long_lengths],
            "short_coverage": common_lengths / short_lengths,
            "long_coverage": common_lengths / long_lengths,
            "reordered_count": is_kept.sum(1) - common_lengths,
            "kept_run_count": is_kept[:, 0] + (is_kept[:, 1:] & ~is_kept[:, :-1]).sum(1),
            "leading_gap": is_kept.argmax(1),
            "trailing_gap": long_lengths - (is_kept * np.arange(1, _MAX_LENGTH + 1)).max(1),
        }
        class_masks, component_masks, rarest_ids = [], [], []
        for side, unshared in [("short", only_short), ("long", only_long)]:
            word_counts = np.where(unshared > 0, self.log_word_counts[unshared], np.inf)
            rarest_ids.append(unshared[np.arange(len(unshared)), word_counts.argmin(1)])
            class_masks.append(np.bitwise_or.reduce(self.class_masks[unshared], axis=1))
            component_masks.append(self.component_masks[rarest_ids[-1]])
            columns[f"{side}_unshared_count"] = np.count_nonzero(unshared, axis=1)
            columns[f"{side}_unshared_log_words"] = self.log_word_counts[rarest_ids[-1]]
        for bit, name in enumerate(_PATTERN_BY_CHARACTER_CLASS):
            columns[f"unshared_{name}"] = (np.array(class_masks) >> bit & 1).sum(0)
        short_rarest, long_rarest = (character_embeddings[ids - 1] for ids in rarest_ids)
        has_both = np.minimum(*rarest_ids) > 0
        columns["unshared_cosine"] = np.einsum("ij,ij->i", short_rarest, long_rarest) * has_both
        short_radicals, long_radicals = self.radical_numbers[np.array(rarest_ids)]
        columns["unshared_radical"] = (short_radicals == long_radicals) & (short_radicals > 0)
        columns["unshared_components"] = np.bitwise_count(np.bitwise_and(*component_masks))
        return columns

    def compare_sounds(self, left_ids: Int64Array, right_ids: Int64Array) -> NamedColumns:
        """Return, for each transcription, its common subsequence as a fraction of the longer."""
        columns: NamedColumns = {}
        for name, codes in self.transcriptions.items():
            left, right = codes[left_ids], codes[right_ids]
            longer_lengths: Any = np.count_nonzero(left | right, axis=1)
            columns[name] = compute_subsequence_lengths(left, right) / longer_lengths.clip(1)
            columns[f"{name}_prefix_length"] = _count_leading_matches(left, right)
        return columns


def _get_radical_number(char: str) -> int:
    character = find_character(char)
    return character.radical_number if character else 0


def _hash_components(char: str) -> int:
    """Return a 64-bit Bloom filter of `char` and its components other than the radical."""
    character = find_character(char)
    components = character.components if character else ()
    forms = {char, *(component.form for component in components if component.role != "semantic")}
    return sum({1 << ord(form) % 61 for form in forms})
