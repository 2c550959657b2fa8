"""Test the CUDA engine's learning-rate limits on the CPU, by emulating its stale updates.

python benchmarks/stale_updates.py CORPUS --preset paper --epochs 3

A kernel launch gives each program a contiguous range of the batch. In the emulation, the programs
advance in rounds of one block each, and all blocks of a round read the weights as they were before
that round. That is the most staleness that programs of equal speed can have.
"""

import argparse
from dataclasses import dataclass

import numpy as np
from gold_scores import compute_gold_scores
from markdown_table import print_header, print_row
from numba import njit

import hanvec
from hanvec.core.errors import TrainingError
from hanvec.evaluation.datasets import DEFAULT_SETS
from hanvec.training.devices import CudaDevice, Device, select_device
from hanvec.training.engines.base import Batch, Loss
from hanvec.training.engines.cuda.rate_limits import RowContention
from hanvec.training.engines.packed_plan import PackedPlan
from hanvec.training.loop import run_training
from hanvec.training.models.plan import Plan
from hanvec.training.models.settings import Settings
from hanvec.training.models.user_tables import UserTables
from hanvec.training.sampling.base import SamplingDistribution
from hanvec.training.sampling.cpu import CpuSampler
from hanvec.training.trainer import LocalTrainer, Trainer

# Two programs on each of an H100's 132 multiprocessors.
DEFAULT_PROGRAM_COUNT = 264
FAST_MATH = {"reassoc", "contract"}


@njit(inline="always")
def list_window_positions(batch: Batch, example: int, term: np.void) -> range:
    """Return the positions that `term` reads for `example`, which may include the target's."""
    if term.from_context:
        return range(batch.context_starts[example], batch.context_stops[example])
    return range(batch.target_positions[example], batch.target_positions[example] + 1)


@njit(inline="always")
def list_entries(
    plan: PackedPlan, batch: Batch, example: int, term_index: int, position: int
) -> range:
    """Return the indices of the entries that the word at `position` adds to one term's mean."""
    if position == batch.target_positions[example] and not plan.terms[term_index].from_target:
        return range(0, 0)
    index = batch.word_ids[position] * len(plan.terms) + term_index
    return range(np.int64(plan.entry_offsets[index]), np.int64(plan.entry_offsets[index + 1]))


@njit(inline="always")
def get_candidate(batch: Batch, example: int, candidate_index: int) -> int:
    """Return the target of `example` for index 0, and its negatives for the later indices."""
    if candidate_index == 0:
        return batch.word_ids[batch.target_positions[example]]
    return batch.negative_ids[example // batch.group_size, candidate_index - 1]


@njit(inline="always")
def add_scaled(destination: np.ndarray, factor: float, source: np.ndarray) -> None:
    for column in range(len(source)):
        destination[column] += np.float32(factor) * source[column]


@njit(fastmath=FAST_MATH)
def train_round(
    plan: PackedPlan,
    batch: Batch,
    examples: np.ndarray,
    inputs: np.ndarray,
    outputs: np.ndarray,
    input_rates: np.ndarray,
    output_rates: np.ndarray,
) -> tuple[float, int]:
    """Compute the gradients of all `examples` (int64), apply them, and return the loss and count.

    `inputs` and `outputs` are the float32 weights. `input_rates` and `output_rates` hold the
    learning rate of each of their rows.
    """
    candidate_count = 1 + batch.negative_ids.shape[1]
    example_count, head_count = len(examples), np.int64(plan.head_count)
    hidden = np.zeros((example_count, head_count, inputs.shape[1]), np.float32)
    hidden_gradients = np.zeros_like(hidden)
    logit_gradients = np.zeros((example_count, head_count, candidate_count), np.float32)
    has_inputs = np.zeros((example_count, head_count), np.bool_)
    scales = np.zeros((len(examples), len(plan.terms)), np.float32)
    loss = 0.0
    for index in range(len(examples)):
        example = examples[index]
        for term_index, term in enumerate(plan.terms):
            term_sum = np.zeros(inputs.shape[1], np.float32)
            total_weight = 0.0
            for position in list_window_positions(batch, example, term):
                for entry_index in list_entries(plan, batch, example, term_index, position):
                    entry = plan.entries[entry_index]
                    add_scaled(term_sum, entry.weight, inputs[entry.row])
                    total_weight += entry.weight
            if total_weight:
                scales[index, term_index] = term.weight_in_head / total_weight
                add_scaled(hidden[index, term.head_index], scales[index, term_index], term_sum)
                has_inputs[index, term.head_index] = True
        for head in np.flatnonzero(has_inputs[index]):
            for candidate_index in range(candidate_count):
                row = get_candidate(batch, example, candidate_index)
                if candidate_index and row == get_candidate(batch, example, 0):
                    continue
                logit = np.float32(0)
                for column in range(outputs.shape[1]):
                    logit += hidden[index, head, column] * outputs[row, column]
                label = -1 if candidate_index else 1
                loss += np.logaddexp(0, -label * logit)
                gradient = label / (1 + np.exp(label * logit))
                logit_gradients[index, head, candidate_index] = gradient
                add_scaled(hidden_gradients[index, head], gradient, outputs[row])

    for index, example in enumerate(examples):
        for candidate_index in range(candidate_count):
            row = get_candidate(batch, example, candidate_index)
            for head in range(head_count):
                step = output_rates[row] * logit_gradients[index, head, candidate_index]
                add_scaled(outputs[row], step, hidden[index, head])
        for term_index, term in enumerate(plan.terms):
            for position in list_window_positions(batch, example, term):
                for entry_index in list_entries(plan, batch, example, term_index, position):
                    entry = plan.entries[entry_index]
                    step = input_rates[entry.row] * term.learning_rate_factor
                    if term.divides_gradient:
                        step *= entry.weight * scales[index, term_index]
                    add_scaled(inputs[entry.row], step, hidden_gradients[index, term.head_index])
    return loss, has_inputs.sum()


class StaleEngine:
    """An `Engine` that applies updates with the staleness of `program_count` GPU programs."""

    def __init__(
        self, plan: Plan, dim: int, program_count: int, max_learning_rates: list[np.ndarray]
    ) -> None:
        self._packed_plan = PackedPlan.from_plan(plan, first_input_row=0)
        self._program_count = program_count
        self._max_learning_rates = max_learning_rates
        self.input_weights = np.zeros((plan.input_row_count, dim), np.float32)
        self.output_weights = np.zeros((plan.word_count, dim), np.float32)

    def train_batch(self, batch: Batch, learning_rate: float, thread_index: int = 0) -> Loss:
        example_count = len(batch.target_positions)
        round_count = -(-example_count // (self._program_count * batch.block_size))
        schedule_shape = self._program_count, round_count, batch.block_size
        schedule = np.arange(np.prod(schedule_shape)).reshape(schedule_shape)
        weights = self.input_weights, self.output_weights
        rates = [np.minimum(limits, learning_rate) for limits in self._max_learning_rates]
        totals = np.zeros(2)
        for examples in schedule.swapaxes(0, 1):
            valid_examples = examples[examples < example_count]
            totals += train_round(self._packed_plan, batch, valid_examples, *weights, *rates)
        return Loss(*totals.tolist())

    def flush_updates(self) -> None:
        """Do nothing: `train_batch` updates the host weights directly."""

    download_weights = upload_weights = flush_updates


@dataclass
class EmulatedDevice(CudaDevice):
    """A `Device` with the CUDA engine's schedule and block size, and a `StaleEngine`."""

    max_program_count: int = DEFAULT_PROGRAM_COUNT
    limits_rates: bool = True

    def create_trainer(
        self, plan: Plan, settings: Settings, distribution: SamplingDistribution
    ) -> Trainer:
        contention = RowContention.from_plan(plan, distribution.statistics, settings.epochs)
        block_size = distribution.block_size
        program_count = contention.get_program_count(block_size, self.max_program_count)
        concurrent_example_count = (program_count - 1) * block_size if self.limits_rates else 0
        limits = contention.compute_max_learning_rates(concurrent_example_count)
        engine = StaleEngine(plan, settings.dim, program_count, limits)
        return LocalTrainer(engine, CpuSampler(distribution), settings, thread_count=1)


def measure_run(corpus: hanvec.Corpus, settings: Settings, device: Device) -> list[float]:
    """Return 100 times the final loss and the gold-set scores; all are NaN if training diverges."""
    try:
        model = run_training(corpus, settings, UserTables({}, []), None, device, hanvec.Progress())
    except TrainingError:
        return [np.nan] * (1 + len(DEFAULT_SETS))
    final_loss = model.training_data.history[-1]["losses"][-1]
    return [100 * final_loss, *compute_gold_scores(model)[: len(DEFAULT_SETS)]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", nargs="+")
    parser.add_argument("--preset")
    parser.add_argument("--model")
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--seeds", type=int, default=3, help="the number of runs per row")
    parser.add_argument("--programs", type=int, default=DEFAULT_PROGRAM_COUNT)
    args = parser.parse_args()

    corpus = hanvec.prepare(args.corpus)
    devices = {
        "CPU engine": select_device("cpu", None),
        "Stale, with limits": EmulatedDevice(1, None, max_program_count=args.programs),
        "Stale, without limits": EmulatedDevice(
            1, None, max_program_count=args.programs, limits_rates=False
        ),
    }
    all_settings = [
        Settings.from_preset(args.preset, model=args.model, epochs=args.epochs, seed=seed)
        for seed in range(1, args.seeds + 1)
    ]
    print_header(["Final loss x 100", *DEFAULT_SETS])
    for label, device in devices.items():
        print_row(label, [measure_run(corpus, settings, device) for settings in all_settings])


if __name__ == "__main__":
    main()
