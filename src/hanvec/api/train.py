"""The entry point that trains a model from text."""

from dataclasses import replace
from typing import Any

from hanvec.api.context import open_run_context
from hanvec.core.errors import SettingError
from hanvec.core.paths import PathLike
from hanvec.core.progress import Progress
from hanvec.core.types import DeviceName, Preset
from hanvec.core.validation import check_range
from hanvec.corpus.corpus import Corpus
from hanvec.corpus.inputs import CorpusInput
from hanvec.corpus.options import ReadOptions
from hanvec.text.normalisation import Normalisation
from hanvec.text.rules import TokenRules
from hanvec.training.checkpoints import (
    CheckpointOptions,
    delete_checkpoints,
    read_checkpoint_normalisation,
)
from hanvec.training.continuation import derive_settings
from hanvec.training.loop import run_training
from hanvec.training.models.settings import Settings
from hanvec.training.models.user_tables import UserTables
from hanvec.training.readout.encoders import resolve_prior
from hanvec.training.signals import defer_signals
from hanvec.vectors.model import Model

_MAX_CHECKPOINT_INTERVAL_SECONDS = 1e9


def _check_checkpoint_arguments(
    output: PathLike | None, resume: bool, checkpoint_every: float | None
) -> None:
    if checkpoint_every is not None:
        check_range("checkpoint_every", checkpoint_every, 0.0, _MAX_CHECKPOINT_INTERVAL_SECONDS)
    if output is None and (resume or checkpoint_every is not None):
        raise SettingError(
            "resume and checkpoint_every require output, the directory that stores the checkpoints"
        )


def _check_inherited_arguments(
    base_model: Model, read_options: ReadOptions, **arguments: object
) -> None:
    """Raise SettingError if `read_options` change the normalisation, or `arguments` has a value."""
    normalisation = base_model.lexicon.normalisation
    for name in ("script", "case"):
        value, base_value = getattr(read_options, name), getattr(normalisation, name)
        if value not in (None, base_value):
            raise SettingError(
                f"{name} cannot change to {value!r} with from_model; "
                f"the base model has {name}={base_value!r}"
            )
    for name, value in arguments.items():
        if value:
            raise SettingError(
                f"{name}={str(value)!r} cannot be combined with from_model; "
                f"the base model determines {name}"
            )


def train(
    corpus: CorpusInput | Corpus,
    output: PathLike | None = None,
    *,
    preset: Preset | None = None,
    from_model: Model | PathLike | None = None,
    prior: PathLike | None = None,
    parts_table: PathLike | None = None,
    non_compositional: PathLike | None = None,
    resume: bool = False,
    checkpoint_every: float | None = None,
    device: DeviceName = "auto",
    threads: int | None = None,
    ray: str | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> Model:
    """Train word, character and component vectors.

    With `output`, the run saves checkpoints there, and repeating an interrupted call resumes it.

    Args:
        corpus: A path, several paths, a prepared corpus, or an iterable of sentences or of token
            lists.
        output: The directory or URL to save the model in; None to save nothing.
        preset: "paper" for the JWE paper's settings; None for hanvec's defaults.
        from_model: A model, or its path, to continue training from. Its settings other than
            `epochs`, its tokenisation rules and its tables are inherited.
        prior: A pretrained encoder to fuse with the trained vectors: "default", or the Hugging Face
            name or the directory of a model2vec or sentence-transformers model. It requires the
            extra `prior`. With None, nothing is downloaded.
        parts_table: A file of decompositions that replace the packaged ones, with lines such as
            "照 日 刀 口 灬".
        non_compositional: A file of words to train without their characters.
        resume: Raise an error, instead of restarting, if the checkpoint in `output` is from a run
            with another corpus or other settings.
        checkpoint_every: The seconds between checkpoints; None for 60, or more if saving is slow.
        device: "cpu", "cuda", or "auto", which selects the CPU.
        threads: The thread count; None for all cores. gensim's name `workers` is also accepted.
        ray: The address of a Ray cluster to run on, or "local" to start one on this machine.
        progress: The listener for progress events.
        **settings: Any of the following, where None selects the default that docs/reference.md
            lists. The options of `prepare` for reading text are accepted too: `input`, `field`,
            `encoding`, `script`, `case`, `dictionary`, `stop_words`, `discover_terms` and
            `skip_bad_lines`.

            - model: "jwe", "cbow", "skipgram", "cwe" or "mge".
            - parts: JWE's sub-characters: "components", "radicals" or "none".
            - parts_from: The words whose sub-characters predict the target in JWE: "context",
              "target" or "both".
            - char_positions: Whether CWE has a row for each position of a character in a word.
            - dim: The number of dimensions. gensim's name `vector_size` is also accepted.
            - window: The maximum distance between a target and a context word.
            - negative: The number of negatives for each target.
            - share_negatives: The number of targets that share their negatives.
            - sample: The subsampling threshold; 0 keeps every token.
            - min_count: The minimum count of a word.
            - tokens: The tokens to train: "words" (with a letter or Han character), "han" or "all".
            - epochs: The number of passes over the corpus.
            - lr: The initial learning rate. gensim's name `alpha` is also accepted.
            - word_gain: The learning-rate multiplier for JWE's word input rows.
            - gradient: Whether the gradient of a mean is "divided" among its rows, or "undivided".
            - readout: "blend", or "plain" for the word vectors of the papers.
            - seed: The random seed. With one thread, it determines the model exactly.

    Returns:
        The trained model.

    Raises:
        SettingError: If an argument is invalid or conflicts with another, the device is
            unavailable, the prior cannot be loaded, or the model does not fit in memory.
        InputError: If the corpus or a table cannot be read, or the corpus has too few words.
        StoreError: If `output` cannot be written, `from_model` or the checkpoint cannot be read, or
            `resume` is set and the checkpoint is from another run.
        TrainingError: If training diverges, or no line of the corpus has two words.
        ClusterError: If the cluster cannot be reached, or fails.
    """
    read_options = ReadOptions.pop_from_kwargs(settings)
    _check_checkpoint_arguments(output, resume, checkpoint_every)
    gensim_worker_count = settings.pop("workers", None)
    if threads is None:
        threads = gensim_worker_count

    base_model = from_model
    if preset:
        read_options = read_options.disable_default_discovery()
    if base_model is None:
        training_settings = Settings.from_preset(preset, **settings)
        user_tables = UserTables.from_files(training_settings, parts_table, non_compositional)
    else:
        if not isinstance(base_model, Model):
            base_model = Model.load(base_model, verify=True)
        _check_inherited_arguments(
            base_model,
            read_options,
            preset=preset,
            parts_table=parts_table,
            non_compositional=non_compositional,
        )
        if prior is None and (base_prior := base_model.info().get("prior")):
            raise SettingError(
                f"the base model has prior={base_prior!r}, which continued training would lose; "
                "give prior again"
            )
        training_settings = derive_settings(base_model, settings)
        user_tables = UserTables.from_model(base_model)
        read_options = replace(
            read_options,
            script=base_model.lexicon.normalisation.script,
            base_rules=base_model.rules,
        )
        if base_model.info()["history"] and not base_model.rules.discovered_terms:
            read_options = read_options.disable_default_discovery()

    prior_source = None if prior is None else resolve_prior(prior)
    with open_run_context(
        output, Model.kind, threads=threads, ray=ray, device=device, progress=progress
    ) as context:
        assert context.device
        output_directory = context.output_directory
        checkpoint_options = None
        if output_directory:
            checkpoint_options = CheckpointOptions(output_directory, resume, checkpoint_every)
            if resume and base_model is None:
                # A run that an earlier release started must tokenise its text as it did then.
                normalisation = read_checkpoint_normalisation(output_directory)
                if normalisation and normalisation.version < Normalisation().version:
                    read_options = replace(read_options, base_rules=TokenRules(normalisation))
        encoded_corpus = context.read_corpus(corpus, read_options)
        if base_model is not None:  # a prepared corpus may have another normalisation
            rules = replace(encoded_corpus.rules, normalisation=base_model.rules.normalisation)
            encoded_corpus = replace(encoded_corpus, rules=rules)
        model = run_training(
            encoded_corpus,
            training_settings,
            user_tables,
            base_model,
            context.device,
            context.progress,
            checkpoint_options,
            prior_source,
        )
        if output_directory:
            with defer_signals():
                context.save_artifact(model.artifact)
                delete_checkpoints(output_directory)
    return model
