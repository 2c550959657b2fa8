"""The `hanvec terms` command."""

from pathlib import Path
from typing import Annotated

from typer import Option

import hanvec
from hanvec.cli import options
from hanvec.cli.output import format_count, print_json, print_stderr, print_table
from hanvec.core.types import TermFormat


def terms(
    corpus: options.CorpusPaths,
    output: Annotated[
        Path | None, Option("-o", "--output", help="The file to write.  [default: print the terms]")
    ] = None,
    format: Annotated[
        TermFormat, Option(help="The file's format: a table to edit, or a dictionary.")
    ] = "table",
    input: options.CorpusFormat = None,
    field: options.TextField = None,
    dictionary: options.DictionaryPath = None,
    skip_bad_lines: options.SkipBadLinesFlag = False,
    encoding: options.Encoding = None,
    script: options.Script = None,
    case: options.Case = None,
    threads: options.ThreadCount = None,
    ray: options.RayAddress = None,
    as_json: options.JsonFlag = False,
) -> None:
    """Discover the domain terms in raw text."""
    from hanvec.cli.progress import ConsoleProgress

    with ConsoleProgress() as progress:
        discovered_terms = hanvec.discover_terms(
            corpus,
            output,
            format=format,
            input=input,
            field=field,
            dictionary=dictionary,
            skip_bad_lines=skip_bad_lines,
            encoding=encoding,
            script=script,
            case=case,
            threads=threads,
            ray=ray,
            progress=progress,
        )
    if output:
        print_stderr(f"saved {output}: {format_count(len(discovered_terms), 'term')}")
    if as_json:
        print_json(discovered_terms)
    elif not output:
        print_table(
            [
                (term.term, f"{term.count:,}", f"{term.score:.3f}", term.example)
                for term in discovered_terms
            ]
        )
