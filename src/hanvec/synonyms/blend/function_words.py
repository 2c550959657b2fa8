"""The function words adjacent to each entry, which indicate its part of speech without a tagger."""

import numpy as np

from hanvec.core.arrays import Float32Array, iter_slices, release_mapped_pages
from hanvec.synonyms.blend.tables import TOKEN_CLASSES
from hanvec.synonyms.entries import Entries
from hanvec.text.normalisation import has_letter, simplify_words

_FUNCTION_WORDS_BY_CLASS = {
    "attributive": "的",
    "aspect": "了 着 过",
    "copula": "是 为",
    "preposition": "在 从 到 于",
    "negation": "不 没 没有 未",
    "degree": "很 更 最 非常 十分 太 较",
    "adverbial": "地 得",
    "measure": "个 位 名 种 家 条 只 一个 一种 这",
    "conjunction": "和 与 及",
    "enumeration": "、",
    "coverb": "把 被 将 对",
    "modal": "要 能 会 可以 也 就 都",
    "etcetera": "等",
    "localiser": "中 上 里 内 下 时 后",
}
_CLASS_ID_BY_WORD = {
    word: TOKEN_CLASSES.index(class_name)
    for class_name, words in _FUNCTION_WORDS_BY_CLASS.items()
    for word in words.split()
}
# Line ends and all other tokens without a letter count as punctuation.
_PUNCTUATION_CLASS_ID = TOKEN_CLASSES.index("punctuation")
_OTHER_CLASS_ID = TOKEN_CLASSES.index("other")
_TOKENS_PER_CHUNK = 1 << 20


def compute_function_word_frequencies(entries: Entries) -> Float32Array:
    """Return the fraction of each entry's occurrences that are adjacent to each token class.

    The columns are FUNCTION_WORD_COLUMNS: the classes of the previous token, then of the next.
    """
    token_ids = entries.corpus.ids
    class_count = len(TOKEN_CLASSES)
    token_class_ids = [
        _CLASS_ID_BY_WORD.get(
            token, _OTHER_CLASS_ID if has_letter(token) else _PUNCTUATION_CLASS_ID
        )
        for token in simplify_words(entries.corpus.tokens)
    ]
    class_id_by_token = np.array([*token_class_ids, _PUNCTUATION_CLASS_ID])  # -1 is a line end
    counts = np.zeros((2, len(entries) * class_count))
    for span in iter_slices(len(token_ids), _TOKENS_PER_CHUNK):
        entry_ids = entries.get_entry_ids(span)
        indices = np.flatnonzero(entry_ids >= 0)
        for side, offset in enumerate((-1, 1)):
            class_ids = class_id_by_token[token_ids[span.start + indices + offset]]
            cell_ids = entry_ids[indices] * class_count + class_ids
            counts[side] += np.bincount(cell_ids, minlength=counts.shape[1])
        release_mapped_pages(token_ids)
    previous_counts, next_counts = counts.reshape(2, -1, class_count)
    frequencies = np.hstack([previous_counts, next_counts]) / entries.counts[:, None]
    return frequencies.astype(np.float32)
