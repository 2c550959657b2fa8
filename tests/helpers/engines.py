"""Plans, batches and engines for every model, over a small vocabulary of edge cases."""

import numpy as np

from hanvec.text.normalisation import Normalisation
from hanvec.training.engines.base import Batch
from hanvec.training.engines.cpu.engine import CpuEngine
from hanvec.training.engines.cuda.rate_limits import RowContention
from hanvec.training.engines.reference import ReferenceEngine
from hanvec.training.models.architectures import build_plan
from hanvec.training.models.settings import Settings
from hanvec.training.models.user_tables import UserTables
from hanvec.training.models.vocabulary import Vocabulary, WordVocabulary

# Includes words with one character, a repeated character, some Han characters, and none.
WORDS = "照片 河 看看 沙发 GDP A股 照相机 河流 疾病 ok 发照 机".split()
NON_COMPOSITIONAL_WORD = "沙发"

# Each variant is a dictionary of setting overrides.
JWE_VARIANTS = [
    *(
        {"parts": parts, "parts_from": source}
        for parts in ("components", "radicals")
        for source in ("context", "target", "both")
    ),
    {"parts": "none"},
]
BASELINE_VARIANTS = [
    *({"model": model} for model in ("cbow", "skipgram", "cwe", "mge")),
    {"model": "cwe", "char_positions": True},
]
ALL_VARIANTS = [*JWE_VARIANTS, *BASELINE_VARIANTS, {"word_gain": 3}, {"gradient": "undivided"}]


def format_test_id(overrides):
    return "-".join(map(str, overrides.values()))


def build_test_plan(overrides):
    """Return the vocabulary of WORDS, and its plan for the paper's settings with `overrides`."""
    settings = Settings.from_preset("paper", **overrides)
    counts = np.arange(len(WORDS), 0, -1)
    words = WordVocabulary(WORDS, counts, counts, np.arange(len(WORDS), dtype=np.int32))
    user_tables = UserTables({}, [NON_COMPOSITIONAL_WORD])
    vocabulary = Vocabulary.from_words(words, Normalisation(), settings, user_tables)
    return vocabulary, build_plan(vocabulary, settings)


def generate_random_batch(
    rng, example_count, group_size=1, block_size=1, negative_count=3, is_skipgram=False
):
    """Return a batch with random text from WORDS, and random targets, windows and negatives."""
    position_count = max(example_count, 6)
    targets = rng.integers(position_count, size=example_count)
    if is_skipgram:
        starts = (targets + rng.integers(1, 4, example_count)) % position_count
        stops = starts + 1
    else:
        starts = np.maximum(targets - rng.integers(1, 4, example_count), 0)
        stops = np.minimum(targets + rng.integers(2, 5, example_count), position_count)
    word_ids = rng.integers(len(WORDS), size=position_count)
    group_count = -(-example_count // group_size)
    negative_ids = rng.integers(len(WORDS), size=(group_count, negative_count))
    arrays = map(np.int32, (word_ids, targets, starts, stops, negative_ids))
    return Batch(*arrays, group_size, block_size)


def create_engines(device, overrides, dim, rng, thread_count=1, weight_scale=1.0, contention=None):
    """Return the engine for `device` and the reference engine, with the same random weights.

    Without `contention`, a CUDA engine runs a single program.
    """
    _, plan = build_test_plan(overrides)
    if device == "cpu":
        engine = CpuEngine(plan, dim, thread_count)
    else:
        from hanvec.training.engines.cuda.engine import CudaEngine

        single_program = RowContention(1, np.ones(plan.input_row_count), np.ones(plan.word_count))
        engine = CudaEngine(plan, dim, contention or single_program)
    reference = ReferenceEngine(plan, dim, updates_outputs_per_block=device == "cuda")
    for weights, reference_weights in [
        (engine.input_weights, reference.input_weights),
        (engine.output_weights, reference.output_weights),
    ]:
        values = rng.normal(scale=weight_scale * dim**-0.25, size=weights.shape)
        weights[:] = reference_weights[:] = values
    engine.upload_weights()
    return engine, reference


def assert_weights_close(engine, reference, tolerance=1e-4):
    engine.download_weights()
    np.testing.assert_allclose(engine.input_weights, reference.input_weights, atol=tolerance)
    np.testing.assert_allclose(engine.output_weights, reference.output_weights, atol=tolerance)
