"""Gold lists of synonyms, as pairs of words with their relation."""

from hanvec.core.errors import InputError
from hanvec.core.paths import PathLike
from hanvec.core.types import Relation
from hanvec.synonyms.word_groups import parse_word_groups
from hanvec.text.tables import make_parse_error, read_rows

RelatedPair = tuple[str, str, Relation]
"""Two words, and what the second is to the first."""


def read_synonym_list(path: PathLike) -> list[RelatedPair]:
    """Return the distinct pairs of the file at `path`, in a layout of `parse_word_groups`.

    Raises InputError if the file has no pair, or a line has only one word.
    """
    pairs: dict[RelatedPair, None] = {}
    for group in parse_word_groups(read_rows(path)):
        if len(group.words) < 2 and not group.is_marked:
            raise make_parse_error(path, group.row, "two or more words")
        pairs |= dict.fromkeys((*pair, group.relation) for pair in group.iter_pairs())
    if not pairs:
        raise InputError(f"{path} has no pairs of words")
    return list(pairs)
