"""The entries of a thesaurus: one for each word, or with word classes for each word and class."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Self

import numpy as np

from hanvec.core.arrays import Int32Array, Int64Array, iter_row_chunks
from hanvec.core.errors import InputError
from hanvec.corpus.corpus import Corpus
from hanvec.corpus.syntax import TAG_COLUMN, Syntax
from hanvec.text.normalisation import MAX_WORD_LENGTH, find_han_characters, has_letter

_MIN_CHINESE_ENTRY_COUNT = 10
# The Universal Dependencies and Peking University equivalents of Penn Chinese Treebank tags.
_FALLBACK_TAGS = {"NN": ("NOUN", "n"), "VV": ("VERB", "v"), "VA": ("ADJ", "a")}


def _is_eligible_word(token: str) -> bool:
    return len(token) <= MAX_WORD_LENGTH and bool(has_letter(token))


def _count_frequent_tokens(corpus: Corpus, min_count: int) -> int:
    return int(np.count_nonzero(corpus.counts >= min_count))


def _check_chinese_word_count(words: Iterable[str], corpus: Corpus, min_count: int) -> None:
    chinese_words = list(islice(filter(find_han_characters, words), _MIN_CHINESE_ENTRY_COUNT))
    if len(chinese_words) < _MIN_CHINESE_ENTRY_COUNT:
        raise InputError(
            f"only {len(chinese_words)} Chinese words occur at least min_count={min_count} times "
            f"in {corpus.counts.sum():,} tokens, and a thesaurus requires "
            f"{_MIN_CHINESE_ENTRY_COUNT}; add text, or lower the minimum count"
        )


def check_vocabulary_size(corpus: Corpus, min_count: int) -> None:
    """Raise InputError if too few Chinese words occur `min_count` times in `corpus`.

    This reads only the vocabulary, so it can precede an expensive step such as parsing.
    """
    frequent_tokens = islice(corpus.tokens, _count_frequent_tokens(corpus, min_count))
    _check_chinese_word_count(filter(_is_eligible_word, frequent_tokens), corpus, min_count)


def _map_labels_to_classes(syntax: Syntax, classes: Sequence[str]) -> Int64Array:
    """Return the index in `classes` of each label of `syntax`, or `len(classes)` if it has none."""
    tags_by_label = [label.split(" ") if " " in label else [] for label in syntax.labels]
    corpus_tags = {tag for tags in tags_by_label for tag in tags} - {"_"}
    selected_tags = [
        next((tag for tag in (name, *_FALLBACK_TAGS.get(name, ())) if tag in corpus_tags), name)
        for name in classes
    ]
    if corpus_tags.isdisjoint(selected_tags):
        raise InputError(
            f"no word is tagged {', '.join(classes)}; choose classes from the corpus's tags "
            f"({' '.join(sorted(corpus_tags))[:200]})"
        )
    class_id_by_tag = {tag: class_id for class_id, tag in enumerate(selected_tags)}
    return np.array(
        [
            next((class_id_by_tag[tag] for tag in tags if tag in class_id_by_tag), len(classes))
            for tags in tags_by_label
        ]
    )


def _count_tokens_by_class(
    corpus: Corpus, class_id_by_label: Int64Array, shape: tuple[int, int]
) -> Int64Array:
    """Return the counts of the `shape[0]` most frequent tokens in each of `shape[1]` classes."""
    assert corpus.syntax
    counts = np.zeros(shape, np.int64)
    start = 0
    for annotations in iter_row_chunks(corpus.syntax.columns):
        token_ids = corpus.ids[start : start + len(annotations)]
        start += len(annotations)
        is_frequent = (token_ids >= 0) & (token_ids < len(counts))
        class_ids = class_id_by_label[annotations[is_frequent, TAG_COLUMN]]
        np.add.at(counts, (token_ids[is_frequent], class_ids), 1)
    return counts


@dataclass(frozen=True, repr=False, eq=False)
class Entries:
    """The entries of a corpus, most frequent first. An entry's id is its index."""

    corpus: Corpus
    words: list[str]
    class_ids: Int64Array
    """Indices into the `classes` setting; all 0 without word classes."""
    counts: Int64Array
    _entry_id_by_token: Int32Array
    """Indexed by token id and class id; -1 for no entry. The last row is for line ends."""
    _class_id_by_label: Int64Array | None

    @classmethod
    def from_corpus(cls, corpus: Corpus, min_count: int, classes: Sequence[str] = ()) -> Self:
        """Select the words that occur `min_count` times, separately in each of `classes` if any.

        Raises InputError if there are too few Chinese entries, or no word has one of `classes`.
        """
        frequent_count = _count_frequent_tokens(corpus, min_count)
        class_id_by_label = None
        if classes:
            assert corpus.syntax
            class_id_by_label = _map_labels_to_classes(corpus.syntax, classes)
            shape = frequent_count, len(classes) + 1
            counts = _count_tokens_by_class(corpus, class_id_by_label, shape)
            counts[:, -1] = 0  # the column of the tags that are not in `classes`
        else:
            counts = corpus.counts[:frequent_count, None].copy()
        counts[[not _is_eligible_word(token) for token in corpus.tokens[:frequent_count]]] = 0
        counts[corpus.rules.find_stop_words(corpus.tokens[:frequent_count])] = 0

        token_ids, class_ids = np.nonzero(counts >= min_count)
        order = np.argsort(-counts[token_ids, class_ids], kind="stable")
        token_ids, class_ids = token_ids[order], class_ids[order]
        words = [corpus.tokens[token_id] for token_id in token_ids.tolist()]
        _check_chinese_word_count(words, corpus, min_count)
        entry_id_by_token = np.full((len(corpus.tokens) + 1, counts.shape[1]), -1, np.int32)
        entry_id_by_token[token_ids, class_ids] = np.arange(len(words))
        entry_counts = counts[token_ids, class_ids]
        return cls(corpus, words, class_ids, entry_counts, entry_id_by_token, class_id_by_label)

    def __len__(self) -> int:
        return len(self.words)

    def get_entry_ids(self, positions: Int64Array | slice) -> Int32Array:
        """Return the entry id of the token at each of `positions` in the corpus, or -1."""
        token_ids = self.corpus.ids[positions]
        if self._class_id_by_label is None:
            return self._entry_id_by_token.ravel()[token_ids]
        assert self.corpus.syntax
        label_ids = self.corpus.syntax.columns[positions, TAG_COLUMN]
        return self._entry_id_by_token[token_ids, self._class_id_by_label[label_ids]]
