"""Dependency parsing with spaCy, using the corpus's own tokenisation."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from hanvec.core.arrays import release_mapped_pages
from hanvec.core.dependencies import format_install_hint
from hanvec.core.errors import InputError
from hanvec.core.progress import Progress
from hanvec.corpus.corpus import Corpus
from hanvec.corpus.syntax import NO_ANNOTATION, Syntax, SyntaxWriter
from hanvec.corpus.tokenisation import LINE_END
from hanvec.parallel.executor import LocalExecutor
from hanvec.storage.reader import get_artifact_kind
from hanvec.storage.writer import open_temporary_file
from hanvec.text.normalisation import simplify_words

DEFAULT_PARSER = "zh_core_web_sm"

_MAX_TOKENS_PER_JOB = 1 << 13
_SENTENCES_PER_BATCH = 128
# Parsing time and error rate grow with sentence length, so a sentence is split at the first comma
# after the soft limit, or else at the hard limit. Both are in tokens.
_SOFT_SENTENCE_LIMIT = 100
_HARD_SENTENCE_LIMIT = 250
_SENTENCE_TERMINATORS = {LINE_END, "。", "！", "？", "；"}
# The model was trained on full-width punctuation, which normalisation converts to ASCII.
_FULL_WIDTH_BY_ASCII = dict(zip(",:;!?()", "，：；！？（）", strict=True))
_UNUSED_PIPELINE_COMPONENTS = ["tokenizer", "ner", "senter", "attribute_ruler", "lemmatizer"]


@cache
def load_parser(parser: str) -> Any:
    """Return the spaCy pipeline whose name or directory is `parser`, loading it once per process.

    Raises InputError if spaCy or the model is missing, or the model cannot tag and parse Chinese.
    """
    try:
        import spacy
    except ImportError as error:
        raise InputError(f"parsing requires spaCy; {format_install_hint('parse')}") from error
    try:
        # The text is already segmented, so the model's own segmenter need not be installed.
        pipeline = spacy.load(
            parser, exclude=_UNUSED_PIPELINE_COMPONENTS, config={"nlp.tokenizer.segmenter": "char"}
        )
    except (OSError, ValueError) as error:
        raise InputError(
            f"cannot load the spaCy model {parser}; run: python -m spacy download "
            f"{DEFAULT_PARSER}, or set parser to a model's directory"
        ) from error
    if pipeline.lang != "zh" or not {"tagger", "parser"} <= set(pipeline.pipe_names):
        raise InputError(
            f"the spaCy model {parser} is not a Chinese tagger and parser; "
            f"set parser to {DEFAULT_PARSER}"
        )
    return pipeline


def get_parser_name(parser: str) -> str:
    """Return the name and version of the model `parser`, such as "zh_core_web_sm 3.8.0".

    Raises InputError if `load_parser` does.
    """
    return "{lang}_{name} {version}".format(**load_parser(parser).meta)


def _iter_sentence_ranges(tokens: list[str]) -> Iterator[range]:
    """Yield the range of indices into `tokens` of each non-empty sentence, without LINE_END."""
    start = 0
    for index, token in enumerate(tokens):
        length_limit = _SOFT_SENTENCE_LIMIT if token == "，" else _HARD_SENTENCE_LIMIT
        is_at_limit = index + 1 - start >= length_limit
        if token in _SENTENCE_TERMINATORS or is_at_limit or index == len(tokens) - 1:
            stop = index if token == LINE_END else index + 1
            if start < stop:
                yield range(start, stop)
            start = index + 1


def _parse_tokens(parser: str, tokens: list[str]) -> Syntax:
    pipeline = load_parser(parser)
    # Imported after `load_parser`, which reports a missing spaCy with its remedy.
    from spacy.tokens import Doc

    annotations = [NO_ANNOTATION] * len(tokens)
    sentence_ranges = list(_iter_sentence_ranges(tokens))
    # Outside a memory zone, the pipeline's vocabulary keeps every word that it has processed.
    with pipeline.memory_zone():
        documents = (
            Doc(pipeline.vocab, words=tokens[span.start : span.stop], spaces=[False] * len(span))
            for span in sentence_ranges
        )
        parsed_documents = pipeline.pipe(documents, batch_size=_SENTENCES_PER_BATCH)
        for span, document in zip(sentence_ranges, parsed_documents, strict=True):
            annotations[span.start : span.stop] = [
                (f"{word.tag_} _", word.dep_, word.head.i - word.i) for word in document
            ]
    return Syntax.from_annotations(annotations, get_parser_name(parser))


def _find_job_length(tokens: list[str]) -> int:
    """Return the length of `tokens` up to its last sentence terminator, or else all of it."""
    for length in range(len(tokens), 0, -1):
        if tokens[length - 1] in _SENTENCE_TERMINATORS:
            return length
    return len(tokens)


def _iter_parse_jobs(corpus: Corpus) -> Iterator[list[str]]:
    """Yield consecutive token lists of `corpus`, simplified and with full-width punctuation."""
    simplified_tokens = simplify_words(corpus.tokens)
    parser_tokens = (_FULL_WIDTH_BY_ASCII.get(token, token) for token in simplified_tokens)
    # LINE_END_ID is -1, so it indexes the LINE_END that is appended to the tokens.
    token_by_id = np.array([*parser_tokens, LINE_END], object)
    start = 0
    while tokens := token_by_id[corpus.ids[start : start + _MAX_TOKENS_PER_JOB]].tolist():
        job_length = _find_job_length(tokens)
        yield tokens[:job_length]
        start += job_length
        release_mapped_pages(corpus.ids)


def parse_corpus(
    corpus: Corpus,
    parser: str,
    executor: LocalExecutor,
    temporary_directory: Path | None,
    progress: Progress,
) -> Corpus:
    """Return `corpus` with the tags and dependencies of the spaCy model `parser`.

    The jobs run on `executor`, and the annotations are written to a file in `temporary_directory`.
    Raises InputError if the model cannot be loaded.
    """
    progress.began(f"parsing with {get_parser_name(parser)}", len(corpus.ids))
    with open_temporary_file(temporary_directory) as syntax_file:
        syntax_writer = SyntaxWriter(syntax_file)
        parse_tokens = partial(_parse_tokens, parser)
        for job_syntax in executor.map_processes(parse_tokens, _iter_parse_jobs(corpus)):
            syntax_writer.append_chunk(job_syntax)
            progress.advanced(len(job_syntax.columns))
        return replace(corpus, syntax=syntax_writer.build_syntax())


def load_or_parse_corpus(
    corpus: Corpus,
    parser: str,
    cache_directory: Path | None,
    executor: LocalExecutor,
    progress: Progress,
) -> Corpus:
    """Return the result of `parse_corpus`, cached in `cache_directory` unless that is None.

    The cached corpus is reused if its text, its normalisation and its parser's version all match.
    """
    if cache_directory is None:
        return parse_corpus(corpus, parser, executor, None, progress)
    if get_artifact_kind(cache_directory) == "corpus":
        cached_corpus = Corpus.load(cache_directory)
        if (
            cached_corpus.fingerprint == corpus.fingerprint
            and cached_corpus.rules.normalisation == corpus.rules.normalisation
            and cached_corpus.syntax
            and cached_corpus.syntax.source == get_parser_name(parser)
        ):
            return cached_corpus
    parsed_corpus = parse_corpus(corpus, parser, executor, cache_directory.parent, progress)
    parsed_corpus.save(cache_directory)
    return parsed_corpus
