"""Models of a search engine's analysers, which know nothing of a corpus's discovered terms."""

import re
from collections.abc import Callable

from hanvec.core.index_tokens import IndexTokens
from hanvec.text.normalisation import HAN_RANGES

Analyser = Callable[[str], list[str]]

_find_characters = re.compile(f"[{HAN_RANGES}]|[^\\W{HAN_RANGES}]+").findall
is_indexed = re.compile(r"\w").search
"""Return a match unless a token has only whitespace and punctuation."""


def get_tokeniser(tokens: IndexTokens) -> Analyser:
    """Return the first stage of `analyse_text`, which keeps letter case and punctuation."""
    if tokens == "characters":
        return _find_characters
    # Imported here because importing rjieba loads its dictionary.
    import rjieba

    cut = rjieba.cut if tokens == "words" else rjieba.cut_for_search
    return lambda text: cut(text, False)


def analyse_text(text: str, tokens: IndexTokens = "words") -> list[str]:
    """Return the lower-case tokens of `text`, without whitespace and punctuation."""
    return [token.lower() for token in get_tokeniser(tokens)(text) if is_indexed(token)]
