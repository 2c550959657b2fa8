"""The devices that training runs on, each with its batch sizes, memory estimate and trainer.

Engines are imported on first use, because they load their compilers, PyTorch or Ray.
"""

import math
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Protocol, cast

from hanvec.core.errors import SettingError
from hanvec.core.types import DeviceName
from hanvec.core.validation import check_choice, resolve_thread_count
from hanvec.parallel.executor import LocalExecutor
from hanvec.training.engines.base import Batch
from hanvec.training.engines.cuda.discovery import find_gpu
from hanvec.training.models.plan import Plan
from hanvec.training.models.row_load import SamplingStatistics
from hanvec.training.models.settings import Settings
from hanvec.training.sampling.base import SamplingDistribution
from hanvec.training.sampling.cpu import CpuSampler
from hanvec.training.trainer import LocalTrainer, Trainer

if TYPE_CHECKING:
    from hanvec.parallel.ray_executor import RayExecutor

_MAX_CPU_BLOCK_SIZE = 48
# A GPU takes a few milliseconds for this many examples, which amortises the launch overhead.
_GPU_EXAMPLES_PER_STEP = 400_000
_MAX_GPU_SAMPLER_THREADS = 12


class Device(Protocol):
    """The hardware of a run. Get one from `select_device`."""

    thread_count: int
    """The number of threads that sample batches and pass them to the engine, in each worker."""
    gpu_name: str | None
    worker_count: int | None
    """None unless the device is a cluster."""

    def estimate_host_bytes(self, plan: Plan, dim: int) -> int:
        """Return the size of the weights in host memory."""

    def get_max_block_size(self, plan: Plan, settings: Settings) -> int:
        """Return the largest `Batch.block_size` that suits the engine."""

    def get_preferred_steps_per_epoch(self, statistics: SamplingStatistics) -> float:
        """Return the number of engine calls that an epoch should take; infinity for no limit."""

    def create_trainer(
        self, plan: Plan, settings: Settings, distribution: SamplingDistribution
    ) -> Trainer:
        """Return a trainer with zero weights. The caller must close it."""


def _create_cpu_trainer(
    plan: Plan, settings: Settings, distribution: SamplingDistribution, thread_count: int
) -> LocalTrainer[Batch]:
    from hanvec.training.engines.cpu.engine import CpuEngine

    engine = CpuEngine(plan, settings.dim, thread_count)
    return LocalTrainer(engine, CpuSampler(distribution), settings, thread_count)


@dataclass
class CpuDevice:
    """The `Device` for this machine's CPU cores."""

    thread_count: int
    gpu_name: str | None = None
    worker_count: int | None = None

    def estimate_host_bytes(self, plan: Plan, dim: int) -> int:
        from hanvec.training.engines.cpu.engine import estimate_weight_bytes

        return estimate_weight_bytes(plan, dim, self.thread_count)

    def get_max_block_size(self, plan: Plan, settings: Settings) -> int:
        return _MAX_CPU_BLOCK_SIZE

    def get_preferred_steps_per_epoch(self, statistics: SamplingStatistics) -> float:
        return math.inf

    def create_trainer(
        self, plan: Plan, settings: Settings, distribution: SamplingDistribution
    ) -> Trainer:
        return _create_cpu_trainer(plan, settings, distribution, self.thread_count)


class ClusterDevice(CpuDevice):
    """The `Device` for a Ray cluster, in which each worker runs a CPU engine."""

    def __init__(self, executor: "RayExecutor") -> None:
        super().__init__(executor.threads_per_worker, worker_count=executor.get_worker_count())
        self._executor = executor

    def create_trainer(
        self, plan: Plan, settings: Settings, distribution: SamplingDistribution
    ) -> Trainer:
        from hanvec.training.distributed.trainer import DistributedTrainer

        trainer_factory = partial(
            _create_cpu_trainer, plan, settings, distribution, self.thread_count
        )
        return DistributedTrainer(
            self._executor, trainer_factory, plan, settings.dim, distribution.statistics
        )


@dataclass
class CudaDevice:
    """The `Device` for one NVIDIA GPU, whose batches are sampled on the CPU."""

    thread_count: int
    gpu_name: str | None
    worker_count: int | None = None

    def estimate_host_bytes(self, plan: Plan, dim: int) -> int:
        from hanvec.training.engines.cuda.weights import estimate_weight_bytes

        return estimate_weight_bytes(plan, dim)

    def get_max_block_size(self, plan: Plan, settings: Settings) -> int:
        from hanvec.training.engines.cuda.kernel_config import get_max_block_size

        return get_max_block_size(plan, settings.share_negatives, settings.negative)

    def get_preferred_steps_per_epoch(self, statistics: SamplingStatistics) -> float:
        return statistics.examples_per_epoch / _GPU_EXAMPLES_PER_STEP

    def create_trainer(
        self, plan: Plan, settings: Settings, distribution: SamplingDistribution
    ) -> Trainer:
        from hanvec.training.engines.cuda.engine import CudaEngine
        from hanvec.training.engines.cuda.rate_limits import RowContention

        assert settings.epochs
        contention = RowContention.from_plan(plan, distribution.statistics, settings.epochs)
        engine = CudaEngine(plan, settings.dim, contention)
        return LocalTrainer(engine, CpuSampler(distribution), settings, self.thread_count)


def select_device(
    name: DeviceName, threads: int | None, cluster_executor: LocalExecutor | None = None
) -> Device:
    """Return the device to train on.

    Args:
        name: "cpu", "cuda" or "auto". "auto" selects the CPU, because the CUDA engine has not been
            benchmarked on a GPU.
        threads: The thread count; None for all cores.
        cluster_executor: The `RayExecutor` to train on; None to train on this machine.

    Raises:
        SettingError: If `name` or `threads` is invalid, or if `name` is "cuda" and either no GPU is
            usable or a cluster is given.
    """
    check_choice("device", name, DeviceName)
    if cluster_executor:
        if name == "cuda":
            raise SettingError("a Ray cluster trains on CPUs; set device='cuda' or ray, not both")
        return ClusterDevice(cast("RayExecutor", cluster_executor))
    thread_count = resolve_thread_count(threads)
    if name == "cuda":
        return CudaDevice(min(thread_count, _MAX_GPU_SAMPLER_THREADS), find_gpu())
    return CpuDevice(thread_count)
