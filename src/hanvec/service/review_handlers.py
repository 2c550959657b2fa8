"""The handlers of the routes for reviewing. They follow the conventions of `handlers`.

Unlike a query, each raises ReviewFileError while a review file is malformed, as the export does.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice

from hanvec.core.errors import HanvecError
from hanvec.service import review_schemas as schemas
from hanvec.service.registry import SourceRegistry
from hanvec.service.served_thesaurus import ServedThesaurus
from hanvec.synonyms.explanation import Explanation
from hanvec.synonyms.exported_pairs import RulePair, list_exported_rules
from hanvec.synonyms.review.overrides import get_stored_spelling
from hanvec.synonyms.review.queue import ReviewQueue
from hanvec.synonyms.review.queue_items import QueueItem
from hanvec.synonyms.review.records import VerdictRecord, create_record
from hanvec.synonyms.review.verdicts import Review
from hanvec.synonyms.search_terms import is_supported, list_supporting_analyzers
from hanvec.synonyms.selection import SynonymRule, resolve_threshold
from hanvec.synonyms.thesaurus import Thesaurus

ExportRenderer = Callable[[Thesaurus, list[SynonymRule], schemas.DownloadFormat], bytes]
"""Returns the content of an export. `api` supplies it, since `formats` is on this layer."""


def _describe_verdict(
    record: VerdictRecord | None, review: Review, first: str, second: str | None
) -> schemas.CurrentVerdict | None:
    """Return `record`, the verdict on `first` and `second`, with the words in those spellings."""
    if record is None:
        return None
    if second and review.make_key(record.first) != review.make_key(first):
        first, second = second, first
    return schemas.CurrentVerdict(
        first,
        second or None,
        record.verdict,
        record.time,
        record.author,
        record.note,
        record.revision,
    )


def _look_up_verdict(review: Review, request: schemas.VerdictRequest) -> schemas.VerdictResponse:
    record = review.get_record(request.a, request.b or "")
    return schemas.VerdictResponse(_describe_verdict(record, review, request.a, request.b))


def _explain_pair(thesaurus: Thesaurus, pair: RulePair) -> Explanation:
    """Return the evidence on `pair` in the unreviewed `thesaurus`, which may lack a word."""
    words = pair.first, pair.second
    if all(word in thesaurus for word in words):
        return thesaurus.explain(*words)
    explanation = Explanation.from_pair(words, thesaurus.lexicon.normalisation, [], None)
    return replace(explanation, examples=list(map(thesaurus.list_examples, words)))


def _describe_items(
    thesaurus: Thesaurus, queue: ReviewQueue, items: Sequence[QueueItem], explain: bool
) -> list[schemas.QueueEntry]:
    unreviewed_thesaurus = thesaurus.without_review()
    return [
        schemas.QueueEntry(
            a=item.pair.first,
            b=item.pair.second or None,
            key=" ".join(item.key),
            position=item.position,
            section=item.section,
            selected=item.is_selected,
            mutual=item.pair.is_mutual,
            change=item.change,
            score=statistics.score,
            relation=statistics.relation,
            counts=list(statistics.counts[: 2 if item.pair.second else 1]),
            omitted=[
                schemas.OmittedTerm(word, list(list_supporting_analyzers(word)))
                for word in item.pair[:2]
                if item.pair.second and not is_supported(word)
            ],
            current=_describe_verdict(item.record, thesaurus.review, *item.pair[:2]),
            why=_explain_pair(unreviewed_thesaurus, item.pair) if explain else None,
        )
        for item, statistics in zip(
            items, queue.get_statistics(item.pair for item in items), strict=True
        )
    ]


def handle_queue(registry: SourceRegistry, request: schemas.QueueRequest) -> schemas.QueueResponse:
    """Return `request.n` filtered items of the queue, from the position `request.after`."""
    served = registry.get_served_thesaurus(request.source, "/api/queue")
    thesaurus = served.get_thesaurus()
    previous = None
    if request.against is not None:
        previous = registry.get_source_of_type(request.against, Thesaurus, "against")
    threshold = resolve_threshold(thesaurus, request.threshold)
    queue = served.get_queue(threshold, previous)
    items, counts = queue.list_items(thesaurus.review, terms=request.kind == "terms")
    matches = queue.filter_items(
        items,
        status=request.status,
        section=request.section,
        change=request.change,
        term=request.term,
        relation=request.relation,
    )
    page = list(islice((item for item in matches if item.position > request.after), request.n))
    return schemas.QueueResponse(
        _describe_items(thesaurus, queue, page, request.explain),
        len(matches),
        counts,
        threshold,
        queue.has_previous,
    )


def handle_pairs(registry: SourceRegistry, request: schemas.PairsRequest) -> schemas.PairsResponse:
    """Return the accepted pairs of `request.q`, its unreviewed pairs, and its rejected pairs."""
    served = registry.get_served_thesaurus(request.source, "/api/pairs")
    thesaurus = served.get_thesaurus()
    review = thesaurus.review
    queue = served.get_queue(resolve_threshold(thesaurus, request.threshold), None)
    word = thesaurus.resolve_word(request.q)
    neighbours = []
    if is_known := request.q in thesaurus:
        neighbours = thesaurus.without_review().most_similar(request.q, request.n)
    other_words = [
        *review.list_accepted(word),
        *(other for other, _ in neighbours if review.get_verdict(word, other) is None),
        *(other for other in queue.list_partners(word) if review.get_verdict(word, other) is None),
        *review.list_rejected(word),
    ]
    items = [
        queue.create_item(RulePair(word, other, is_mutual=True), review)
        for other in dict.fromkeys(get_stored_spelling(thesaurus.lexicon, w) for w in other_words)
    ]
    return schemas.PairsResponse(_describe_items(thesaurus, queue, items, True), is_known)


def handle_verdict(
    registry: SourceRegistry, request: schemas.VerdictRequest
) -> schemas.VerdictResponse:
    """Return the current verdict on a pair or term."""
    review = registry.get_served_thesaurus(request.source, "/api/verdict").get_thesaurus().review
    return _look_up_verdict(review, request)


def handle_verdict_batch(
    registry: SourceRegistry, requests: list[schemas.VerdictRequest]
) -> list[schemas.VerdictResponse]:
    """Return `handle_verdict` of each of `requests`, reading each review file once."""
    reviews = {
        name: registry.get_served_thesaurus(name, "/api/verdict").get_thesaurus().review
        for name in {request.source for request in requests}
    }
    return [_look_up_verdict(reviews[request.source], request) for request in requests]


def handle_reviews(
    registry: SourceRegistry, requests: Sequence[schemas.ReviewRequest]
) -> list[schemas.SaveResponse | HanvecError]:
    """Save the verdicts of `requests`, with one write for each thesaurus.

    The result for an invalid request is its error. Raises StoreError or ReviewFileError if a review
    file cannot be written or read.
    """
    responses: dict[int, schemas.SaveResponse | HanvecError] = {}
    record_groups: defaultdict[ServedThesaurus, dict[int, VerdictRecord]] = defaultdict(dict)
    for index, request in enumerate(requests):
        try:
            served = registry.get_served_thesaurus(request.source, "a verdict")
            record = create_record(
                request.a,
                request.b,
                request.verdict,
                request.author,
                request.note,
                request.revision,
            )
            served.review.check_distinct_words(record)
        except HanvecError as error:
            responses[index] = error
        else:
            record_groups[served][index] = record
    for served, records in record_groups.items():
        results = served.save_verdicts(list(records.values()))
        for index, (status, current) in zip(records, results, strict=True):
            request = requests[index]
            responses[index] = schemas.SaveResponse(
                request.source,
                request.a,
                request.b,
                request.verdict,
                status,
                _describe_verdict(current, served.review, request.a, request.b),
            )
    return [responses[index] for index in range(len(requests))]


def handle_download(
    registry: SourceRegistry, request: schemas.DownloadRequest, render_export: ExportRenderer
) -> bytes:
    """Return the file that `hanvec export` writes with the options of `request`."""
    thesaurus = registry.get_served_thesaurus(request.source, "/api/export").get_thesaurus()
    threshold = None if request.accepted_only else resolve_threshold(thesaurus, request.threshold)
    return render_export(thesaurus, list_exported_rules(thesaurus, threshold), request.format)
