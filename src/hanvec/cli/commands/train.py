"""The `hanvec train` command."""

from pathlib import Path
from typing import Annotated

from typer import Option

import hanvec
from hanvec.cli import options
from hanvec.cli.output import print_json, print_stderr
from hanvec.core.types import (
    GradientMode,
    ModelName,
    PartKind,
    PartSource,
    Preset,
    ReadoutMode,
    TokenFilter,
)


def train(
    corpus: options.CorpusPaths,
    output: Annotated[str, Option("-o", "--output", help="The output directory for the model.")],
    model: Annotated[ModelName | None, Option(help="The architecture.  [default: jwe]")] = None,
    preset: Annotated[
        Preset | None, Option(help="Use the JWE paper's settings as the defaults.")
    ] = None,
    from_model: Annotated[
        str | None, Option("--from", help="Continue training this model, adding new words.")
    ] = None,
    prior: options.Prior = None,
    resume: Annotated[
        bool,
        Option(
            "--resume", help="Resume an interrupted run; fail if its corpus or settings differ."
        ),
    ] = False,
    checkpoint_every: Annotated[
        float | None,
        Option(
            metavar="SECONDS",
            help="The checkpoint interval.  [default: 60, or more if saving is slow]",
        ),
    ] = None,
    parts: Annotated[
        PartKind | None, Option(help="JWE's sub-characters.  [default: components]")
    ] = None,
    parts_from: Annotated[
        PartSource | None, Option(help="The words whose sub-characters predict the target in JWE.")
    ] = None,
    parts_table: Annotated[
        Path | None, Option(help="A file of decompositions, with lines such as '照 日 刀 口 灬'.")
    ] = None,
    char_positions: Annotated[
        bool | None,
        Option(
            "--char-positions",
            help="Train CWE+P: four weight rows per character, by position in the word.",
        ),
    ] = None,
    non_compositional: Annotated[
        Path | None, Option(help="A file of words to train without their characters.")
    ] = None,
    dim: options.VectorSize = None,
    window: options.WindowSize = None,
    negative: options.NegativeCount = None,
    share_negatives: Annotated[
        int | None,
        Option(
            help="The number of targets that share negative samples; 1 is slower.  [default: 4]"
        ),
    ] = None,
    sample: options.SubsamplingThreshold = None,
    min_count: options.MinCount = None,
    tokens: Annotated[
        TokenFilter | None,
        Option(
            help="The tokens to train: those with a letter, only Han tokens, or all.  "
            "[default: words]"
        ),
    ] = None,
    epochs: options.EpochCount = None,
    lr: options.LearningRate = None,
    word_gain: Annotated[
        float | None, Option(help="The learning-rate multiplier for JWE's word input rows.")
    ] = None,
    gradient: Annotated[
        GradientMode | None,
        Option(help="Whether a mean's gradient is divided by the number of its rows."),
    ] = None,
    readout: Annotated[
        ReadoutMode | None,
        Option(
            help="blend adds output weights, count-based vectors and characters to the word "
            "vectors; plain follows the papers."
        ),
    ] = None,
    seed: options.Seed = None,
    device: options.Device = "auto",
    threads: options.ThreadCount = None,
    ray: options.RayAddress = None,
    input: options.CorpusFormat = None,
    field: options.TextField = None,
    dictionary: options.DictionaryPath = None,
    skip_bad_lines: options.SkipBadLinesFlag = False,
    encoding: options.Encoding = None,
    script: options.Script = None,
    case: options.Case = None,
    stop_words: options.StopWordsPath = None,
    discover_terms: options.DiscoverTermsFlag = None,
    as_json: options.JsonFlag = False,
) -> None:
    """Train word, character and component vectors."""
    from hanvec.cli.progress import ConsoleProgress

    try:
        with ConsoleProgress() as progress:
            trained_model = hanvec.train(
                corpus,
                output,
                model=model,
                preset=preset,
                from_model=from_model,
                prior=prior,
                resume=resume,
                checkpoint_every=checkpoint_every,
                parts=parts,
                parts_from=parts_from,
                parts_table=parts_table,
                char_positions=char_positions,
                non_compositional=non_compositional,
                dim=dim,
                window=window,
                negative=negative,
                share_negatives=share_negatives,
                sample=sample,
                min_count=min_count,
                tokens=tokens,
                epochs=epochs,
                lr=lr,
                word_gain=word_gain,
                gradient=gradient,
                readout=readout,
                seed=seed,
                device=device,
                threads=threads,
                ray=ray,
                input=input,
                field=field,
                dictionary=dictionary,
                skip_bad_lines=skip_bad_lines,
                encoding=encoding,
                script=script,
                case=case,
                stop_words=stop_words,
                discover_terms=discover_terms,
                progress=progress,
            )
    except KeyboardInterrupt:
        print_stderr("interrupted; to resume, run the same command with --resume")
        raise
    print_stderr(f"saved       {output}")
    if as_json:
        print_json(trained_model.info())
