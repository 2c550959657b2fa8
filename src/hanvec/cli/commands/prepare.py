"""The `hanvec prepare` command."""

from typing import Annotated

from typer import Option

import hanvec
from hanvec.cli import options
from hanvec.cli.output import print_info


def prepare(
    corpus: options.CorpusPaths,
    output: Annotated[str, Option("-o", "--output", help="The output directory for the corpus.")],
    parse: Annotated[
        bool, Option("--parse", help="Add dependency parses, for a thesaurus.")
    ] = False,
    parser: options.Parser = None,
    input: options.CorpusFormat = None,
    field: options.TextField = None,
    dictionary: options.DictionaryPath = None,
    skip_bad_lines: options.SkipBadLinesFlag = False,
    encoding: options.Encoding = None,
    script: options.Script = None,
    case: options.Case = None,
    stop_words: options.StopWordsPath = None,
    discover_terms: options.DiscoverTermsFlag = None,
    threads: options.ThreadCount = None,
    ray: options.RayAddress = None,
    as_json: options.JsonFlag = False,
) -> None:
    """Segment and encode a corpus once, for reuse in later runs."""
    from hanvec.cli.progress import ConsoleProgress

    with ConsoleProgress() as progress:
        prepared_corpus = hanvec.prepare(
            corpus,
            output,
            parse=parse,
            parser=parser,
            input=input,
            field=field,
            dictionary=dictionary,
            skip_bad_lines=skip_bad_lines,
            encoding=encoding,
            script=script,
            case=case,
            stop_words=stop_words,
            discover_terms=discover_terms,
            threads=threads,
            ray=ray,
            progress=progress,
        )
    print_info(prepared_corpus.info(), as_json)
