"""The word similarity measure of Liu and Li (2002), on the user's copy of HowNet 2000."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import product
from typing import NamedTuple, Self

from hanvec.core.errors import UnknownWordError
from hanvec.core.paths import PathLike
from hanvec.text.normalisation import normalise_word
from hanvec.text.scripts import convert_to_simplified
from hanvec.text.tables import make_parse_error, read_rows

# The weights of the first basic sememe, the other basic sememes, the roles and the symbols.
_COMPONENT_WEIGHTS = (0.5, 0.2, 0.17, 0.13)
# The path length at which two sememes have a similarity of 0.5.
_HALF_SIMILARITY_DISTANCE = 1.6
# The similarity of a sememe to a literal word, and the score of a term without a counterpart.
_UNMATCHED_SIMILARITY = 0.2

# Groups: the id, the sememe and the parent id.
_SEMEME_LINE_PATTERN = re.compile(r"(\d+)\s+(\S+)\s+(\d+)")
# Groups: the word and its optional definition. The part of speech is between them.
_GLOSSARY_LINE_PATTERN = re.compile(r"(\S.*?)\s+[A-Z]+(?:\s+(\S.*))?")
# Groups: an optional role, an optional relation symbol, and the term.
_DEFINITION_ITEM_PATTERN = re.compile(r"(?:(\w+)=|([#%$*+&@?!^~]+))?(.*)")

_TermsByRelation = dict[str, list[str]]


class _Sense(NamedTuple):
    """A parsed definition. A term is a sememe or a literal word."""

    basic_terms: list[str]
    """The terms without a role or symbol, such as "human|人"."""
    terms_by_role: _TermsByRelation
    """The terms that are written "role=term"."""
    terms_by_symbol: _TermsByRelation
    """The terms with a relation symbol as prefix, such as "*cure|医治"."""

    @classmethod
    def from_definition(cls, definition: str) -> Self:
        sense = cls([], defaultdict(list), defaultdict(list))
        for item in filter(None, re.split(r"[\s,{}]+", definition)):
            role, symbol, term = _DEFINITION_ITEM_PATTERN.findall(item)[0]
            if role:
                sense.terms_by_role[role].append(term)
            elif symbol:
                sense.terms_by_symbol[symbol].append(term)
            else:
                sense.basic_terms.append(term)
        return sense


def _read_root_paths(path: PathLike) -> dict[str, list[list[str]]]:
    """Return, for each sememe in the file, the node ids from each of its nodes up to a root."""
    sememe_by_id, parent_by_id = {}, {}
    for row in read_rows(path):
        _, line = row
        match = _SEMEME_LINE_PATTERN.fullmatch(line)
        if not match:
            raise make_parse_error(path, row, "a numeric id, a sememe and the id of its parent")
        node_id, sememe, parent_id = match.groups()
        sememe_by_id[node_id] = sememe
        parent_by_id[node_id] = parent_id
    root_paths = defaultdict(list)
    for node_id, sememe in sememe_by_id.items():
        # A root is its own parent. The loop also ends at an undefined id and on a cycle.
        root_path = []
        ancestor_id = node_id
        while ancestor_id not in root_path:
            root_path.append(ancestor_id)
            ancestor_id = parent_by_id.get(ancestor_id, ancestor_id)
        root_paths[sememe].append(root_path)
    return dict(root_paths)


def _read_definitions(path: PathLike) -> dict[str, list[str]]:
    """Return the definitions of each word in the glossary file at `path`."""
    definitions_by_word = defaultdict(list)
    for row in read_rows(path):
        _, line = row
        match = _GLOSSARY_LINE_PATTERN.fullmatch(line)
        if not match:
            raise make_parse_error(path, row, "a word, its part of speech and its definition")
        word, definition = match.groups()
        if definition:
            definitions_by_word[normalise_word(word)].append(definition)
    return dict(definitions_by_word)


class HowNet:
    """Liu and Li's word similarity, a dictionary-based baseline for `hanvec.evaluate`.

    `word in hownet` is true if the glossary has a definition of `word`.

    Args:
        glossary: The file of word definitions; glossary.dat in Liu and Li's program.
        sememes: The file of sememe trees; WHOLE.DAT in Liu and Li's program.

    Raises:
        InputError: If a file cannot be read, is empty, or has a malformed line.
    """

    def __init__(self, glossary: PathLike, sememes: PathLike) -> None:
        self._root_paths = _read_root_paths(sememes)
        self._definitions_by_word = _read_definitions(glossary)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and bool(self.list_senses(word))

    def list_senses(self, word: str) -> list[str]:
        """Return the definition of each sense of a word.

        Args:
            word: The word. If the glossary lacks it, its simplified spelling is looked up.

        Returns:
            Definitions such as "human|人,*cure|医治"; an empty list for an unknown word.
        """
        word = normalise_word(word)
        if word not in self._definitions_by_word:
            word = convert_to_simplified(word)
        return self._definitions_by_word.get(word, [])

    def similarity(self, first: str, second: str) -> float:
        """Return the similarity of two words.

        Args:
            first: A word.
            second: The word to compare it with.

        Returns:
            The maximum similarity over all pairs of their senses, from 0 to 1.

        Raises:
            UnknownWordError: If either word is not in the glossary.
        """
        (score,) = self.similarities([(first, second)])
        if score is None:
            unknown_word = second if first in self else first
            raise UnknownWordError(f"{unknown_word!r:.40} is not in the HowNet glossary")
        return score

    def similarities(self, pairs: Iterable[tuple[str, str]]) -> list[float | None]:
        """Return the similarity of several pairs of words.

        Args:
            pairs: The pairs of words.

        Returns:
            For each pair, the result of `similarity`, or None if a word is not in the glossary.
        """
        scores = []
        for first, second in pairs:
            sense_pairs = product(self.list_senses(first), self.list_senses(second))
            sense_scores = (self.compute_sense_similarity(*senses) for senses in sense_pairs)
            scores.append(max(sense_scores, default=None))
        return scores

    def compute_sense_similarity(self, first: str, second: str) -> float:
        """Return the similarity of two senses.

        Args:
            first: A definition, as `list_senses` returns it.
            second: The definition to compare it with.

        Returns:
            A weighted sum, from 0 to 1, over the first basic sememe, the other basic sememes, the
            roles and the symbols. Each similarity is multiplied by all those before it.
        """
        left = _Sense.from_definition(first)
        right = _Sense.from_definition(second)
        component_scores = [
            self._compare_term_sets(left.basic_terms[:1], right.basic_terms[:1]),
            self._compare_term_sets(left.basic_terms[1:], right.basic_terms[1:]),
            self._compare_relations(left.terms_by_role, right.terms_by_role),
            self._compare_relations(left.terms_by_symbol, right.terms_by_symbol),
        ]
        return sum(
            weight * math.prod(component_scores[: index + 1])
            for index, weight in enumerate(_COMPONENT_WEIGHTS)
        )

    def _compare_relations(self, first: _TermsByRelation, second: _TermsByRelation) -> float:
        """Return the product, over the relations of either sense, of their terms' similarity."""
        return math.prod(
            self._compare_term_sets(first.get(relation, []), second.get(relation, []))
            for relation in sorted(first.keys() | second.keys())
        )

    def _compare_term_sets(self, first: list[str], second: list[str]) -> float:
        """Return the mean similarity in a greedy matching of the terms; 1 for two empty sets."""
        candidates = sorted(
            (-self._compare_terms(first_term, second_term), first_index, second_index)
            for first_index, first_term in enumerate(first)
            for second_index, second_term in enumerate(second)
        )
        matching: dict[int, int] = {}
        scores = [_UNMATCHED_SIMILARITY] * abs(len(first) - len(second))
        for negated_score, first_index, second_index in candidates:
            if first_index not in matching and second_index not in matching.values():
                matching[first_index] = second_index
                scores.append(-negated_score)
        return sum(scores) / len(scores) if scores else 1.0

    def _compare_terms(self, first: str, second: str) -> float:
        """Return the similarity of two terms. Sememes in different trees have a similarity of 0."""
        first_paths = self._root_paths.get(first)
        second_paths = self._root_paths.get(second)
        if first_paths is None and second_paths is None:
            return float(first == second)
        if first_paths is None or second_paths is None:
            return _UNMATCHED_SIMILARITY
        distances = [
            len(set(first_path) ^ set(second_path))
            for first_path, second_path in product(first_paths, second_paths)
            if first_path[-1] == second_path[-1]
        ]
        distance = min(distances, default=math.inf)
        return _HALF_SIMILARITY_DISTANCE / (_HALF_SIMILARITY_DISTANCE + distance)
