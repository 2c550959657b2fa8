"""The `thesaurus` entry point: from text to a saved thesaurus."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from hanvec.api.context import RunContext, open_run_context
from hanvec.core.errors import InputError, SettingError, StoreError
from hanvec.core.paths import PathLike
from hanvec.core.progress import Progress
from hanvec.core.types import DeviceName, Preset
from hanvec.corpus.corpus import Corpus
from hanvec.corpus.inputs import CorpusInput
from hanvec.corpus.options import ReadOptions
from hanvec.corpus.parser import DEFAULT_PARSER, load_or_parse_corpus, load_parser
from hanvec.evaluation.datasets import find_gold_file
from hanvec.evaluation.gold_files import SynonymClasses, read_gold_file
from hanvec.storage.writer import PARSE_CACHE_DIRECTORY
from hanvec.synonyms.builder import (
    WeightFitter,
    build_artifact,
    build_context_matrix,
    rank_by_classifiers,
    rank_by_context_similarity,
)
from hanvec.synonyms.entries import check_vocabulary_size
from hanvec.synonyms.review.directory import (
    pack_records,
    plan_imports,
    write_thesaurus,
)
from hanvec.synonyms.review.files import read_review
from hanvec.synonyms.settings import ThesaurusSettings
from hanvec.synonyms.thesaurus import Thesaurus
from hanvec.synonyms.update import (
    apply_term_verdicts,
    build_previous_arrays,
    build_term_arrays,
    keep_previous_min_count,
)
from hanvec.training.models.settings import Settings
from hanvec.training.models.user_tables import UserTables
from hanvec.training.readout.encoders import PriorSource, resolve_prior
from hanvec.vectors.lexicon import Lexicon
from hanvec.vectors.model import Model

_MAX_TRAINING_MIN_COUNT = 5


def _create_weight_fitter(gold_set: PathLike, settings: ThesaurusSettings) -> WeightFitter:
    """Read the synonym classes `gold_set`, and return a function that fits weights on them."""
    if settings.method not in ("char", "char-radical"):
        raise SettingError(
            f"fit_weights requires method char or char-radical, but method is {settings.method}"
        )
    gold = read_gold_file(find_gold_file(gold_set))
    if not isinstance(gold, SynonymClasses):
        raise InputError(f"fit_weights={gold_set} has no synonym classes; use cilin")
    # Imported here because it loads the evaluation metrics, which only fitting needs.
    from hanvec.evaluation.tuning import fit_rerank_weights

    return lambda words, top_k, shared_counts, initial_settings: fit_rerank_weights(
        words, top_k, shared_counts, initial_settings, gold
    )


def _load_vectors(vectors: Model | PathLike, settings: ThesaurusSettings) -> Model:
    """Return `vectors` as a model, after checking that the thesaurus can use it."""
    if not settings.uses_vectors:
        raise SettingError(
            f"vectors requires method blend or synonym, but method is {settings.method}"
        )
    model = vectors if isinstance(vectors, Model) else Model.load(vectors)
    if model.is_imported:
        raise SettingError(
            f"the method {settings.method} requires vectors that hanvec trained, not imported ones"
        )
    return model


def _parse_corpus(corpus: Corpus, parser: PathLike | None, context: RunContext) -> Corpus:
    """Return `corpus` with dependency parses, which are cached in the output directory."""
    output_directory = context.output_directory
    cache_directory = output_directory / PARSE_CACHE_DIRECTORY if output_directory else None
    return load_or_parse_corpus(
        corpus, str(parser or DEFAULT_PARSER), cache_directory, context.executor, context.progress
    )


def _load_previous(previous: PathLike | None, output: PathLike | None) -> Thesaurus | None:
    """Return the thesaurus at `previous`, or else any intact thesaurus at `output`."""
    if previous is not None:
        return Thesaurus.load(previous)
    with suppress(StoreError):  # a rebuild is the remedy for a damaged thesaurus
        return None if output is None else Thesaurus.load(output)
    return None


def train_vectors(
    corpus: Corpus,
    settings: ThesaurusSettings,
    context: RunContext,
    prior_source: PriorSource | None = None,
) -> Model:
    """Train the default model on `corpus`, with a vector for every entry of the thesaurus."""
    # Imported here because only two methods train vectors.
    from hanvec.training.loop import run_training

    assert settings.min_count and context.device
    training_settings = Settings.from_preset(
        min_count=min(settings.min_count, _MAX_TRAINING_MIN_COUNT), seed=settings.seed
    )
    return run_training(
        corpus,
        training_settings,
        UserTables({}, []),
        None,
        context.device,
        context.progress,
        prior_source=prior_source,
    )


def thesaurus(
    corpus: CorpusInput | Corpus,
    output: PathLike | None = None,
    *,
    preset: Preset | None = None,
    vectors: Model | PathLike | None = None,
    prior: PathLike | None = None,
    review: PathLike | None = None,
    previous: PathLike | None = None,
    fit_weights: PathLike | None = None,
    parser: PathLike | None = None,
    device: DeviceName = "auto",
    threads: int | None = None,
    ray: str | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> Thesaurus:
    """Build a thesaurus from a corpus.

    Args:
        corpus: Text or a prepared corpus, in any form that `train` accepts.
        output: The directory or URL to save the thesaurus in; None to save nothing.
        preset: "paper" for the settings of Jin et al. (2012).
        vectors: A model that hanvec trained on the same text, or its path, for the methods
            synonym and blend. None makes them train their own.
        prior: A pretrained encoder to fuse with the vectors that are trained, as for `train`.
        review: A file of verdicts, or a list of synonyms, to add to the verdicts of the thesaurus.
        previous: The thesaurus that this one updates; None for any that is in `output`. Its
            verdicts are kept, and its exported pairs stay in the export while they remain probable.
        fit_weights: "cilin", or a file of synonym classes in its format, to fit `char_weight`
            and `radical_weight` on.
        parser: The name or path of a spaCy pipeline. It implies dependency contexts.
        device: The device on which the vectors are trained: "auto", "cpu" or "cuda".
        threads: The thread count; None for all cores.
        ray: The address of a Ray cluster; None to run locally.
        progress: The listener for progress events.
        **settings: `method`, `contexts`, `measure`, `min_count`, `top`, `classes`,
            `drop_relations`, `char_weight`, `radical_weight` and `seed`, as on the command line,
            and the input options of `prepare`.

    Returns:
        The thesaurus, with its verdicts. Those that `output` already has are always kept.

    Raises:
        SettingError: If a setting is unknown, invalid or incompatible with another, or `prior`
            cannot be loaded.
        InputError: If an input file cannot be used, the corpus has too few frequent words, or
            `vectors` lacks more than a tenth of them.
        StoreError: If `vectors` or `previous` cannot be loaded, or `output` cannot be written.
        TrainingError: If training the vectors diverges.
        ClusterError: If the cluster cannot be reached or fails.
    """
    read_options = ReadOptions.pop_from_kwargs(settings)
    thesaurus_settings = ThesaurusSettings.from_preset(preset, **settings)
    if parser is not None:
        if thesaurus_settings.contexts == "window":
            raise SettingError(
                f"parser={parser} requires dependency contexts, but contexts is window"
            )
        thesaurus_settings = replace(thesaurus_settings, contexts="dependency")
        load_parser(str(parser))
    model = None if vectors is None else _load_vectors(vectors, thesaurus_settings)
    if model is not None:
        read_options = replace(read_options, base_rules=model.rules)
    if preset or model is not None:  # a new term would have no vector in the model
        read_options = read_options.disable_default_discovery()
    trains_vectors = thesaurus_settings.uses_vectors and model is None
    if device == "cuda" and not trains_vectors:
        raise SettingError(
            "device=cuda requires method blend or synonym without vectors, "
            "since only training uses a GPU"
        )
    if prior is not None and not trains_vectors:
        raise SettingError(
            f"prior={prior} requires method synonym or blend without vectors; "
            "to use vectors, give prior when you train them"
        )
    prior_source = None if prior is None else resolve_prior(prior)
    weight_fitter = None
    if fit_weights is not None:
        weight_fitter = _create_weight_fitter(fit_weights, thesaurus_settings)
    normalisation = read_options.resolve_rules().normalisation
    previous_thesaurus = _load_previous(previous, output)
    imports = []
    if previous is not None and previous_thesaurus is not None:
        imports.append((previous, previous_thesaurus.review.list_records()))
    if review is not None:
        imports.append((review, read_review(review)))
    merged_review, imported_records = plan_imports(output, imports, normalisation)
    read_options = apply_term_verdicts(read_options, merged_review)

    with open_run_context(
        output,
        Thesaurus.kind,
        threads=threads,
        ray=ray,
        device=device if trains_vectors else None,
        progress=progress,
    ) as context:
        executor, progress = context.executor, context.progress
        encoded_corpus = context.read_corpus(corpus, read_options)
        token_count = int(encoded_corpus.counts.sum())
        is_parsed = bool(encoded_corpus.syntax and encoded_corpus.syntax.has_heads)
        has_default_min_count = thesaurus_settings.min_count is None
        thesaurus_settings = thesaurus_settings.resolve_defaults(
            token_count, is_parsed=is_parsed, is_tagged=bool(encoded_corpus.syntax)
        )
        if previous_thesaurus is not None and has_default_min_count:
            thesaurus_settings = keep_previous_min_count(thesaurus_settings, previous_thesaurus)
        if thesaurus_settings.contexts == "dependency" and (parser or not is_parsed):
            assert thesaurus_settings.min_count
            check_vocabulary_size(encoded_corpus, thesaurus_settings.min_count)
            encoded_corpus = _parse_corpus(encoded_corpus, parser, context)
        entries, contexts = build_context_matrix(
            encoded_corpus, thesaurus_settings, executor, context.output_directory, progress
        )
        if trains_vectors:
            model = train_vectors(encoded_corpus, thesaurus_settings, context, prior_source)
        if model is None:
            ranking = rank_by_context_similarity(
                entries, contexts, thesaurus_settings, weight_fitter, executor, progress
            )
        else:
            ranking = rank_by_classifiers(
                entries, contexts, thesaurus_settings, model, executor, progress
            )
        arrays = ranking.scorer_arrays | build_term_arrays(entries.words, encoded_corpus)
        if (
            previous_thesaurus is not None
            and previous_thesaurus.has_relations
            and "relations" in arrays
        ):
            lexicon = Lexicon({"word": entries.words}, encoded_corpus.rules.normalisation)
            arrays |= build_previous_arrays(previous_thesaurus, lexicon)
        ranking = ranking._replace(scorer_arrays=arrays)
        artifact = build_artifact(entries, contexts, ranking, [], token_count)
        if output is None or context.writer is None:
            return Thesaurus(pack_records(artifact, imported_records))
        write_thesaurus(context.writer, output, artifact, imported_records)
        return Thesaurus.load(output)
