"""A miner of the pairs that the text itself relates, as in 癫痫俗称羊角风 or 甲状腺素(T4).

Each token is reduced to one letter for its role, and the patterns are regular expressions over
these letters. A term must end at a boundary, so that a fragment of a longer name is not taken for
the name.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hanvec.core.arrays import Int64Array, iter_slices, release_mapped_pages
from hanvec.synonyms.entries import Entries
from hanvec.synonyms.pair_keys import pack_pair_keys
from hanvec.synonyms.strict.tables import STATEMENTS
from hanvec.text.normalisation import has_letter, simplify_words

_NAMING_VERB = "(?:称|叫)(?:之|其|它)?(?:为|作|做)?"
_ADVERB = (
    "又|也|亦|还|或|则|常|通常|一般|统|过去|以前|习惯上|临床上|医学上|中医|民间|以下|下|可以?|被"
)
_TOKEN_PATTERN_BY_ROLE = {
    "A": f"(?:{_ADVERB}|简|俗|全|别|旧|古|通|昵|人)+{_NAMING_VERB}|"
    "[又别学俗原亦]名|商品名|通用名|缩写为?",
    "N": _NAMING_VERB,
    "v": _ADVERB,
    "G": "即|亦即|也就是|即是|即为",
    "p": "我们|人们|平时|平常|老百姓",
    "s": "所说|常说|所谓|说",
    "d": "的",
    "b": "是|为|就是|作|做|之为|属于",
    "k": "一种|一类",
    "E": "如|例如|比如|包括|尤其是|特别是",
    "o": "或者|、|和",
    "e": "等",
    ",": ",|:",
    "q": "[\"“”'‘’《》「」]",
    "(": r"[(\[【]",
    ")": r"[)\]】]",
    "/": "/",
}
_TOKEN_PATTERN = re.compile("|".join(f"({pattern})" for pattern in _TOKEN_PATTERN_BY_ROLE.values()))
_ROLES = "".join(_TOKEN_PATTERN_BY_ROLE)
_WORD_ROLE = "w"
_LATIN_WORD_ROLE = "l"
_WORD_ROLES = _WORD_ROLE + _LATIN_WORD_ROLE
_PUNCTUATION_ROLE = "."

# Group 1 is the first term, and each word in group 2 is related to it. Here "w" matches a word
# of either role. "l" skips the English name before an acronym, as in 胸片(chest X-ray,CXR).
_TERM_LIST = r"(q?wq?(?:[ov]q?wq?){0,4})(?=[,.()bde]|v[bN]|A)"
_SUBJECT = r"(w)q?(?:\(w{1,4}\))?[,(]?"
_PATTERN_BY_STATEMENT = {
    "alias": rf"{_SUBJECT}(?:[vGbp]*A|v+N)[bd,]?{_TERM_LIST}",
    "gloss": rf"{_SUBJECT}(?:G|(?:G|v?b)[vp]*sd){_TERM_LIST}",
    "bracket": r"(w)q?\((?:l[l.]{1,10},)?(q?wq?|l,l)\)",
    "slash": r"(w)/(w)",
    "example": rf"(w)[,(]?E,?{_TERM_LIST}",
    "definition": r"(w)bk(w)(?=[,.])",
}
_MAX_STATEMENT_LENGTH = 64
_TOKENS_PER_CHUNK = 1 << 20


def _classify_tokens(tokens: list[str]) -> NDArray[np.uint8]:
    """Return the role of each of `tokens` as an ASCII code, followed by the role of a line end."""

    def get_role(token: str) -> str:
        if (match := _TOKEN_PATTERN.fullmatch(token)) and match.lastindex:
            return _ROLES[match.lastindex - 1]
        if not has_letter(token):
            return _PUNCTUATION_ROLE
        return _LATIN_WORD_ROLE if token.isascii() else _WORD_ROLE

    roles = "".join(map(get_role, simplify_words(tokens))) + _PUNCTUATION_ROLE
    return np.frombuffer(roles.encode(), np.uint8)


def _iter_statements(roles: str, start_limit: int) -> Iterator[tuple[int, int, int]]:
    """Yield a statement's id and two positions in `roles`, the first below `start_limit`."""
    for statement_id, statement in enumerate(STATEMENTS):
        # The lookahead lets matches overlap, as in A/B/C.
        pattern = f"w(?<=(?={_PATTERN_BY_STATEMENT[statement]})w)"
        for match in re.finditer(pattern.replace(_WORD_ROLE, f"[{_WORD_ROLES}]"), roles):
            if match.start() >= start_limit:
                break
            for position in range(*match.span(2)):
                if roles[position] in _WORD_ROLES:
                    yield statement_id, match.start(), position


@dataclass(frozen=True, eq=False)
class StatementMiner:
    """A CandidateMiner with one item in each array for each statement in the text."""

    pair_keys: Int64Array
    statement_ids: Int64Array
    """Indices into STATEMENTS."""
    positions: Int64Array
    """The corpus position of the first term."""
    is_delimited: NDArray[np.bool_]
    """Whether no word directly precedes the first term, which therefore is no fragment."""
    name: str = "statements"

    @classmethod
    def from_entries(cls, entries: Entries) -> Self:
        """Find the statements that relate two different `entries` in their corpus."""
        token_ids = entries.corpus.text_ids
        role_by_token = _classify_tokens(entries.corpus.tokens)
        chunks = []
        for span in iter_slices(len(token_ids), _TOKENS_PER_CHUNK):
            roles = role_by_token[token_ids[span.start : span.stop + _MAX_STATEMENT_LENGTH]]
            statements = _iter_statements(roles.tobytes().decode(), span.stop - span.start)
            rows = np.array(list(statements), np.int64).reshape(-1, 3)
            rows[:, 1:] += span.start
            chunks.append(rows)
            release_mapped_pages(token_ids)
        statement_ids, first_positions, second_positions = np.concatenate(chunks).T
        first_ids = entries.get_entry_ids(first_positions)
        second_ids = entries.get_entry_ids(second_positions)
        is_pair = (first_ids >= 0) & (second_ids >= 0) & (first_ids != second_ids)
        pair_keys = pack_pair_keys(first_ids[is_pair], second_ids[is_pair])
        positions = first_positions[is_pair]
        previous_roles = role_by_token[token_ids[positions - 1]]
        is_delimited = (positions == 0) | ~np.isin(previous_roles, list(_WORD_ROLES.encode()))
        return cls(pair_keys, statement_ids[is_pair], positions, is_delimited)

    def find_pair_keys(self) -> Int64Array:
        """Return the key of the pair of each statement."""
        return self.pair_keys
