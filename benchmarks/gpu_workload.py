"""The batch and the timer that the GPU benchmarks share."""

import statistics
import time
from collections.abc import Callable
from typing import NamedTuple, Self

import torch
import triton

from hanvec.corpus.corpus import Corpus
from hanvec.training.devices import CudaDevice
from hanvec.training.engines.base import Batch
from hanvec.training.models.architectures import build_plan
from hanvec.training.models.plan import Plan
from hanvec.training.models.row_load import SamplingStatistics
from hanvec.training.models.settings import Settings
from hanvec.training.models.user_tables import UserTables
from hanvec.training.models.vocabulary import Vocabulary, WordVocabulary
from hanvec.training.sampling.base import SamplingDistribution
from hanvec.training.sampling.cpu import CpuSampler
from hanvec.training.schedule import Schedule

# With TRITON_INTERPRET=1 the benchmarks run on the CPU, which tests them but measures nothing.
TORCH_DEVICE = "cpu" if triton.knobs.runtime.interpret else "cuda"
REPEAT_COUNT = 1 if triton.knobs.runtime.interpret else 15


class Workload(NamedTuple):
    """The first step of a GPU run."""

    plan: Plan
    statistics: SamplingStatistics
    batch: Batch
    token_count: int
    """The number of vocabulary words in the step, before subsampling."""
    sample_batch: Callable[[], object]
    """Repeats the host's work of loading and sampling `batch`."""

    @classmethod
    def from_corpus(cls, corpus: Corpus, settings: Settings) -> Self:
        words = WordVocabulary.from_corpus(corpus, settings)
        settings = settings.resolve_defaults(words.corpus_token_count)
        vocabulary = Vocabulary.from_words(
            words, corpus.rules.normalisation, settings, UserTables({}, [])
        )
        plan = build_plan(vocabulary, settings)
        device = CudaDevice(thread_count=1, gpu_name=None)
        max_block_size = device.get_max_block_size(plan, settings)
        distribution = SamplingDistribution.from_vocabulary(words, settings, max_block_size)
        steps_per_epoch = device.get_preferred_steps_per_epoch(distribution.statistics)
        schedule = Schedule(corpus.ids, settings, steps_per_epoch)
        first_step = schedule.list_steps(0)[0]

        def sample_batch() -> tuple[Batch, int]:
            step_input = schedule.load_step_input(first_step)
            return CpuSampler(distribution).sample_batch(step_input.token_ids, step_input.seed)

        return cls(plan, distribution.statistics, *sample_batch(), sample_batch)


def measure_seconds(function: Callable[[], object]) -> float:
    """Return the median time of `function` and the GPU work that it queues, after one warm-up."""
    durations = []
    for _ in range(1 + REPEAT_COUNT):
        start_time = time.perf_counter()
        function()
        torch.get_device_module(TORCH_DEVICE).synchronize()
        durations.append(time.perf_counter() - start_time)
    return statistics.median(durations[1:])
