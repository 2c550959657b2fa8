"""The query that Lucene builds from the output of its synonym graph filter."""

from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from hanvec.core.arrays import Float32Array
from hanvec.evaluation.retrieval.index import Matches, Phrase, SearchIndex
from hanvec.evaluation.retrieval.search import sum_matches
from hanvec.synonyms.selection import SynonymRule
from hanvec.text.analysis import analyse_text

WordPair = tuple[str, str]


class Path(NamedTuple):
    """A synonym that a rule adds to the query."""

    tokens: Phrase
    boost: float
    pair: WordPair
    """The rule's left side and the synonym."""


Segments = dict[Phrase, list[Path]]
"""The distinct segments of a query, with the synonyms of each."""


class SynonymFilter:
    """Applies `rules` to the queries of `index`. Each rule's left side also stays in the query.

    A synonym's score is its boost if `is_weighted`, and is otherwise ignored. `clause_boost`
    multiplies the score of the whole query.
    """

    def __init__(
        self,
        index: SearchIndex,
        rules: Iterable[SynonymRule],
        clause_boost: float,
        *,
        is_weighted: bool = False,
    ) -> None:
        self._index = index
        self._clause_boost = np.float32(clause_boost)
        self._paths_by_source: dict[Phrase, dict[Phrase, Path]] = {}
        for word, synonyms in rules:
            source = self._analyse_term(word)
            paths = self._paths_by_source.setdefault(source, {})
            for synonym, score in synonyms:
                if (tokens := self._analyse_term(synonym)) != source:
                    path = Path(tokens, score if is_weighted else 1.0, (word, synonym))
                    paths.setdefault(tokens, path)
        self._max_source_length = max(map(len, self._paths_by_source), default=0)

    def _analyse_term(self, term: str) -> Phrase:
        return tuple(analyse_text(term, self._index.tokens))

    def apply_rules(self, text: str, excluded_pairs: Container[WordPair] = ()) -> Segments:
        """Return the segments of the query `text`, as if the rules lacked `excluded_pairs`.

        At each position, the rule with the longest left side applies.
        """
        tokens = self._analyse_term(text)
        segments = {}
        start = 0
        while start < len(tokens):
            for length in range(max(self._max_source_length, 1), 0, -1):
                source = tokens[start : start + length]
                all_paths = self._paths_by_source.get(source, {}).values()
                if paths := [path for path in all_paths if path.pair not in excluded_pairs]:
                    break
            segments[source] = paths
            start += len(source)
        return segments

    def _match_segment(self, source: Phrase, paths: Sequence[Path]) -> list[tuple[Matches, float]]:
        boost_by_phrase = {source: 1.0} | {path.tokens: path.boost for path in paths}
        if paths and max(map(len, boost_by_phrase)) == 1:
            boost_by_term = {term: boost for (term,), boost in boost_by_phrase.items()}
            return [(self._index.match_synonyms(boost_by_term), 1.0)]
        # With a term of several tokens, each term is a separate clause with its own IDF.
        return [(self._index.match_phrase(key), boost) for key, boost in boost_by_phrase.items()]

    def score_segments(self, segments: Segments) -> Float32Array:
        """Return each document's score for the result of `apply_rules`."""
        clauses = (clause for item in segments.items() for clause in self._match_segment(*item))
        return sum_matches(self._index, clauses) * self._clause_boost
