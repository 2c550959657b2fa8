"""The entry point `expand_query`, which turns a search query into weighted terms."""

from hanvec.api.load import resolve_source
from hanvec.core.paths import PathLike
from hanvec.synonyms.expansion.expander import expand_text
from hanvec.synonyms.expansion.query import ExpandedQuery
from hanvec.synonyms.expansion.weights import load_weights
from hanvec.synonyms.thesaurus import Thesaurus
from hanvec.vectors.protocols import require_source_type


def expand_query(
    thesaurus: Thesaurus | PathLike,
    query: str,
    *,
    field: str | None = None,
    max_clauses: int | None = None,
    weights: PathLike | None = None,
) -> ExpandedQuery:
    """Weight the words of a search query, and add related terms, compounds and parts.

    Args:
        thesaurus: A thesaurus of the searched documents, or its path. Load it once for many
            queries, since the first query on a thesaurus indexes its terms.
        query: The text that a user typed, of at most 10,000 characters.
        field: The field that the search query matches; None for "text".
        max_clauses: The maximum number of added clauses, apart from accepted synonyms and other
            spellings; None for 200.
        weights: A file that `evaluate` wrote for `fit_weights`; None for the packaged weights.

    Returns:
        The `text`, its weighted `terms`, and a `query` for Elasticsearch or OpenSearch. A rejected
        pair is never used, and an accepted pair always is.

    Raises:
        InputError: If `query` is blank, too long or not a string, `weights` is invalid, or
            `thesaurus` was built by a method other than synonym or blend, or by release 0.1.0.
        SettingError: If `thesaurus` is a model, or `field` or `max_clauses` is invalid.
        StoreError: If `thesaurus` cannot be loaded.
    """
    source = require_source_type(resolve_source(thesaurus), Thesaurus, "query expansion")
    return expand_text(source, query, load_weights(weights), field, max_clauses)
