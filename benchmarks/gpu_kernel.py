"""Time the stages of one GPU step at the paper's settings: sampling, upload and the kernels.

The kernels are timed for several launch configurations, including the engine's own.
"""

import argparse
from functools import partial
from itertools import product
from unittest import mock

import numpy as np
from gpu_workload import Workload, measure_seconds
from markdown_table import print_header, print_row

import hanvec
from hanvec.training.engines.cuda import engine as engine_module
from hanvec.training.engines.cuda.discovery import find_gpu
from hanvec.training.engines.cuda.engine import COMPILER_OPTIONS, CudaEngine
from hanvec.training.engines.cuda.rate_limits import RowContention
from hanvec.training.models.settings import Settings

WARP_COUNTS = (4, 8)
PROGRAMS_PER_MULTIPROCESSOR = (1, 2, 4)
INITIAL_WEIGHT_SCALE = 0.05


def create_engine(workload: Workload, settings: Settings) -> CudaEngine:
    """Return an engine with random weights, since arithmetic on zeros can be faster."""
    contention = RowContention.from_plan(workload.plan, workload.statistics, settings.epochs)
    engine = CudaEngine(workload.plan, settings.dim, contention)
    rng = np.random.default_rng(0)
    for weights in (engine.input_weights, engine.output_weights):
        weights[:] = INITIAL_WEIGHT_SCALE * rng.standard_normal(weights.shape, np.float32)
    engine.upload_weights()
    return engine


def measure_kernel_seconds(workload: Workload, settings: Settings) -> float:
    """Return the time of both kernels on a batch that is already on the GPU."""
    engine = create_engine(workload, settings)
    parameters = engine._build_launch_parameters(workload.batch)
    device_batch, entries = engine._upload_batch(workload.batch)
    position_count = len(workload.batch.word_ids)
    return measure_seconds(
        partial(
            engine._launch_kernels, parameters, device_batch, position_count, entries, settings.lr
        )
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", nargs="+")
    corpus = hanvec.prepare(parser.parse_args().corpus)
    settings = Settings.from_preset("paper")
    workload = Workload.from_corpus(corpus, settings)

    def print_stage(label: str, seconds: float) -> None:
        print_row(label, [[1e3 * seconds, workload.token_count / seconds / 1e6]])

    print(f"{find_gpu()}; one step of {workload.token_count:,} tokens\n")
    print_header(["Milliseconds", "M tokens/s"])
    print_stage("Sampling, one thread", measure_seconds(workload.sample_batch))
    upload_batch = partial(create_engine(workload, settings)._upload_batch, workload.batch)
    print_stage("Upload, one thread", measure_seconds(upload_batch))
    print_stage("Kernels", measure_kernel_seconds(workload, settings))
    for warp_count, program_count in product(WARP_COUNTS, PROGRAMS_PER_MULTIPROCESSOR):
        with (
            mock.patch.dict(COMPILER_OPTIONS, num_warps=warp_count),
            mock.patch.object(engine_module, "_PROGRAMS_PER_MULTIPROCESSOR", program_count),
        ):
            label = f"Kernels, {warp_count} warps, {program_count} programs per multiprocessor"
            print_stage(label, measure_kernel_seconds(workload, settings))


if __name__ == "__main__":
    main()
