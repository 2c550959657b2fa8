"""The interface of a candidate miner."""

from collections.abc import Iterable
from typing import Protocol

import numpy as np

from hanvec.core.arrays import Int64Array


class CandidateMiner(Protocol):
    """A source of pairs of entries that may be synonyms."""

    @property
    def name(self) -> str:
        """A stable identifier, which is part of the names of features derived from the miner."""

    def find_pair_keys(self) -> Int64Array:
        """Return the proposed pairs of distinct entry ids, from `pack_pair_keys`.

        The keys may be in any order and may repeat.
        """


def merge_candidates(miners: Iterable[CandidateMiner]) -> Int64Array:
    """Return the distinct pair keys that any of `miners` proposes, in ascending order."""
    return np.unique(np.concatenate([miner.find_pair_keys() for miner in miners]))
