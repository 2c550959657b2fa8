"""Messages about the terms that a synonym export omits or respells."""

from hanvec.core.types import Analyzer
from hanvec.core.warnings import warn_caller
from hanvec.synonyms.review.verdicts import Review
from hanvec.synonyms.search_rules import list_rule_words
from hanvec.synonyms.search_terms import is_supported, list_supporting_analyzers
from hanvec.synonyms.selection import SynonymRule

_MAX_NAMED_TERM_COUNT = 10


def describe_omitted_terms(terms: list[str], review: Review, analyzer: Analyzer | None) -> str:
    """Return a message that names every accepted term of `terms`, and the first of the others."""
    accepted_terms = [term for term in terms if review.list_accepted(term)]
    named_terms = list(dict.fromkeys([*accepted_terms, *terms[:_MAX_NAMED_TERM_COUNT]]))
    names = ", ".join(term.replace("_", " ") for term in named_terms)
    if len(terms) > len(named_terms):
        names += f" and {len(terms) - len(named_terms):,} more"
    subject = f"the {analyzer} analyser" if analyzer else "some analysers"
    message = f"omitted {len(terms):,} terms that {subject} would reject or truncate: {names}"
    if analyzer is None and any(map(list_supporting_analyzers, terms)):
        message += "; set analyzer (--analyzer) to write those that yours accepts"
    return message


def warn_of_underscores(rules: list[SynonymRule]) -> None:
    """Name the terms that a file for every analyser has only with spaces: smartcn rejects `_`."""
    terms = [term for term in list_rule_words(rules) if "_" in term and is_supported(term)]
    if terms:
        warn_caller(
            f"wrote {len(terms):,} terms with spaces, such as {terms[0].replace('_', ' ')!r}; set "
            f"analyzer (--analyzer) if your index has them with underscores, as in {terms[0]!r}"
        )
