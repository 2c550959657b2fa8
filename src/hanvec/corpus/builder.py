"""Building an encoded corpus from files, sentences and prepared corpora."""

import logging
import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, groupby
from pathlib import Path

from hanvec.core.errors import InputError, SettingError
from hanvec.core.paths import STANDARD_INPUT, PathLike
from hanvec.core.progress import Progress
from hanvec.corpus.chunks import TokenisedChunk, tokenise_chunk
from hanvec.corpus.corpus import Corpus
from hanvec.corpus.inputs import (
    CorpusInput,
    Sentence,
    TextChunk,
    iter_file_chunks,
    iter_sentence_chunks,
    resolve_corpus_input,
)
from hanvec.corpus.merge import EmptyCorpusError, merge_chunks
from hanvec.corpus.options import ReadOptions
from hanvec.corpus.paths import NON_TEXT_CAUSE, expand_path
from hanvec.parallel.executor import LocalExecutor
from hanvec.storage.reader import get_artifact_kind
from hanvec.text.dictionary import UserDictionary
from hanvec.text.normalisation import simplify_words
from hanvec.text.reader import UnsupportedFileError
from hanvec.text.rules import TokenRules
from hanvec.text.skip_report import SkipReport

_DOCUMENT_CAUSE = "documents and archives that are not plain text"


def _check_compatible_options(corpus: Corpus, options: ReadOptions) -> None:
    """Raise SettingError if `options` conflict with those that `corpus` was prepared with."""
    normalisation = corpus.rules.normalisation
    for name, value, stored_value in [
        ("script", options.script, normalisation.script),
        ("case", options.case, normalisation.case),
    ]:
        if value not in (None, stored_value):
            raise SettingError(
                f"a corpus prepared with {name} {stored_value} cannot be used with {name} "
                f"{value}; set {name} to {stored_value}, or prepare the corpus again"
            )
    if options.discover_terms is False and corpus.term_scores:
        raise SettingError(
            "discover_terms is false, but the prepared corpus has discovered terms; "
            "prepare it again without term discovery"
        )
    if "raw" not in corpus.forms or not options.dictionary:
        return
    stored_lines = set(simplify_words(corpus.rules.dictionary.to_lines()))
    if missing_lines := set(simplify_words(options.dictionary.to_lines())) - stored_lines:
        raise SettingError(
            f"the prepared corpus was segmented without the dictionary term "
            f"{min(missing_lines)!r}; prepare it again with the dictionary"
        )


def _reuse_corpus(corpus: Corpus, options: ReadOptions) -> Corpus:
    """Return the prepared `corpus`, with the word lists of `options` added to its rules."""
    rules = replace(options, dictionary=UserDictionary()).resolve_rules().merge_with(corpus.rules)
    return corpus if rules == corpus.rules else replace(corpus, rules=rules)


def _log_dictionary_usage(corpus: Corpus, dictionary: UserDictionary) -> None:
    if dictionary.terms:
        occurring_count = dictionary.count_occurring_terms(
            corpus.tokens, corpus.rules.normalisation
        )
        logging.getLogger(__name__).info(
            f"dictionary  {len(dictionary.terms):,} terms read, of which {occurring_count:,} occur"
        )


def _read_file(
    path: PathLike, options: ReadOptions, named_paths: Collection[str]
) -> Iterator[TextChunk | SkipReport]:
    """Yield the chunks of the file at `path`, and then its report if anything was skipped.

    The report is yielded, not shared, because this function may run on a cluster worker. A file in
    an unsupported format is an error if it is in `named_paths`, and is otherwise skipped.
    """
    report = SkipReport(options.skip_bad_lines)
    try:
        yield from iter_file_chunks(path, options, report)
    except UnsupportedFileError as error:
        if str(path) in named_paths:
            raise
        if error.is_document:
            report.record(_DOCUMENT_CAUSE, str(path), "warning", "convert or extract them")
        else:
            report.record(NON_TEXT_CAUSE, str(path), "warning")
    if report.get_counts():
        yield report


def _tokenise_job(
    job: TextChunk | SkipReport, tokenise: Callable[[TextChunk], list[TokenisedChunk]]
) -> list[TokenisedChunk] | SkipReport:
    return job if isinstance(job, SkipReport) else tokenise(job)


def _iter_tokenised_chunks(
    sentences: Iterable[Sentence],
    paths: Sequence[PathLike],
    named_paths: Iterable[PathLike],
    prepared_by_path: Mapping[PathLike, Corpus],
    options: ReadOptions,
    rules: TokenRules,
    executor: LocalExecutor,
    report: SkipReport,
) -> Iterator[TokenisedChunk | Corpus]:
    """Yield the chunks of `sentences` and then of `paths`, in order. A prepared corpus is one.

    `named_paths` are the paths that the user gave. Skipped input is added to `report`.
    """
    tokenise = partial(
        tokenise_chunk, dictionary=rules.dictionary, normalisation=rules.normalisation
    )
    yield from chain.from_iterable(
        executor.map_processes(tokenise, iter_sentence_chunks(sentences, options, report))
    )
    tokenise_job = partial(_tokenise_job, tokenise=tokenise)
    read_file = partial(
        _read_file,
        options=replace(options, base_rules=TokenRules()),
        # A cluster worker receives absolute paths.
        named_paths={name for path in named_paths for name in (str(path), os.path.abspath(path))},
    )
    for is_prepared, path_group in groupby(paths, prepared_by_path.__contains__):
        if is_prepared:
            yield from (prepared_by_path[path] for path in path_group)
            continue
        for result in executor.map_files(tokenise_job, read_file, list(path_group)):
            if isinstance(result, SkipReport):
                report.merge(result)
            else:
                yield from result
    counts = Counter(report.get_counts())
    if 2 * counts[_DOCUMENT_CAUSE] > len(paths):
        raise InputError(f"most files of the corpus cannot be read: {report.format_summary()}")


def read_corpus(
    corpus_input: CorpusInput | Corpus,
    options: ReadOptions,
    executor: LocalExecutor,
    temporary_directory: Path | None,
    progress: Progress,
) -> Corpus:
    """Return `corpus_input` in encoded form. A single prepared corpus is not encoded again.

    Text is tokenised on `executor`, and its ids are written to a file in `temporary_directory`
    (the system's if None). Raises InputError for invalid text, SettingError if `options` conflict
    with a prepared corpus, and StoreError if a prepared corpus is corrupt.
    """
    if isinstance(corpus_input, Corpus):
        _check_compatible_options(corpus_input, options)
        return _reuse_corpus(corpus_input, options)
    named_paths, sentences = resolve_corpus_input(corpus_input)
    report = SkipReport(options.skip_bad_lines)
    paths = [path for named_path in named_paths for path in expand_path(named_path, report)]
    prepared_by_path = {}
    for path in filter(get_artifact_kind, named_paths):
        prepared_corpus = Corpus.load(path)
        _check_compatible_options(prepared_corpus, options)
        prepared_by_path[path] = prepared_corpus
        options = replace(
            options,
            script=prepared_corpus.rules.normalisation.script,
            base_rules=options.base_rules.merge_with(prepared_corpus.rules),
        )
    if prepared_by_path and len(paths) == 1:
        return _reuse_corpus(prepared_by_path[paths[0]], options)

    rules = options.resolve_rules()
    chunks = _iter_tokenised_chunks(
        sentences, paths, named_paths, prepared_by_path, options, rules, executor, report
    )
    is_single_file = len(paths) == 1 and paths != [STANDARD_INPUT]
    source_name = str(paths[0]) if is_single_file else "the corpus"
    try:
        corpus = merge_chunks(
            chunks,
            source_name,
            rules,
            temporary_directory,
            progress,
            discover=options.discovers_terms,
            thread_count=executor.thread_count,
        )
    except EmptyCorpusError as error:
        if summary := report.format_summary():
            raise InputError(f"no Chinese text was read from {source_name}: {summary}") from error
        raise
    report.emit_messages()
    _log_dictionary_usage(corpus, options.dictionary)
    prepared_scores = {
        term: score
        for prepared in prepared_by_path.values()
        for term, score in prepared.term_scores.items()
    }
    term_scores = {**prepared_scores, **corpus.term_scores}
    return replace(corpus, term_scores=term_scores, skipped=report.get_counts())
