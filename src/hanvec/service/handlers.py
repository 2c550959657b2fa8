"""The request handlers of the HTTP API, independent of the web framework.

A handler takes the registry and a validated request, and returns the response model. It raises
UnknownWordError for a word without a vector or entry, and SettingError if the requested source is
missing or does not support the request.
"""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from hanvec.core.errors import HanvecError
from hanvec.service import schemas
from hanvec.service.registry import SourceRegistry
from hanvec.synonyms.explanation import Explanation
from hanvec.synonyms.thesaurus import Thesaurus
from hanvec.text.characters import find_character
from hanvec.text.normalisation import find_han_characters, normalise_text
from hanvec.vectors.model import Model
from hanvec.vectors.protocols import Neighbour, SimilaritySource
from hanvec.vectors.word_map import WordMap, build_word_map


def _convert_neighbours(neighbours: list[Neighbour]) -> list[schemas.ScoredWord]:
    return [schemas.ScoredWord(word, score) for word, score in neighbours]


def _describe_neighbours(
    source: SimilaritySource, query: str, neighbours: list[Neighbour]
) -> list[schemas.RelatedWord] | list[schemas.ScoredWord]:
    """Return the `neighbours` of `query`, with their relations if `source` has any."""
    if not (isinstance(source, Thesaurus) and source.has_relations):
        return _convert_neighbours(neighbours)
    relations = source.find_relations((query, word) for word, _ in neighbours)
    return [
        schemas.RelatedWord(word, score, relation)
        for (word, score), relation in zip(neighbours, relations, strict=True)
    ]


def _select_composed_words(source: SimilaritySource, words: Iterable[str]) -> list[str]:
    return [word for word in words if source.resolve_kind(word) == "composed"]


def handle_similar(
    registry: SourceRegistry, request: schemas.SimilarRequest
) -> schemas.SimilarResponse:
    """Return the `request.n` nearest neighbours of `request.q`."""
    source = registry.get_source(request.source)
    neighbours = source.most_similar(
        request.q, topn=request.n, kind=request.kind, query_kind=request.query_kind
    )
    resolved_kind = source.resolve_kind(request.q, request.query_kind)
    return schemas.SimilarResponse(
        request.q, resolved_kind, _describe_neighbours(source, request.q, neighbours)
    )


def handle_similar_batch(
    registry: SourceRegistry, requests: list[schemas.SimilarRequest]
) -> list[schemas.SimilarResponse | None]:
    """Return the response to each of `requests`, with one search for those with equal options.

    An item is None if its request, or the search of its group, failed. The caller passes such a
    request to `handle_similar`, which returns its response or raises its own error.
    """
    groups = defaultdict(list)
    for index, request in enumerate(requests):
        with suppress(HanvecError):
            source = registry.get_source(request.source)
            resolved_kind = source.resolve_kind(request.q, request.query_kind)
            options = (request.source, request.n, request.kind, request.query_kind)
            groups[options].append((index, request.q, resolved_kind))
    responses: list[schemas.SimilarResponse | None] = [None] * len(requests)
    for (source_name, topn, kind, query_kind), group in groups.items():
        source = registry.get_source(source_name)
        queries = [query for _, query, _ in group]
        with suppress(HanvecError):
            results = source.most_similar_each(queries, topn, kind=kind, query_kind=query_kind)
            for (index, query, resolved_kind), neighbours in zip(group, results, strict=True):
                responses[index] = schemas.SimilarResponse(
                    query, resolved_kind, _describe_neighbours(source, query, neighbours)
                )
    return responses


def handle_similarity(
    registry: SourceRegistry, request: schemas.SimilarityRequest
) -> schemas.SimilarityResponse:
    """Return the similarity of `request.a` and `request.b`."""
    source = registry.get_source(request.source)
    score = source.similarity(request.a, request.b)
    return schemas.SimilarityResponse(score, _select_composed_words(source, [request.a, request.b]))


def handle_analogy(
    registry: SourceRegistry, request: schemas.AnalogyRequest
) -> schemas.AnalogyResponse:
    """Return the `request.n` words of a model that are nearest to b - a + c."""
    model = registry.get_source_of_type(request.source, Model, "/api/analogy")
    words = (request.a, request.b, request.c)
    neighbours = _convert_neighbours(model.analogy(*words, request.n))
    return schemas.AnalogyResponse(neighbours, _select_composed_words(model, words))


def handle_vector(
    registry: SourceRegistry, request: schemas.VectorRequest
) -> schemas.VectorResponse:
    """Return a model's vector for `request.q`."""
    model = registry.get_source_of_type(request.source, Model, "/api/vector")
    match = model.lookup(request.q, request.query_kind)
    return schemas.VectorResponse(request.q, match.kind, match.vector.tolist())


def handle_characters(
    registry: SourceRegistry, request: schemas.CharactersRequest
) -> schemas.CharactersResponse:
    """Return the decomposition of each Chinese character in `request.q`. No source is used."""
    characters = map(find_character, find_han_characters(normalise_text(request.q)))
    return schemas.CharactersResponse([character for character in characters if character])


def handle_explain(registry: SourceRegistry, request: schemas.ExplainRequest) -> Explanation:
    """Return a thesaurus's explanation of the pair `request.a` and `request.b`."""
    thesaurus = registry.get_source_of_type(request.source, Thesaurus, "/api/explain")
    return thesaurus.explain(request.a, request.b)


def handle_synonyms(
    registry: SourceRegistry, request: schemas.SynonymsRequest
) -> schemas.SynonymsResponse:
    """Return a thesaurus's top `request.n` synonyms of `request.q`, and its rejected synonyms."""
    thesaurus = registry.get_source_of_type(request.source, Thesaurus, "/api/synonyms")
    rejected_words = thesaurus.review.list_rejected(request.q)
    if rejected_words and not (request.q in thesaurus or thesaurus.review.list_accepted(request.q)):
        return schemas.SynonymsResponse([], rejected_words)
    synonyms = [
        schemas.ExplainedSynonym(word, score, thesaurus.explain(request.q, word))
        for word, score in thesaurus.most_similar(request.q, request.n)
    ]
    return schemas.SynonymsResponse(synonyms, rejected_words)


def handle_map(registry: SourceRegistry, request: schemas.MapRequest) -> WordMap:
    """Return the layout of `request.q` and its neighbours, for `request.width` pixels."""
    source = registry.get_source(request.source)
    return build_word_map(
        source, [request.q], request.n, request.kind, request.query_kind, request.width
    )


def summarise_sources(registry: SourceRegistry) -> list[schemas.SourceSummary]:
    """Return a summary of each source in `registry`, in the order of registration."""
    summaries = []
    for name in registry.names:
        source = registry.get_source(name)
        entry_kinds = [kind for kind, entries in source.lexicon.names.items() if entries]
        summaries.append(schemas.SourceSummary(name, source.kind, len(source), entry_kinds))
    return summaries
