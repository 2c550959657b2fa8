"""The `hanvec export` command."""

from pathlib import Path
from typing import Annotated

from typer import Option

import hanvec
from hanvec.cli import options
from hanvec.cli.output import format_count, print_stderr
from hanvec.core.types import Analyzer, ExportFormat, SpellingMode, VectorKind


def export(
    source: options.SourcePath,
    output: Annotated[
        Path,
        Option(
            "-o",
            "--output",
            help="The output file; for projector, solr-schema, elasticsearch and "
            "elasticsearch-api, a directory.",
        ),
    ],
    format: Annotated[
        ExportFormat | None,
        Option(help="The output format.  [default: word2vec, or solr for a thesaurus]"),
    ] = None,
    kind: Annotated[VectorKind, Option(help="The kind of vectors to export.")] = "word",
    words: Annotated[
        Path | None, Option(help="A file of words; export entries for these only.")
    ] = None,
    threshold: Annotated[
        float | None,
        Option(
            help="The minimum score of a synonym.  "
            "[default: 0.75 for the synonym method, else accepted pairs only]"
        ),
    ] = None,
    per_word: Annotated[
        int | None, Option(help="The maximum number of synonyms per word.  [default: 3]")
    ] = None,
    review: options.ReviewPath = None,
    accepted_only: Annotated[
        bool, Option("--accepted-only", help="Export only the pairs that a review accepts.")
    ] = False,
    analyzer: Annotated[
        Analyzer | None,
        Option(
            help="The search engine's tokenizer.  "
            "[default: standard; for solr and tsv, the terms that every one accepts]"
        ),
    ] = None,
    spellings: Annotated[
        SpellingMode,
        Option(help="Write each script and letter case of a word, or its most frequent spelling."),
    ] = "all",
    keep_signs: Annotated[
        bool, Option("--keep-signs", help="The same as --analyzer whitespace.")
    ] = False,
    weights: Annotated[
        Path | None, Option(help="For solr-weighted, the weights from evaluate --fit-weights.")
    ] = None,
) -> None:
    """Export vectors or synonyms for other programs."""
    entry_count = hanvec.export(
        source,
        output,
        format=format,
        kind=kind,
        words=words,
        threshold=threshold,
        per_word=per_word,
        review=review,
        accepted_only=accepted_only,
        analyzer=analyzer,
        spellings=spellings,
        keep_signs=keep_signs,
        weights=weights,
    )
    print_stderr(f"saved {output}: {format_count(entry_count, 'entry', 'entries')}")
