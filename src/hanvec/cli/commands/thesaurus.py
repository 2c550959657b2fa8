"""The `hanvec thesaurus` command."""

from typing import Annotated

from typer import Option

import hanvec
from hanvec.cli import options
from hanvec.cli.output import print_json, print_stderr
from hanvec.core.types import ContextSource, Preset, SimilarityMeasure, ThesaurusMethod


def thesaurus(
    corpus: options.CorpusPaths,
    output: Annotated[
        str, Option("-o", "--output", help="The output directory for the thesaurus.")
    ],
    method: Annotated[
        ThesaurusMethod | None, Option(help="The ranking method.  [default: synonym]")
    ] = None,
    contexts: Annotated[
        ContextSource | None,
        Option(help="The context type.  [default: window, or dependency for parsed text]"),
    ] = None,
    preset: Annotated[
        Preset | None, Option(help="Use Jin et al.'s settings as the defaults.")
    ] = None,
    vectors: Annotated[
        str | None,
        Option(help="A model directory, for synonym or blend.  [default: trained on CORPUS]"),
    ] = None,
    prior: options.Prior = None,
    review: options.ReviewPath = None,
    previous: Annotated[
        str | None,
        Option(
            metavar="THESAURUS",
            help="The thesaurus whose verdicts and exported pairs this one takes over.  "
            "[default: the one in the output directory]",
        ),
    ] = None,
    min_count: Annotated[
        int | None,
        Option(
            help="The minimum corpus frequency of an entry.  "
            "[default: by corpus size, 5 to 20 for synonym, else 5 to 101]"
        ),
    ] = None,
    top: Annotated[
        int | None, Option(help="The number of neighbours stored per word.  [default: 50]")
    ] = None,
    measure: Annotated[
        SimilarityMeasure | None, Option(help="The context similarity measure.  [default: lin]")
    ] = None,
    char_weight: Annotated[
        float | None, Option(help="The score multiplier for a shared character.  [default: 2.5]")
    ] = None,
    radical_weight: Annotated[
        float | None, Option(help="The score multiplier for a shared radical.  [default: 1.2]")
    ] = None,
    fit_weights: Annotated[
        str | None,
        Option(metavar="SET", help="Fit both multipliers on cilin, or on a file in its format."),
    ] = None,
    classes: Annotated[
        str | None,
        Option(
            help="Include only words with these part-of-speech tags, such as NN,VV, "
            "and rank each class separately."
        ),
    ] = None,
    drop_relations: Annotated[
        str | None,
        Option(help="Dependency relations to exclude from the contexts.  [default: punct]"),
    ] = None,
    parser: options.Parser = None,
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
    """Build a thesaurus: the synonyms of each frequent word."""
    from hanvec.cli.progress import ConsoleProgress

    with ConsoleProgress() as progress:
        built_thesaurus = hanvec.thesaurus(
            corpus,
            output,
            method=method,
            contexts=contexts,
            preset=preset,
            vectors=vectors,
            prior=prior,
            review=review,
            previous=previous,
            min_count=min_count,
            top=top,
            measure=measure,
            char_weight=char_weight,
            radical_weight=radical_weight,
            fit_weights=fit_weights,
            classes=classes,
            drop_relations=drop_relations,
            parser=parser,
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
    settings = built_thesaurus.settings
    if fit_weights:
        fitted_options = f"--char-weight {settings['char_weight']:g}"
        if settings["method"] != "char":
            fitted_options += f" --radical-weight {settings['radical_weight']:g}"
        print_stderr(f"fitted {fitted_options}")
    print_stderr(
        f"saved {output}: {len(built_thesaurus):,} words "
        f"that occur at least {settings['min_count']} times"
    )
    if as_json:
        print_json(built_thesaurus.info())
