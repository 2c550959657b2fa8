"""Upper bounds on the GPU throughput of JWE at the paper's settings, from memory traffic alone."""

import argparse

import numpy as np
import torch
import triton
import triton.language as tl
from gpu_workload import TORCH_DEVICE, Workload, measure_seconds

import hanvec
from hanvec.training.engines.base import Batch
from hanvec.training.engines.cuda.kernel_config import get_row_stride
from hanvec.training.engines.packed_plan import PackedPlan
from hanvec.training.models.plan import Plan
from hanvec.training.models.settings import Settings

ROWS_PER_PROGRAM = 8
BANDWIDTH_TEST_FLOAT_COUNT = 1 << 29


@triton.jit
def load_and_update_rows(
    weights: tl.tensor,
    rows: tl.tensor,
    dim: tl.constexpr,
    row_stride: tl.constexpr,
    rows_per_program: tl.constexpr,
) -> None:
    """Load each of `rows` (int32) from `weights` (float32), and atomically add to it."""
    columns = tl.arange(0, 256)[None, :]
    row_indices = tl.load(
        rows + tl.program_id(0) * rows_per_program + tl.arange(0, rows_per_program)
    )
    pointers = weights + row_indices[:, None] * row_stride + columns
    values = tl.load(pointers, columns < dim, cache_modifier=".cg")
    tl.atomic_add(pointers, values * 1e-9, columns < dim, sem="relaxed")


def list_accessed_rows(batch: Batch, plan: Plan) -> np.ndarray:
    """Return the rows that each block of `batch` loads and updates, in order.

    The output rows are numbered first, and the input rows follow them.
    """
    packed_plan = PackedPlan.from_plan(plan, first_input_row=plan.word_count)
    word_offsets = packed_plan.entry_offsets[:: len(plan.terms)]
    entry_rows = packed_plan.entries["row"]
    row_lists = []
    for first_example in range(0, len(batch.target_positions), batch.block_size):
        example_slice = slice(first_example, first_example + batch.block_size)
        negative_group_slice = slice(
            example_slice.start // batch.group_size, example_slice.stop // batch.group_size
        )
        position_slice = slice(
            batch.context_starts[example_slice].min(), batch.context_stops[example_slice].max()
        )
        for word_id in batch.word_ids[position_slice]:
            row_lists.append(entry_rows[word_offsets[word_id] : word_offsets[word_id + 1]])
        row_lists.append(batch.word_ids[batch.target_positions[example_slice]])
        row_lists.append(batch.negative_ids[negative_group_slice].ravel())
    return np.concatenate(row_lists).astype(np.int32)


def measure_bandwidth() -> float:
    """Return the bytes per second that the GPU reads and writes when it copies a large tensor."""
    tensor = torch.rand(BANDWIDTH_TEST_FLOAT_COUNT, device=TORCH_DEVICE)
    return 2 * tensor.nbytes / measure_seconds(tensor.clone)


def measure_access_seconds(rows: np.ndarray, plan: Plan, dim: int) -> float:
    """Return the time that the GPU takes to load and atomically update `rows`."""
    row_stride = get_row_stride(dim)
    device_rows = torch.from_numpy(rows).to(TORCH_DEVICE)
    weights = torch.rand((plan.word_count + plan.input_row_count, row_stride), device=TORCH_DEVICE)
    launch_kernel = load_and_update_rows[len(rows) // ROWS_PER_PROGRAM,]
    return measure_seconds(
        lambda: launch_kernel(weights, device_rows, dim, row_stride, ROWS_PER_PROGRAM)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="+")
    corpus = hanvec.prepare(parser.parse_args().corpus)
    settings = Settings.from_preset("paper")
    plan, _, batch, token_count, _ = Workload.from_corpus(corpus, settings)
    rows = list_accessed_rows(batch, plan)

    rows_per_token = len(rows) / token_count
    bytes_per_token = 2 * np.float32().nbytes * settings.dim * rows_per_token
    print(f"Per token: {rows_per_token:.1f} rows, {bytes_per_token / 1e3:.1f} KB read and written")

    bandwidth = measure_bandwidth()
    tokens_per_second = bandwidth / bytes_per_token
    print(f"GPU memory, {bandwidth / 1e12:.2f} TB/s: {tokens_per_second / 1e6:.0f}M tokens/s")

    tokens_per_second = token_count / measure_access_seconds(rows, plan, settings.dim)
    print(f"The kernel's loads and atomic adds alone: {tokens_per_second / 1e6:.0f}M tokens/s")


if __name__ == "__main__":
    main()
