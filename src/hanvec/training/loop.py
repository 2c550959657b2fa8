"""One training run, from an encoded corpus to a model."""

import hashlib
from contextlib import closing
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from hanvec.core.arrays import Float32Array, iter_slices
from hanvec.core.errors import SettingError, TrainingError
from hanvec.core.progress import Epoch, Outline, Progress
from hanvec.core.warnings import warn_caller
from hanvec.corpus.corpus import Corpus
from hanvec.numeric.linalg import normalise_rows
from hanvec.parallel.memory import get_available_bytes
from hanvec.training.checkpoints import (
    CheckpointOptions,
    Checkpoints,
    TrainingState,
    compute_digest,
)
from hanvec.training.continuation import WeightRegulariser
from hanvec.training.devices import Device
from hanvec.training.engines.base import Weights
from hanvec.training.models.architectures import build_plan
from hanvec.training.models.plan import Plan
from hanvec.training.models.settings import Settings
from hanvec.training.models.user_tables import UserTables
from hanvec.training.readout.count_vectors import estimate_count_vector_bytes
from hanvec.training.readout.encoders import PriorSource
from hanvec.training.readout.pipeline import Readout, compute_plain_vectors, compute_readout
from hanvec.training.readout.prior import encode_vocabulary
from hanvec.training.run_inputs import RunInputs, resolve_inputs
from hanvec.training.sampling.base import SamplingDistribution
from hanvec.training.schedule import Schedule
from hanvec.training.signals import defer_signals
from hanvec.training.trainer import Trainer
from hanvec.vectors.model import Model, TrainingData

# The memory of Python, the compiler and the segmenter.
_FIXED_OVERHEAD_BYTES = 300 << 20
# The memory of a word's strings and row lists.
_OVERHEAD_BYTES_PER_WORD = 1000
# The vectors have collapsed if the mean cosine among the most frequent words exceeds the maximum.
_COLLAPSE_CHECK_WORD_COUNT = 500
_MAX_MEAN_COSINE = 0.95


def _build_run_config(run: RunInputs, prior_name: str | None) -> dict[str, Any]:
    """Return the values that identify a run, under the keys of the checkpoint format."""
    base_model_digest = None
    if run.base_model is not None:
        base_model_digest = hashlib.sha256(run.base_model.norms.data).hexdigest()
    run_config = run.settings.to_dict() | {
        "corpus": run.corpus.fingerprint,
        "script": run.corpus.rules.normalisation.script,
        "tables": compute_digest(run.user_tables.to_dict()),
        "earlier model": base_model_digest,
    }
    if stop_words := run.corpus.rules.stop_words:
        run_config["stop words"] = compute_digest(stop_words)
    if prior_name is not None:
        run_config["prior"] = prior_name
    return run_config


def _estimate_array_bytes(run: RunInputs, plan: Plan, device: Device) -> int:
    """Return the host memory of the weights and the read-out."""
    dim = run.settings.dim
    vector_bytes = np.float32().nbytes * dim * len(plan.readout_rows)
    if run.settings.readout == "blend":
        vector_bytes += estimate_count_vector_bytes(run.words.counts_in_corpus, dim)
    return device.estimate_host_bytes(plan, dim) + vector_bytes


def _estimate_peak_bytes(run: RunInputs, plan: Plan, device: Device) -> int:
    """Return the peak host memory of the whole process."""
    overhead_bytes = _OVERHEAD_BYTES_PER_WORD * plan.word_count + _FIXED_OVERHEAD_BYTES
    return _estimate_array_bytes(run, plan, device) + overhead_bytes


def _check_host_memory(run: RunInputs, plan: Plan, device: Device) -> None:
    """Raise SettingError if the arrays that are yet to be allocated exceed the available memory."""
    available_bytes = get_available_bytes()
    if _estimate_array_bytes(run, plan, device) > available_bytes:
        raise SettingError(
            f"{plan.word_count:,} words with dim={run.settings.dim} need about "
            f"{_estimate_peak_bytes(run, plan, device) / 1e9:.1f} GB of memory, and "
            f"{available_bytes / 1e9:.1f} GB is free; lower dim or raise min_count"
        )


def _build_outline(run: RunInputs, plan: Plan, device: Device, schedule: Schedule) -> Outline:
    names = run.vocabulary.lexicon.names
    return Outline(
        forms=run.corpus.forms,
        tokens=run.words.corpus_token_count,
        words=len(names["word"]),
        characters=len(names["char"]),
        components=len(names["component"]),
        model=run.settings.label,
        epochs=schedule.epoch_count,
        threads=device.thread_count,
        gpu=device.gpu_name,
        workers=device.worker_count,
        memory_bytes=_estimate_peak_bytes(run, plan, device),
    )


def _initialise_weights(
    weights: Weights, schedule: Schedule, regulariser: WeightRegulariser | None
) -> None:
    """Draw the input rows as word2vec does, and then copy any rows that a base model has."""
    rng = np.random.default_rng(schedule.derive_seed())
    row_count, dim = weights.inputs.shape
    for span in iter_slices(row_count):
        weights.inputs[span] = (rng.random(weights.inputs[span].shape, np.float32) - 0.5) / dim
    if regulariser:
        regulariser.copy_base_weights(weights)


def _should_pause(checkpoints: Checkpoints | None, pending_signals: list[int]) -> bool:
    return bool(pending_signals or (checkpoints and checkpoints.is_due()))


def _finish_epoch(
    trainer: Trainer,
    regulariser: WeightRegulariser | None,
    state: TrainingState,
    progress: Progress,
) -> TrainingState:
    """Regularise the weights, report the epoch, and return the initial state of the next epoch."""
    if regulariser:
        with trainer.edit_weights() as weights:
            regulariser.interpolate_weights(weights)
    mean_loss = state.loss_sum / max(state.prediction_count, 1)
    progress.finished(Epoch(state.epoch_index + 1, mean_loss, state.elapsed_seconds))
    return TrainingState([*state.epoch_losses, mean_loss])


def _train_epochs(
    trainer: Trainer,
    schedule: Schedule,
    state: TrainingState,
    regulariser: WeightRegulariser | None,
    progress: Progress,
    checkpoints: Checkpoints | None,
) -> TrainingState:
    """Train from `state` to the end of `schedule`, and return the final state.

    A checkpoint is saved whenever one is due, and before a signal is delivered.
    """
    # The outer loop resumes training if the handler of a deferred signal does not raise.
    while state.epoch_index < schedule.epoch_count:
        # Signals stay deferred between epochs too, so that every signal is preceded by a save.
        with defer_signals(enabled=checkpoints is not None) as pending_signals:
            should_pause = partial(_should_pause, checkpoints, pending_signals)
            is_interrupted = False
            while state.epoch_index < schedule.epoch_count and not is_interrupted:
                trainer.train_epoch(schedule, state, progress, should_pause)
                if state.batch_count == schedule.batches_per_epoch:
                    state = _finish_epoch(trainer, regulariser, state, progress)
                # Read before the save, so that a later signal gets a save in the next iteration.
                is_interrupted = bool(pending_signals)
                if checkpoints and should_pause():
                    checkpoints.save(state, trainer.download_weights())
    return state


def _train_weights(
    run: RunInputs, plan: Plan, device: Device, progress: Progress, checkpoints: Checkpoints | None
) -> tuple[Weights, TrainingState]:
    """Train from the run's checkpoint or from new weights, and return the final weights and state.

    The engine, sampler and regulariser are local, so their memory is freed before the read-out.
    """
    settings = run.settings
    # This is the run's first Numba kernel, and the compiler would swallow a KeyboardInterrupt.
    with defer_signals():
        max_block_size = device.get_max_block_size(plan, settings)
        distribution = SamplingDistribution.from_vocabulary(run.words, settings, max_block_size)
    steps_per_epoch = device.get_preferred_steps_per_epoch(distribution.statistics)
    schedule = Schedule(run.corpus.ids, settings, steps_per_epoch)
    regulariser = None
    if run.base_model is not None:
        regulariser = WeightRegulariser(run.base_model, run.words, run.vocabulary, plan, settings)

    with closing(device.create_trainer(plan, settings, distribution)) as trainer:
        with trainer.edit_weights() as weights:
            state = checkpoints.restore_weights(weights) if checkpoints else None
            if state is None:
                _initialise_weights(weights, schedule, regulariser)
        progress.outlined(_build_outline(run, plan, device, schedule))
        if state is None:
            state = TrainingState()
        else:
            progress.resumed(state.epoch_index * run.words.corpus_token_count + state.token_count)
        state = _train_epochs(trainer, schedule, state, regulariser, progress, checkpoints)
        return trainer.download_weights(), state


def _check_trained_vectors(
    word_vectors: Float32Array, epoch_losses: list[float], settings: Settings
) -> None:
    """Raise TrainingError if the vectors are untrained or not finite."""
    if not any(epoch_losses):
        raise TrainingError(
            f"no line has two words left after subsampling with sample={settings.sample:g}, so "
            "there were no training examples; give sentences or paragraphs, not one word per line, "
            "or raise sample"
        )
    if not all(np.isfinite(word_vectors[span]).all() for span in iter_slices(len(word_vectors))):
        raise TrainingError(
            f"training diverged with lr={settings.lr:g}, and no model was saved; lower lr"
        )


def _warn_if_collapsed(word_vectors: Float32Array, settings: Settings) -> None:
    frequent_vectors = normalise_rows(word_vectors[:_COLLAPSE_CHECK_WORD_COUNT])
    # The squared norm of the mean of unit vectors equals their mean pairwise cosine.
    mean_cosine = np.square(frequent_vectors.mean(0)).sum()
    if mean_cosine > _MAX_MEAN_COSINE:
        warn_caller(
            f"the most frequent words have nearly the same vector (mean cosine {mean_cosine:.2f}) "
            f"with epochs={settings.epochs}; raise epochs, add text, or use the default settings",
        )


def _build_model(
    run: RunInputs,
    readout: Readout,
    weights: Weights,
    epoch_losses: list[float],
    prior_name: str | None,
    thread_count: int,
) -> Model:
    """Return the model with the vectors of `readout`, and the state for continued training."""
    base_training_data = None if run.base_model is None else run.base_model.training_data
    base_history = base_training_data.history if base_training_data else []
    history_record = {
        "corpus": run.corpus.fingerprint,
        "tokens": run.words.corpus_token_count,
        "losses": epoch_losses,
    }
    training_data = TrainingData(
        input_weights=weights.inputs,
        output_weights=weights.outputs,
        rules=run.corpus.rules,
        parts_table=run.user_tables.parts_by_character,
        non_compositional=run.user_tables.non_compositional_words,
        history=[*base_history, history_record],
        count_vectors=readout.count_vectors,
        word_priors=readout.word_priors,
    )
    return Model.from_vectors(
        run.vocabulary.lexicon,
        readout.vectors,
        run.words.counts,
        run.settings.to_dict(),
        training_data=training_data,
        prior_name=prior_name,
        prior_vocabulary=readout.prior_vocabulary,
        thread_count=thread_count,
    )


def run_training(
    corpus: Corpus,
    settings: Settings,
    user_tables: UserTables,
    base_model: Model | None,
    device: Device,
    progress: Progress,
    checkpoint_options: CheckpointOptions | None = None,
    prior_source: PriorSource | None = None,
) -> Model:
    """Train a model and return it, without saving it or deleting its checkpoint.

    Args:
        corpus: The text to train on.
        settings: The settings; those that depend on the corpus size may be unresolved.
        user_tables: The user's decompositions and non-compositional words.
        base_model: The model to continue from; None to start from random weights.
        device: The device to train on.
        progress: The listener for progress events.
        checkpoint_options: Where to save and restore checkpoints; None for no checkpoints.
        prior_source: The pretrained encoders to fuse with the trained vectors; None for none.

    Raises:
        InputError: If `corpus` has too few words.
        SettingError: If the model does not fit in memory, or an encoder cannot be loaded.
        StoreError: If the checkpoint to resume is corrupt or belongs to a different run.
        TrainingError: If training diverges or has no examples.
    """
    run = resolve_inputs(corpus, settings, user_tables, base_model)
    plan = build_plan(run.vocabulary, run.settings)
    _check_host_memory(run, plan, device)
    prior_name = prior_source.name if prior_source else None
    checkpoints = None
    if checkpoint_options:
        checkpoints = Checkpoints(
            checkpoint_options, _build_run_config(run, prior_name), corpus.rules.normalisation
        )
    prior = None
    if prior_source:
        prior = encode_vocabulary(prior_source, run.vocabulary, settings.dim, device.thread_count)
    weights, state = _train_weights(run, plan, device, progress, checkpoints)
    try:
        vectors = compute_plain_vectors(weights.inputs, plan)
        del plan  # Memory use peaks while the model is built.
        word_vectors = vectors[: len(run.words.counts)]
        _check_trained_vectors(word_vectors, state.epoch_losses, run.settings)
        with threadpool_limits(device.thread_count):
            readout = compute_readout(vectors, weights.outputs, run, prior, device.thread_count)
        del prior
        _warn_if_collapsed(word_vectors, run.settings)
        return _build_model(
            run, readout, weights, state.epoch_losses, prior_name, device.thread_count
        )
    except KeyboardInterrupt:
        if checkpoints:
            checkpoints.save(state, weights)
        raise
