"""What a build takes over from the previous build: its export, minimum count and term verdicts."""

from dataclasses import replace

import numpy as np

from hanvec.corpus.corpus import Corpus
from hanvec.corpus.options import ReadOptions
from hanvec.storage.arrays import pack_strings
from hanvec.storage.reader import NamedArrays
from hanvec.synonyms.review.overrides import get_stored_spelling
from hanvec.synonyms.review.verdicts import Review
from hanvec.synonyms.selection import DEFAULT_PER_WORD, DEFAULT_THRESHOLD, select_candidates
from hanvec.synonyms.settings import ThesaurusSettings
from hanvec.synonyms.thesaurus import Thesaurus
from hanvec.text.dictionary import UserDictionary
from hanvec.text.normalisation import canonicalise_words
from hanvec.text.rules import TokenRules
from hanvec.text.segmenter import segment_text
from hanvec.vectors.lexicon import Lexicon

# A previous `min_count` that is a smaller fraction of the default was meant for much less text.
_MIN_KEPT_COUNT_FRACTION = 0.75


def keep_previous_min_count(settings: ThesaurusSettings, previous: Thesaurus) -> ThesaurusSettings:
    """Return `settings`, whose `min_count` is the default, with that of `previous` if it is close.

    The default grows with the corpus, so added text would otherwise remove the rarest entries.
    """
    min_count, previous_count = settings.min_count, previous.entry_min_count
    assert min_count and previous_count
    is_close = _MIN_KEPT_COUNT_FRACTION * min_count <= previous_count < min_count
    if is_close and previous.has_relations and settings.method == "synonym":
        return replace(settings, min_count=previous_count)
    return settings


def apply_term_verdicts(options: ReadOptions, review: Review) -> ReadOptions:
    """Return `options` with the accepted terms of `review` kept whole, and the rejected ones out.

    A rejected term gets no entry, even in a prepared corpus. It is also split into its words,
    unless it is one of the segmenter's own words, which would be split into characters.
    """
    records = [record for record in review.list_records() if not record.second]
    if not records:
        return options
    accepted_words = [record.first for record in records if record.verdict == "accept"]
    rejected_words = [record.first for record in records if record.verdict == "reject"]
    normalisation = options.resolve_rules().normalisation
    accepted_keys = canonicalise_words(accepted_words, normalisation)
    split_words = [
        text
        for text in (word.replace("_", " ") for word in rejected_words)
        if len(segment_text(text, UserDictionary(), normalisation)) > 1
    ]
    term_rules = TokenRules(
        options.base_rules.normalisation,
        dictionary=UserDictionary(split_words=split_words),
        stop_words=tuple(rejected_words),
        discovered_terms=tuple(key.replace("_", " ") for key in accepted_keys),
    )
    return replace(options, base_rules=options.base_rules.merge_with(term_rules))


def build_term_arrays(words: list[str], corpus: Corpus) -> NamedArrays:
    """Return the stored ids and scores of the discovered terms among the entries `words`."""
    entry_ids = np.flatnonzero(corpus.rules.detect_discovered_terms(words))
    keys = canonicalise_words([words[index] for index in entry_ids], corpus.rules.normalisation)
    # A term of a model or of a review was not scored in this corpus.
    scores = [corpus.term_scores.get(key.replace("_", " "), np.nan) for key in keys]
    return {
        "term_entry_ids": np.array(entry_ids, np.int32),
        "term_entry_scores": np.array(scores, np.float32),
    }


def build_previous_arrays(previous: Thesaurus, lexicon: Lexicon) -> NamedArrays:
    """Return the stored form of the pairs that `previous` exports without a review.

    The words have their spelling in `lexicon`, that of the new thesaurus.
    """
    candidates = select_candidates(
        previous, None, DEFAULT_THRESHOLD, DEFAULT_PER_WORD, for_search=True
    )
    lines = (
        f"{get_stored_spelling(lexicon, word)}\t{get_stored_spelling(lexicon, synonym)}"
        for word, synonyms in candidates.items()
        for synonym, _ in synonyms
    )
    return {"previous_pairs": pack_strings(lines)}
