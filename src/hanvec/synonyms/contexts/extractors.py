"""Extraction of related pairs of corpus positions. Each token of a pair is the other's context."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from hanvec.core.arrays import Int64Array, iter_row_chunks
from hanvec.core.errors import InputError
from hanvec.corpus.corpus import LINE_END_ID, Corpus
from hanvec.corpus.syntax import HEAD_COLUMN, RELATION_COLUMN, Syntax

_WINDOW_RADIUS = 2
_MAX_RELATION_COUNT = 200


class PositionPairs(NamedTuple):
    """Related corpus positions, as parallel arrays."""

    sources: Int64Array
    targets: Int64Array
    relation_ids: NDArray[Any] | int
    """One id for each pair, or a single id for all."""


class ContextExtractor(Protocol):
    """A definition of which positions are related, and by which relation."""

    templates: list[str]
    """Two display templates for each relation: the source's context, then the target's.

    In a template, _ is the entry and {} is the context word.
    """

    def extract_pairs(self, corpus: Corpus, span: slice) -> Iterator[PositionPairs]:
        """Yield the pairs of `corpus` whose source position is in `span`."""


class WindowExtractor:
    """Relates each token to the next two tokens of its line. Each distance is one relation."""

    def __init__(self) -> None:
        self.templates = []
        for gap_length in range(_WINDOW_RADIUS):
            gap = " * " * gap_length or " "
            self.templates += [f"_{gap}{{}}", f"{{}}{gap}_"]

    def extract_pairs(self, corpus: Corpus, span: slice) -> Iterator[PositionPairs]:
        """Yield the pairs whose left token is in `span`, in one batch for each distance."""
        sources = span.start + np.flatnonzero(corpus.ids[span] != LINE_END_ID)
        for distance in range(1, _WINDOW_RADIUS + 1):
            sources = sources[corpus.ids[sources + distance] != LINE_END_ID]
            yield PositionPairs(sources, sources + distance, distance - 1)


class DependencyExtractor:
    """Relates each dependent to its head, by the relations of `syntax` not in `drop_relations`.

    Raises InputError if no relation remains, or more than 200.
    """

    def __init__(self, syntax: Syntax, drop_relations: Sequence[str]) -> None:
        is_used = np.zeros(len(syntax.labels), bool)
        for annotations in iter_row_chunks(syntax.columns):
            is_used[annotations[annotations[:, HEAD_COLUMN] != 0, RELATION_COLUMN]] = True
        dropped_names = {name.lower() for name in drop_relations}
        for label_id, label in enumerate(map(str.lower, syntax.labels)):
            # Dropping a relation such as nummod also drops its subtypes, such as nummod:gov.
            if label in dropped_names or label.partition(":")[0] in dropped_names:
                is_used[label_id] = False
        if not is_used.any():
            raise InputError(
                "the parses have no dependency relations outside "
                f"drop_relations={','.join(drop_relations)}; use window contexts"
            )
        if is_used.sum() > _MAX_RELATION_COUNT:
            raise InputError(
                f"the parses have {is_used.sum()} distinct relations, and the limit is "
                f"{_MAX_RELATION_COUNT}; check their DEPREL column"
            )
        self._relation_id_by_label = np.where(is_used, np.cumsum(is_used) - 1, -1)
        self.templates = []
        for label_id in np.flatnonzero(is_used).tolist():
            name = syntax.labels[label_id]
            self.templates += [f"{name}({{}}, _)", f"{name}(_, {{}})"]

    def extract_pairs(self, corpus: Corpus, span: slice) -> Iterator[PositionPairs]:
        """Yield the pairs whose dependent is in `span`, in one batch."""
        assert corpus.syntax
        annotations = corpus.syntax.columns[span]
        relation_ids = self._relation_id_by_label[annotations[:, RELATION_COLUMN]]
        indices = np.flatnonzero((annotations[:, HEAD_COLUMN] != 0) & (relation_ids >= 0))
        dependents = span.start + indices
        heads = dependents + annotations[indices, HEAD_COLUMN]
        yield PositionPairs(dependents, heads, relation_ids[indices])
