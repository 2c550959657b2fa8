"""The reader of the thesaurus format, and its queries. `builder` writes the format."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from itertools import product
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hanvec.core.arrays import Float64Array
from hanvec.core.errors import SettingError
from hanvec.core.paths import PathLike
from hanvec.core.types import Relation, VectorKind
from hanvec.core.validation import check_range
from hanvec.storage.arrays import unpack_strings
from hanvec.storage.reader import Artifact, NamedArrays
from hanvec.storage.storable import Storable
from hanvec.storage.writer import lock_output_directory
from hanvec.synonyms.contexts.matrix import ContextMatrix
from hanvec.synonyms.entry_index import EntryIndex, EntryPair
from hanvec.synonyms.examples import Sentences
from hanvec.synonyms.explanation import Explanation
from hanvec.synonyms.pair_predictor import PairPredictor
from hanvec.synonyms.relations import RELATIONS, apply_verdict_to_relation
from hanvec.synonyms.review.directory import (
    pack_records,
    read_directory_review,
    unpack_records,
    write_thesaurus,
)
from hanvec.synonyms.review.files import read_review
from hanvec.synonyms.review.overrides import apply_review_to_neighbours, apply_verdict_to_score
from hanvec.synonyms.review.verdicts import Review
from hanvec.synonyms.settings import ThesaurusSettings
from hanvec.synonyms.validation import check_indices, check_shape
from hanvec.text.normalisation import Normalisation
from hanvec.vectors.lexicon import Lexicon
from hanvec.vectors.protocols import Neighbour, NeighbourTable

_MAX_RESULT_COUNT = 2**31 - 1


def _validate_arrays(arrays: NamedArrays, entry_count: int) -> None:
    """Raise ValueError if an array that every method stores is inconsistent with the entries."""
    check_shape("classes", arrays["classes"], (entry_count,))
    check_shape("counts", arrays["counts"], (entry_count,))
    check_shape("neighbours", arrays["neighbours"], (entry_count, None))
    check_shape("scores", arrays["scores"], arrays["neighbours"].shape)
    check_shape("context_offsets", arrays["context_offsets"], (entry_count + 1,))
    check_indices("neighbours", arrays["neighbours"], np.int32, -1, entry_count)
    if "term_entry_ids" in arrays:
        check_indices("term_entry_ids", arrays["term_entry_ids"], np.int32, 0, entry_count)
        check_shape(
            "term_entry_scores", arrays["term_entry_scores"], arrays["term_entry_ids"].shape
        )


class Thesaurus(Storable):
    """Ranked synonym lists, and a score for any pair of their words.

    `hanvec.thesaurus` builds one and `hanvec.load` opens one. With word classes, a word has an
    entry for each of its classes. A query such as 发展/VV selects one entry, and a word without a
    class selects its most frequent entry.

    Attributes:
        entries: The word of each entry, most frequent first.
        counts: The corpus frequency of each entry.
        settings: The settings that the thesaurus was built with, by name.
        review: The user's verdicts, which override the scores.
    """

    kind = "thesaurus"

    def __init__(self, artifact: Artifact) -> None:
        self.artifact = artifact
        arrays = artifact.arrays
        self.settings: dict[str, Any] = artifact.metadata["settings"]
        self.counts: NDArray[Any] = arrays["counts"]
        self.entries = unpack_strings(arrays["entries"])
        self.lexicon = Lexicon(
            {"word": self.entries}, Normalisation.from_metadata(artifact.metadata)
        )
        self._settings = ThesaurusSettings(**self.settings)
        self._contexts = ContextMatrix.from_arrays(arrays)
        self.review = Review(unpack_records(artifact), self.lexicon.normalisation)
        self._index = EntryIndex(self.lexicon, arrays["classes"], self._settings)
        self._scorer = PairPredictor(arrays, self.lexicon, self._contexts, self._settings)
        _validate_arrays(arrays, len(self.entries))
        self._sentences = None
        if self.has_relations:
            check_shape("relations", arrays["relations"], arrays["neighbours"].shape)
            check_indices("relations", arrays["relations"], np.int8, 0, len(RELATIONS))
            self._sentences = Sentences.from_arrays(arrays, len(self.entries))

    @cached_property
    def words(self) -> list[str]:
        """The distinct words, most frequent first."""
        return list(dict.fromkeys(self.entries))

    @property
    def entry_min_count(self) -> int | None:
        """The `min_count` that the thesaurus was built with."""
        return self._settings.min_count

    @property
    def has_relations(self) -> bool:
        """Whether the method is "synonym", which has relations and example sentences."""
        return self._settings.method == "synonym"

    @cached_property
    def previous_pairs(self) -> frozenset[tuple[str, str]]:
        """Each word and synonym that the previous build exported, before its review."""
        lines = self.artifact.get_optional_strings("previous_pairs")
        return frozenset(line.partition("\t")[::2] for line in lines)

    def __reduce__(self) -> tuple[type[Self], tuple[Artifact]]:
        return type(self), (pack_records(self.artifact, self.review.list_records()),)

    def __copy__(self) -> Self:
        """Share the arrays and indexes, which `__reduce__` would build again."""
        thesaurus = object.__new__(type(self))
        vars(thesaurus).update(vars(self))
        return thesaurus

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        if not isinstance(word, str):
            return False
        _, entry_ids = self._index.resolve_query(word)
        return bool(entry_ids)

    def __repr__(self) -> str:
        return f"<hanvec.Thesaurus {self._settings.method}: {len(self):,} words>"

    def info(self) -> dict[str, Any]:
        """Describe the thesaurus.

        Returns:
            Its `kind`, the counts of `words` and `verdicts`, and the stored metadata.
        """
        summary = {"kind": self.kind, "words": len(self), "verdicts": len(self.review)}
        return summary | self.artifact.metadata

    @classmethod
    def load(cls, path: PathLike, *, verify: bool = False) -> Self:
        """Open a stored thesaurus, memory-mapped.

        Args:
            path: Its directory or URL.
            verify: Whether to check the checksum of every byte, not only of a sample.

        Returns:
            The thesaurus, with the verdicts of the directory's `review.tsv`, if it has one.

        Raises:
            StoreError: If `path` is not a thesaurus or is corrupt.
            InputError: If `review.tsv` is malformed.
        """
        thesaurus = super().load(path, verify=verify)
        records = thesaurus.review.list_records()
        thesaurus.review = read_directory_review(path, records, thesaurus.lexicon.normalisation)
        return thesaurus

    def save(self, path: PathLike) -> None:
        """Write the thesaurus to a directory, and add its verdicts to any that are there.

        Args:
            path: The output directory or URL. Missing parent directories are created.

        Raises:
            StoreError: If `path` cannot be written, is locked, or contains something else.
            InputError: If the `review.tsv` in `path` is malformed.
        """
        with lock_output_directory(path, self.kind) as writer:
            write_thesaurus(writer, path, self.artifact, self.review.list_records())

    def reviewed(self, path: PathLike) -> Self:
        """Apply a review file, without changing this thesaurus.

        Args:
            path: A file of lines such as "医生 大夫 accept", a spreadsheet, or a list of synonyms.

        Returns:
            A thesaurus with the file's verdicts added. Of two on one pair, the newer applies.

        Raises:
            InputError: If the file cannot be read or is malformed.
        """
        return self.with_review(self.review.merge_records(read_review(path), path))

    def with_review(self, review: Review) -> Self:
        """Return a thesaurus that shares the data of this one, and has only `review`."""
        thesaurus = copy(self)
        thesaurus.review = review
        return thesaurus

    def without_review(self) -> Self:
        """Return a thesaurus that shares the data of this one, and has no verdicts."""
        return self.with_review(Review([], self.lexicon.normalisation))

    def most_similar(
        self,
        word: str,
        topn: int = 10,
        *,
        kind: VectorKind = "word",
        query_kind: VectorKind | None = None,
    ) -> list[Neighbour]:
        """Look up the synonyms of a word.

        Args:
            word: A word, optionally with a word class, as in 发展/VV.
            topn: The maximum number of results.
            kind: The kind of the results; must be "word".
            query_kind: The kind of `word`; must be "word" or None.

        Returns:
            The accepted synonyms, then the unreviewed neighbours in descending order of score.
            At most `settings["top"]` neighbours are stored for a word.

        Raises:
            UnknownWordError: If `word` has neither an entry nor an accepted synonym.
            InputError: If `word` is not a string.
            SettingError: If `topn`, `kind` or `query_kind` is invalid.
        """
        check_range("topn", topn, 1, _MAX_RESULT_COUNT)
        self.resolve_kind(word, kind)
        self.resolve_kind(word, query_kind)
        stored_word, entry_ids = self._index.resolve_query(word)
        if entry_ids:
            return self._list_neighbours(entry_ids[0], topn)
        if not self.review.list_accepted(stored_word):
            raise self._index.make_unknown_word_error(word)
        return apply_review_to_neighbours(self.review, self.lexicon, stored_word, [])[:topn]

    def most_similar_each(
        self,
        words: Iterable[str],
        topn: int = 10,
        *,
        kind: VectorKind = "word",
        query_kind: VectorKind | None = None,
    ) -> list[list[Neighbour]]:
        """Look up the synonyms of several words.

        Args:
            words: The queries. A single string is one query.
            topn: The maximum number of results for each query.
            kind: The kind of the results; must be "word".
            query_kind: The kind of the queries; must be "word" or None.

        Returns:
            The result of `most_similar` for each of `words`.

        Raises:
            UnknownWordError: If a word has neither an entry nor an accepted synonym.
            InputError: If a query is not a string.
            SettingError: If `topn`, `kind` or `query_kind` is invalid.
        """
        queries = [words] if isinstance(words, str) else words
        return [self.most_similar(word, topn, kind=kind, query_kind=query_kind) for word in queries]

    def similarity(self, first: str, second: str) -> float:
        """Score two words, whether or not one is in the other's neighbour list.

        Args:
            first: A word, optionally with a word class.
            second: Another such word.

        Returns:
            The method's score; at least 1 for an accepted pair, and 0 for a rejected pair.

        Raises:
            UnknownWordError: If a word has no entry and the pair has no verdict.
            InputError: If a word is not a string.
        """
        (score,) = self.similarities([(first, second)])
        if score is None:
            raise self._index.make_unknown_word_error(second if first in self else first)
        return score

    def similarities(self, pairs: Iterable[tuple[str, str]]) -> list[float | None]:
        """Score many pairs of words in one batch.

        Args:
            pairs: The pairs of words.

        Returns:
            The `similarity` of each pair, or None if a word has no entry and the pair no verdict.

        Raises:
            InputError: If a word is not a string.
        """
        resolved_pairs = [self._resolve_pair(*pair) for pair in pairs]
        entry_pairs = [entry_pair for entry_pair, _ in resolved_pairs if entry_pair]
        scores = self._scorer.compute_scores(entry_pairs).tolist() if entry_pairs else []
        score_by_pair = dict(zip(entry_pairs, scores, strict=True))
        return [
            apply_verdict_to_score(score_by_pair[entry_pair] if entry_pair else None, verdict)
            for entry_pair, verdict in resolved_pairs
        ]

    def find_relations(self, pairs: Iterable[tuple[str, str]]) -> list[Relation | None]:
        """Classify many pairs of words in one batch.

        Args:
            pairs: The pairs of words.

        Returns:
            What the second word of each pair is to the first. "synonym", "abbreviation", "alias"
            and "variant" are interchangeable; "sibling", "antonym", "broader", "narrower" and
            "related" are not. An item is None if the pair has no score, or unless `has_relations`.

        Raises:
            InputError: If a word is not a string.
        """
        resolved_pairs = [self._resolve_pair(*pair) for pair in pairs]
        if not self.has_relations:
            return [None] * len(resolved_pairs)
        relation_by_pair = self._scorer.predict_relations(
            [pair for pair, _ in resolved_pairs if pair]
        )
        return [
            apply_verdict_to_relation(relation_by_pair[entry_pair] if entry_pair else None, verdict)
            if entry_pair or verdict is not None
            else None
            for entry_pair, verdict in resolved_pairs
        ]

    def explain(self, first: str, second: str, contexts: int = 5) -> Explanation:
        """List what two words have in common.

        Args:
            first: A word, optionally with a word class.
            second: Another such word.
            contexts: The maximum number of shared contexts to return.

        Returns:
            The strongest shared contexts, the shared characters and radicals, and any verdict.
            With `has_relations`, also the relation, examples, and any statement of an alias.

        Raises:
            UnknownWordError: If a word has no entry and the pair has no verdict.
            InputError: If a word is not a string.
            SettingError: If `contexts` is not a non-negative integer.
        """
        check_range("contexts", contexts, 0, _MAX_RESULT_COUNT)
        entry_pair, verdict = self._resolve_pair(first, second)
        if entry_pair is None and verdict is None:
            raise self._index.make_unknown_word_error(second if first in self else first)
        shared_contexts = []
        if entry_pair:
            shared_contexts = self._contexts.find_top_shared_contexts(*entry_pair, contexts)
        explanation = Explanation.from_pair(
            (first, second), self.lexicon.normalisation, shared_contexts, verdict
        )
        if self._sentences is None:
            return explanation
        return replace(
            explanation,
            relation=self.find_relations([(first, second)])[0],
            examples=[self.list_examples(first), self.list_examples(second)],
            statement=self.find_statement(first, second),
        )

    def resolve_word(self, query: str) -> str:
        """Return the word of `query` without its class, in the stored spelling if it has one."""
        return self._index.resolve_query(query)[0]

    def list_examples(self, word: str) -> list[str]:
        """Return up to three sentences of the corpus that contain `word`, if `has_relations`."""
        _, entry_ids = self._index.resolve_query(word)
        return self._sentences.list_examples(*entry_ids) if self._sentences and entry_ids else []

    def find_statement(self, first: str, second: str) -> str | None:
        """Return a sentence of the corpus that gives one word as a name of the other, if any."""
        entry_pair, _ = self._index.resolve_pair(first, second)
        return (
            self._sentences.find_statement(*entry_pair) if self._sentences and entry_pair else None
        )

    def look_up_scores(self, pairs: Iterable[tuple[str, str]]) -> list[float | None]:
        """Return `similarities` without the review, reading the scores that the lists store."""
        entry_pairs = [self._index.resolve_pair(*pair)[0] for pair in pairs]
        score_by_pair = self._scorer.look_up_scores([pair for pair in entry_pairs if pair])
        return [score_by_pair[pair] if pair else None for pair in entry_pairs]

    def resolve_kind(self, query: str, kind: VectorKind | None = None) -> VectorKind:
        """Return the kind of a query, as a model does.

        Args:
            query: The query; unused, since a thesaurus has only words.
            kind: The requested kind, or None.

        Returns:
            "word".

        Raises:
            SettingError: If `kind` is neither "word" nor None.
        """
        if kind not in (None, "word"):
            raise SettingError(f"a thesaurus has only words, but kind is {kind}; query a model")
        return "word"

    def has_entry(self, name: str, kind: VectorKind) -> bool:
        """Test whether a query has a stored neighbour list.

        Args:
            name: The query.
            kind: Its kind. A thesaurus has only words.

        Returns:
            True if `kind` is "word" and `name` is in the thesaurus.
        """
        return kind == "word" and name in self

    def build_neighbour_table(self, min_count: int, topn: int) -> NeighbourTable:
        """Collect the neighbour lists of the frequent entries.

        Args:
            min_count: The minimum corpus frequency of an entry.
            topn: The maximum length of a list.

        Returns:
            The entries, most frequent first, and their lists with the review applied.
        """
        entry_count = int(np.count_nonzero(self.counts >= min_count))
        lists = [self._list_neighbours(entry_id, topn) for entry_id in range(entry_count)]
        class_names = self._settings.classes
        class_ids = self.artifact.arrays["classes"][:entry_count]
        return NeighbourTable(
            words=self.entries[:entry_count],
            counts=self.counts[:entry_count],
            classes=[class_names[class_id] for class_id in class_ids] if class_names else [],
            neighbours=[[word for word, _ in neighbours] for neighbours in lists],
            scores=[[score for _, score in neighbours] for neighbours in lists],
        )

    def compute_similarity_matrix(
        self, names: Sequence[str], kinds: Sequence[VectorKind | None]
    ) -> Float64Array:
        """Score every pair of a list of words.

        Args:
            names: The words.
            kinds: Unused, since a thesaurus has only words.

        Returns:
            The square matrix of scores, with 0 for a pair that has none.
        """
        scores = self.similarities(product(names, names))
        return np.array([score or 0.0 for score in scores]).reshape(len(names), -1)

    def warm_up(self) -> None:
        """Load the scorer and compile its kernels."""
        self.similarity(self.words[0], self.words[-1])

    def _resolve_pair(self, first: str, second: str) -> tuple[EntryPair | None, bool | None]:
        """Return the entry ids of two queries, and their verdict."""
        entry_pair, words = self._index.resolve_pair(first, second)
        return entry_pair, self.review.get_verdict(*words)

    def _list_neighbours(self, entry_id: int, topn: int) -> list[Neighbour]:
        """Return the first `topn` neighbours of an entry, with the review applied."""
        word = self.entries[entry_id]
        columns = slice(None if self.review.has_verdicts(word) else topn)
        neighbour_ids = self.artifact.arrays["neighbours"][entry_id, columns].tolist()
        scores = self.artifact.arrays["scores"][entry_id, columns].tolist()
        neighbours = [
            Neighbour(self.entries[neighbour_id], score)
            for neighbour_id, score in zip(neighbour_ids, scores, strict=True)
            if neighbour_id >= 0
        ]
        return apply_review_to_neighbours(self.review, self.lexicon, word, neighbours)[:topn]
