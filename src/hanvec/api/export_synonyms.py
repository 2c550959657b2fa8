"""The synonym formats of `export`."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from hanvec.api.export_output import (
    OMITTED_TERMS_FILENAME,
    InputPaths,
    check_output_file,
    write_directory,
)
from hanvec.api.export_warnings import describe_omitted_terms, warn_of_underscores
from hanvec.core.errors import InputError, SettingError
from hanvec.core.paths import PathLike
from hanvec.core.types import Analyzer, SpellingMode, SynonymFormat
from hanvec.core.validation import check_choice, check_range
from hanvec.core.warnings import warn_caller
from hanvec.formats.elasticsearch import render_elasticsearch_directory
from hanvec.formats.solr import render_solr
from hanvec.formats.solr_schema import TOKENIZER_CLASSES, render_solr_directory
from hanvec.formats.solr_weighted import WEIGHTED_ANALYZERS, attach_weights
from hanvec.formats.synonym_json import render_meilisearch, render_typesense
from hanvec.formats.tsv import render_tsv
from hanvec.storage.writer import open_output_file
from hanvec.synonyms.review.files import read_review
from hanvec.synonyms.review.verdicts import Review
from hanvec.synonyms.search_rules import (
    build_search_rules,
    drop_unsupported_terms,
    fold_rules,
)
from hanvec.synonyms.selection import DEFAULT_PER_WORD, SynonymRule, resolve_threshold, select_rules
from hanvec.synonyms.thesaurus import Thesaurus
from hanvec.text.variants import build_character_map
from hanvec.vectors.protocols import SimilaritySource, require_source_type

_DIRECTORY_FORMATS = ("solr-schema", "elasticsearch", "elasticsearch-api")
# The formats that do not accept every analyser. Meilisearch and Typesense have their own
# tokenizers, which discard symbols as the standard one does.
_ANALYZERS_BY_FORMAT: dict[SynonymFormat, tuple[Analyzer, ...]] = {
    "solr-weighted": WEIGHTED_ANALYZERS,
    "solr-schema": tuple(TOKENIZER_CLASSES),
    "meilisearch": ("standard",),
    "typesense": ("standard",),
}


@dataclass(frozen=True)
class SynonymOptions:
    """The arguments of `export` that apply only to the synonym formats."""

    threshold: float | None = None
    per_word: int | None = None
    review: PathLike | None = None
    accepted_only: bool = False
    analyzer: Analyzer | None = None
    spellings: SpellingMode = "all"
    keep_signs: bool = False
    weights: PathLike | None = None

    def __post_init__(self) -> None:
        if self.threshold is not None:
            check_range("threshold", self.threshold, -1.0, 1e9)
        if self.per_word is not None:
            check_range("per_word", self.per_word, 1, 1000)
        check_choice("analyzer", self.analyzer, Analyzer, optional=True)
        check_choice("spellings", self.spellings, SpellingMode)
        if self.accepted_only and (self.threshold, self.per_word) != (None, None):
            raise SettingError(
                "threshold and per_word select unreviewed pairs, which accepted_only excludes"
            )
        if self.accepted_only and self.weights is not None:
            raise SettingError("weights apply to unreviewed pairs, which accepted_only excludes")
        if self.keep_signs and self.analyzer not in (None, "whitespace"):
            raise SettingError(f"keep_signs implies analyzer whitespace, not {self.analyzer}")


def _resolve_analyzer(format: SynonymFormat, options: SynonymOptions) -> Analyzer | None:
    """Return the analyser to write terms for, or None if they must suit every analyser."""
    analyzer = "whitespace" if options.keep_signs else options.analyzer
    if analyzer is None:
        return None if format in ("solr", "tsv") else "standard"
    choices = _ANALYZERS_BY_FORMAT.get(format, get_args(Analyzer))
    if analyzer not in choices:
        raise SettingError(
            f"the format {format} requires analyzer {' or '.join(choices)}, not {analyzer}"
        )
    return analyzer


def _apply_review(
    source: SimilaritySource, review_path: PathLike | None
) -> tuple[SimilaritySource, Review]:
    """Return the source to query and the verdicts that apply to it.

    A thesaurus adds the verdicts at `review_path` to its stored ones. A model stores no verdicts.
    """
    if isinstance(source, Thesaurus):
        thesaurus = source if review_path is None else source.reviewed(review_path)
        return thesaurus, thesaurus.review
    review_lines = [] if review_path is None else read_review(review_path)
    return source, Review(review_lines, source.lexicon.normalisation)


def _select_rules(
    source: SimilaritySource, review: Review, words: list[str] | None, options: SynonymOptions
) -> list[SynonymRule]:
    """Return the rules that `options` select; raise InputError if there are none."""
    threshold = None if options.accepted_only else resolve_threshold(source, options.threshold)
    per_word = options.per_word or DEFAULT_PER_WORD
    if rules := list(select_rules(source, review, words, threshold, per_word, for_search=True)):
        return rules
    if options.accepted_only:
        raise InputError(
            f"accepted_only is set, but the {source.kind} has no accepted pairs to export; "
            "accept pairs in the explorer (hanvec serve) or in a review (--review)"
        )
    if threshold is None:
        raise InputError(
            f"the {source.kind} has no accepted pairs, and its neighbours are not synonyms; "
            "build a thesaurus with method synonym (hanvec thesaurus), accept pairs in a "
            "review (--review), or export neighbours by setting threshold (--threshold)"
        )
    raise InputError(
        f"no synonym pair was selected with threshold={threshold} and per_word={per_word}; "
        "set a lower threshold"
    )


def _select_weighted_rules(
    source: SimilaritySource,
    words: list[str] | None,
    analyzer: Analyzer | None,
    options: SynonymOptions,
) -> list[SynonymRule]:
    """Return the rules whose scores are expansion weights; raise InputError if there are none."""
    # Imported here because no other format needs the expansion code and its dependencies.
    from hanvec.synonyms.expansion.rules import select_weighted_rules
    from hanvec.synonyms.expansion.weights import load_weights

    thesaurus = require_source_type(source, Thesaurus, "the format solr-weighted")
    all_rules = select_weighted_rules(
        thesaurus,
        words,
        options.per_word,
        include_related=analyzer == "whitespace",
        weights=load_weights(options.weights),
    )
    min_weight = options.threshold or 0.0
    rules = [
        (word, kept_synonyms)
        for word, synonyms in all_rules
        if (kept_synonyms := [item for item in synonyms if item.score >= min_weight])
    ]
    if not rules:
        raise InputError(f"no word has an expansion whose weight reaches threshold={min_weight}")
    return rules


def _warn_of_unknown_words(source: SimilaritySource, review: Review, words: Iterable[str]) -> None:
    unknown_words = [
        word for word in words if word not in source and not review.list_accepted(word)
    ]
    if unknown_words:
        warn_caller(
            f"{len(unknown_words):,} of the listed words are not in the {source.kind}, "
            f"such as {unknown_words[0]}",
        )


def _render_rules(
    format: SynonymFormat,
    rules: list[SynonymRule],
    analyzer: Analyzer,
    character_map: dict[str, str],
    directory_name: str,
) -> tuple[str | dict[str, str], int]:
    """Return the content of the file or of each file of the directory, and the rule count."""
    match format:
        case "solr-weighted":
            rules = attach_weights(fold_rules(rules, character_map), analyzer)
        case "solr-schema":
            rules = fold_rules(rules, character_map)
            return render_solr_directory(rules, analyzer, character_map, directory_name), len(rules)
        case "elasticsearch" | "elasticsearch-api":
            uses_api = format == "elasticsearch-api"
            files = render_elasticsearch_directory(
                rules, analyzer, character_map, directory_name, uses_api=uses_api
            )
            return files, len(rules)
        case "meilisearch":
            return render_meilisearch(rules), len(rules)
        case "typesense":
            return render_typesense(rules), len(rules)
    return render_solr(rules), len(rules)


def export_synonyms(
    source: SimilaritySource,
    output_path: Path,
    format: SynonymFormat,
    words: list[str] | None,
    options: SynonymOptions,
    input_paths: InputPaths,
) -> int:
    """Write the synonyms of `words`, or of all words, and return the number of rules written."""
    analyzer = _resolve_analyzer(format, options)
    if options.weights is not None and format != "solr-weighted":
        raise SettingError(f"weights applies only to the format solr-weighted, not to {format}")
    is_directory = format in _DIRECTORY_FORMATS
    if not is_directory:
        check_output_file(output_path, input_paths)
    source, review = _apply_review(source, options.review)
    _warn_of_unknown_words(source, review, words or [])
    if format == "solr-weighted" and not options.accepted_only:
        selected_rules = _select_weighted_rules(source, words, analyzer, options)
    else:
        selected_rules = _select_rules(source, review, words, options)

    normalisation = source.lexicon.normalisation
    rules, omitted_terms = build_search_rules(
        selected_rules,
        normalisation,
        analyzer,
        spellings=options.spellings,
        has_dictionary=is_directory,
    )
    if omitted_terms:
        message = describe_omitted_terms(omitted_terms, review, analyzer)
        if not rules:
            raise InputError(f"no rule is left to write; {message}")
        warn_caller(message)

    content: str | dict[str, str]
    if format == "tsv":
        rules = drop_unsupported_terms(selected_rules, analyzer)
        content, rule_count = render_tsv(rules, review, source)
    elif analyzer is None:
        warn_of_underscores(selected_rules)
        content, rule_count = render_solr(rules), len(rules)
    else:
        character_map = build_character_map(normalisation)
        directory_name = output_path.resolve().name
        content, rule_count = _render_rules(format, rules, analyzer, character_map, directory_name)

    if isinstance(content, str):
        with open_output_file(output_path) as file:
            file.write(content.encode())
    else:
        omitted_text = "".join(f"{term}\n" for term in omitted_terms).replace("_", " ")
        write_directory(output_path, content | {OMITTED_TERMS_FILENAME: omitted_text}, input_paths)
    return rule_count
