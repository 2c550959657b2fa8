"""The CUDA engine, which keeps a model on the GPU and accepts batches from any thread."""

import threading
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
import triton
from numpy.typing import NDArray

from hanvec.core.errors import SettingError
from hanvec.training.engines.base import Batch, Loss
from hanvec.training.engines.cuda.arrays import BatchEntries, DeviceBatch, DeviceModel
from hanvec.training.engines.cuda.entries import WORDS_PER_PROGRAM, gather_entries
from hanvec.training.engines.cuda.kernel import train_batch
from hanvec.training.engines.cuda.kernel_config import KernelConfig
from hanvec.training.engines.cuda.rate_limits import RowContention
from hanvec.training.engines.cuda.weights import MirroredMatrix, estimate_weight_bytes
from hanvec.training.engines.packed_plan import PackedPlan
from hanvec.training.models.plan import Plan

COMPILER_OPTIONS = {"num_warps": 4, "enable_fp_fusion": True}

_PROGRAMS_PER_MULTIPROCESSOR = 2
# The multiprocessor count that is assumed under Triton's interpreter.
_INTERPRETER_MULTIPROCESSOR_COUNT = 4
# 16 bytes, in int32 elements.
_ALIGNMENT_ELEMENTS = 4
_BYTES_PER_ENTRY = 16
_RESERVED_BATCH_BYTES = 500_000_000


def check_gpu_memory(plan: Plan, dim: int, free_bytes: int) -> None:
    """Raise SettingError if training `plan` with `dim` needs more than `free_bytes` on the GPU."""
    entry_count = sum(len(term.rows_by_word.rows) + plan.word_count for term in plan.terms)
    required_bytes = (
        estimate_weight_bytes(plan, dim) + _BYTES_PER_ENTRY * entry_count + _RESERVED_BATCH_BYTES
    )
    if required_bytes > free_bytes:
        raise SettingError(
            f"{plan.word_count:,} words with dim={dim} need about {required_bytes / 1e9:.1f} GB on "
            f"the GPU, and {free_bytes / 1e9:.1f} GB is free; lower dim, raise min_count, "
            "or use device='cpu'"
        )


def build_plan_arrays(plan: Plan) -> dict[str, NDArray[Any]]:
    """Return the fields of `DeviceModel` that describe `plan`, as contiguous host arrays."""
    packed_plan = PackedPlan.from_plan(plan, first_input_row=0)
    terms = packed_plan.terms
    term_indices = np.tile(np.arange(len(terms), dtype=np.int8), plan.word_count)
    return {
        "entry_offsets": packed_plan.entry_offsets.astype(np.int32),
        "entry_rows": packed_plan.entries["row"].astype(np.int32),
        "entry_weights": packed_plan.entries["weight"].copy(),
        "entry_term_indices": np.repeat(term_indices, np.diff(packed_plan.entry_offsets)),
        "head_index": terms["head_index"].astype(np.int32),
        "is_first_in_head": terms["is_first_in_head"].astype(np.int32),
        "from_target": terms["from_target"].copy(),
        "weight_in_head": terms["weight_in_head"].copy(),
        "learning_rate_factor": terms["learning_rate_factor"].copy(),
    }


def _get_batch_layout(batch: Batch) -> tuple[int, int, int]:
    """Return the block size, group size and negative count, which are constant within a run."""
    return batch.block_size, batch.group_size, batch.negative_ids.shape[1]


@dataclass
class _LaunchParameters:
    """The arguments of the training kernel that are the same for all batches of one layout."""

    batch_layout: tuple[int, int, int]
    program_count: int
    model: DeviceModel
    kernel_config: KernelConfig
    """It is replaced by one with narrower tiles if the kernel exceeds the GPU's resources."""


class CudaEngine:
    """The `Engine` for an NVIDIA GPU.

    With TRITON_INTERPRET=1 it runs on the CPU, one program at a time. The constructor raises
    SettingError if the model does not fit in the GPU's memory.
    """

    def __init__(self, plan: Plan, dim: int, contention: RowContention) -> None:
        self._plan = plan
        self._dim = dim
        self._contention = contention
        if triton.knobs.runtime.interpret:
            self._device = torch.device("cpu")
            multiprocessor_count = _INTERPRETER_MULTIPROCESSOR_COUNT
        else:
            self._device = torch.device("cuda", torch.cuda.current_device())
            multiprocessor_count = torch.cuda.get_device_properties().multi_processor_count
            torch.cuda.empty_cache()
            check_gpu_memory(plan, dim, free_bytes=torch.cuda.mem_get_info()[0])
        self._max_program_count = _PROGRAMS_PER_MULTIPROCESSOR * multiprocessor_count
        self._device_module = torch.get_device_module(self._device)

        self._input_matrix = MirroredMatrix(plan.input_row_count, dim, self._device)
        self._output_matrix = MirroredMatrix(plan.word_count, dim, self._device)
        self.input_weights = self._input_matrix.host_array
        self.output_weights = self._output_matrix.host_array
        plan_arrays = build_plan_arrays(plan)
        self._entry_count_by_word = np.diff(plan_arrays["entry_offsets"][:: len(plan.terms)])
        self._plan_tensors = {name: self._to_device(array) for name, array in plan_arrays.items()}

        self._stream_by_thread: dict[int, Any] = defaultdict(
            partial(self._device_module.Stream, self._device)
        )
        self._launch_lock = threading.Lock()
        self._last_launch_event = self._device_module.Event()
        self._launch_parameters: _LaunchParameters | None = None

    def flush_updates(self) -> None:
        """Wait until every stream has finished."""
        self._device_module.synchronize(self._device)

    def download_weights(self) -> None:
        """Copy the weights from the GPU to the host."""
        self.flush_updates()
        self._input_matrix.copy_to_host()
        self._output_matrix.copy_to_host()

    def upload_weights(self) -> None:
        """Copy the weights from the host to the GPU."""
        self._input_matrix.copy_to_device()
        self._output_matrix.copy_to_device()
        self.flush_updates()

    def _to_device(self, array: NDArray[Any]) -> torch.Tensor:
        return torch.from_numpy(array).to(self._device)

    def _build_launch_parameters(self, batch: Batch) -> _LaunchParameters:
        program_count = self._contention.get_program_count(
            batch.block_size, self._max_program_count
        )
        max_input_rates, max_output_rates = self._contention.compute_max_learning_rates(
            concurrent_example_count=(program_count - 1) * batch.block_size
        )
        model = DeviceModel(
            input_weights=self._input_matrix.device_tensor,
            output_weights=self._output_matrix.device_tensor,
            max_input_learning_rates=self._to_device(max_input_rates),
            max_output_learning_rates=self._to_device(max_output_rates),
            **self._plan_tensors,
        )
        kernel_config = KernelConfig.from_plan(self._plan, self._dim, batch)
        return _LaunchParameters(_get_batch_layout(batch), program_count, model, kernel_config)

    def _upload_batch(self, batch: Batch) -> tuple[DeviceBatch, BatchEntries]:
        """Copy `batch` to the GPU in one transfer, and allocate its entries, uninitialised."""
        entry_offsets = np.zeros(len(batch.word_ids) + 1, np.int32)
        np.cumsum(self._entry_count_by_word.take(batch.word_ids), out=entry_offsets[1:])
        host_arrays = (
            np.array([len(batch.target_positions)], np.int32),
            batch.target_positions,
            batch.context_starts,
            batch.context_stops,
            batch.negative_ids.ravel(),
            batch.word_ids,
            entry_offsets,
        )
        # Triton compiles a kernel for each combination of pointer alignments, so all are aligned.
        padded_sizes = [
            -(-len(array) // _ALIGNMENT_ELEMENTS) * _ALIGNMENT_ELEMENTS for array in host_arrays
        ]
        staging_buffer = torch.empty(
            sum(padded_sizes), dtype=torch.int32, pin_memory=self._device.type == "cuda"
        )
        for array, segment in zip(host_arrays, staging_buffer.split(padded_sizes), strict=True):
            segment.numpy()[: len(array)] = array
        device_buffer = staging_buffer.to(self._device, non_blocking=True)
        *batch_tensors, offsets_tensor = device_buffer.split(padded_sizes)

        allocate_entries = partial(torch.empty, int(entry_offsets[-1]), device=self._device)
        entries = BatchEntries(
            offsets=offsets_tensor,
            rows=allocate_entries(dtype=torch.int32),
            weights=allocate_entries(dtype=torch.float32),
            keys=allocate_entries(dtype=torch.int32),
        )
        return DeviceBatch(*batch_tensors), entries

    def _launch_kernels(
        self,
        parameters: _LaunchParameters,
        batch: DeviceBatch,
        position_count: int,
        entries: BatchEntries,
        learning_rate: float,
    ) -> torch.Tensor:
        """Queue both kernels, and return the tensor of each program's loss and prediction count."""
        results = torch.empty((parameters.program_count, 2), device=self._device)
        gather_entries[triton.cdiv(position_count, WORDS_PER_PROGRAM),](
            parameters.model,
            batch.word_ids,
            position_count,
            entries,
            parameters.kernel_config.term_count,
            WORDS_PER_PROGRAM,
        )
        self._last_launch_event.wait()
        while True:
            try:
                train_batch[parameters.program_count,](
                    parameters.model,
                    batch,
                    entries,
                    learning_rate,
                    results,
                    parameters.kernel_config,
                    **COMPILER_OPTIONS,
                )
                break
            except triton.OutOfResources:  # The size of shared memory differs between GPUs.
                parameters.kernel_config = parameters.kernel_config.halve_tile_width()
        self._last_launch_event.record()
        return results

    def train_batch(self, batch: Batch, learning_rate: float, thread_index: int = 0) -> Loss:
        """Run stochastic gradient descent on `batch`, and return its loss.

        Each `thread_index` has its own CUDA stream. Raises SettingError if the kernel does not fit
        in the GPU's shared memory.
        """
        if not len(batch.target_positions):
            return Loss(0, 0)
        with self._device_module.stream(self._stream_by_thread[thread_index]):
            device_batch, entries = self._upload_batch(batch)
            # Transfers may overlap, but training kernels are serialised. Otherwise more examples
            # would be concurrent than the learning-rate limits assume.
            with self._launch_lock:
                parameters = self._launch_parameters
                if parameters is None or parameters.batch_layout != _get_batch_layout(batch):
                    parameters = self._launch_parameters = self._build_launch_parameters(batch)
                results = self._launch_kernels(
                    parameters, device_batch, len(batch.word_ids), entries, learning_rate
                )
            return Loss(*results.cpu().numpy().sum(0, np.float64).tolist())
