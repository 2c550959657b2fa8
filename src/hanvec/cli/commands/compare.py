"""The `hanvec compare` command."""

from pathlib import Path
from typing import Annotated

from typer import Option

import hanvec
from hanvec.cli import options
from hanvec.cli.output import print_json, print_stderr


def compare(
    corpus: options.CorpusPaths,
    output: Annotated[
        Path, Option("-o", "--output", help="The output directory for the tables and the chart.")
    ] = Path("comparison"),
    sets: Annotated[
        list[str] | None,
        Option(
            "--set",
            help="A gold set's name or file; may be repeated.  "
            "[default: the JWE paper's three sets]",
        ),
    ] = None,
    swap_gradients: Annotated[
        bool,
        Option("--swap-gradients", help="Add rows that exchange divided and undivided gradients."),
    ] = False,
    non_compositional: Annotated[
        Path | None, Option(help="A file of words that CWE and MGE train without their characters.")
    ] = None,
    dim: options.VectorSize = None,
    window: options.WindowSize = None,
    negative: options.NegativeCount = None,
    sample: options.SubsamplingThreshold = None,
    min_count: options.MinCount = None,
    epochs: Annotated[
        int | None, Option(help="The number of epochs.  [default: 100, as in the paper]")
    ] = None,
    lr: options.LearningRate = None,
    seed: options.Seed = None,
    device: options.Device = "auto",
    threads: options.ThreadCount = None,
    input: options.CorpusFormat = None,
    field: options.TextField = None,
    dictionary: options.DictionaryPath = None,
    skip_bad_lines: options.SkipBadLinesFlag = False,
    encoding: options.Encoding = None,
    script: options.Script = None,
    case: options.Case = None,
    stop_words: options.StopWordsPath = None,
    as_json: options.JsonFlag = False,
) -> None:
    """Train the JWE paper's ten models and write its two tables. Rerun the command to resume."""
    from hanvec.cli.progress import ConsoleProgress

    with ConsoleProgress() as progress:
        comparison = hanvec.compare(
            corpus,
            output,
            sets=sets,
            swap_gradients=swap_gradients,
            non_compositional=non_compositional,
            dim=dim,
            window=window,
            negative=negative,
            sample=sample,
            min_count=min_count,
            epochs=epochs,
            lr=lr,
            seed=seed,
            device=device,
            threads=threads,
            input=input,
            field=field,
            dictionary=dictionary,
            skip_bad_lines=skip_bad_lines,
            encoding=encoding,
            script=script,
            case=case,
            stop_words=stop_words,
            progress=progress,
        )
    if as_json:
        print_json(comparison)
    else:
        print(comparison.to_markdown())
    print_stderr(f"saved the tables and the chart in {output}")
