"""The request model and the handler of /api/expand."""

from typing import Annotated

from pydantic import Field, StringConstraints

from hanvec.service.registry import SourceRegistry
from hanvec.service.schemas import BaseRequest, Word
from hanvec.synonyms.expansion.expander import MAX_CLAUSE_LIMIT, MAX_QUERY_LENGTH, expand_text
from hanvec.synonyms.expansion.query import ExpandedQuery
from hanvec.synonyms.thesaurus import Thesaurus


class ExpandRequest(BaseRequest):
    """Expand the search query q into weighted terms, and an Elasticsearch or OpenSearch query."""

    q: Annotated[str, StringConstraints(min_length=1, max_length=MAX_QUERY_LENGTH)]
    field: Word | None = Field(None, description="The field to search; by default text")
    max_clauses: int | None = Field(
        None,
        ge=0,
        le=MAX_CLAUSE_LIMIT,
        description="The maximum number of added clauses; by default 200",
    )


def handle_expand(registry: SourceRegistry, request: ExpandRequest) -> ExpandedQuery:
    """Return a thesaurus's expansion of `request.q`."""
    thesaurus = registry.get_source_of_type(request.source, Thesaurus, "/api/expand")
    return expand_text(
        thesaurus, request.q, registry.expansion_weights, request.field, request.max_clauses
    )
