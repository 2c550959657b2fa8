"""The CUDA training kernel, for any plan. Each program trains a contiguous range of the batch.

In this package, `config` is a `KernelConfig`. A slot is a pair of a term and an example of a
block, and a candidate is an output row that the block scores. Shapes are written with `slots`,
`candidates`, `chunk` and `columns` for its `slot_count`, `candidate_count`, `entry_chunk_size` and
`tile_width`.
"""

import triton
import triton.language as tl

from hanvec.training.engines.cuda.arrays import BatchEntries, DeviceBatch, DeviceModel
from hanvec.training.engines.cuda.negatives import compute_loss_gradients, list_candidates
from hanvec.training.engines.cuda.rows import add_to_rows, load_rows
from hanvec.training.engines.cuda.windows import locate_windows, pool_inputs, scatter_gradients


@triton.jit
def _load_tile(
    model: DeviceModel,
    entries: BatchEntries,
    block: tl.tuple,
    tile: tl.tensor,
    config: tl.constexpr,
) -> tl.tuple:
    """Read one column tile of the weights that `block` uses.

    Returns:
        Each slot's weighted mean of input rows: float16, (slots, columns).
        The candidates' output rows: float16, (candidates, columns).
        The factor from each slot's sum to its mean, or 0 if it has no rows: float32, (slots,).
    """
    windows, term, output_rows, output_mask = block
    sums, total_weights = pool_inputs(model, entries, windows, tile, config)
    scales = tl.where(
        total_weights > 0,
        tl.load(model.weight_in_head + term) / tl.maximum(total_weights, 1e-9),
        0.0,
    )
    means = (sums * scales[:, None]).to(tl.float16)
    return means, load_rows(model.output_weights, output_rows, output_mask, tile, config), scales


@triton.jit
def _update_tile(
    model: DeviceModel,
    entries: BatchEntries,
    block: tl.tuple,
    tile: tl.tensor,
    tile_values: tl.tuple,
    logit_gradients: tl.tensor,
    learning_rate: tl.tensor,
    config: tl.constexpr,
) -> None:
    """Update one column tile of the output and input rows that `block` uses.

    `tile_values` is the result of `_load_tile`. `logit_gradients` is float16, (slots, candidates).
    """
    windows, term, output_rows, output_mask = block
    means, outputs, scales = tile_values
    output_rates = tl.minimum(learning_rate, tl.load(model.max_output_learning_rates + output_rows))
    output_deltas = tl.dot(tl.trans(logit_gradients), means) * output_rates[:, None]
    add_to_rows(model.output_weights, output_rows, output_mask, tile, output_deltas, config)
    update_factors = tl.load(model.learning_rate_factor + term) * tl.where(
        (1 << term) & config.divides_gradient_bits != 0, scales, 1.0
    )
    slot_gradients = (tl.dot(logit_gradients, outputs) * update_factors[:, None]).to(tl.float16)
    scatter_gradients(model, entries, windows, tile, slot_gradients, learning_rate, config)


@triton.jit
def _train_block(
    model: DeviceModel,
    batch: DeviceBatch,
    entries: BatchEntries,
    first_example: tl.tensor,
    learning_rate: tl.tensor,
    config: tl.constexpr,
) -> tl.tuple:
    """Train the block that starts at `first_example`.

    Returns each slot's loss, and 1 for each slot that counts as a prediction: float32, (slots,).
    """
    slots = tl.arange(0, config.slot_count)
    example = slots % config.block_size
    term = tl.minimum(slots // config.block_size, config.term_count - 1)
    slot_mask = (slots < config.term_count * config.block_size) & (
        first_example + example < batch.example_count
    )
    windows = locate_windows(
        model, batch, entries, first_example + example, term, slot_mask, config
    )
    output_rows, output_mask, labels = list_candidates(batch, first_example, example, config)
    block = windows, term, output_rows, output_mask

    # Tile 0 is loaded last and updated first, so a row with a single tile is loaded only once.
    logits = tl.zeros((config.slot_count, config.candidate_count), tl.float32)
    for tile in range(1, config.tile_count):
        tile_values = _load_tile(model, entries, block, tile, config)
        logits = tl.dot(tile_values[0], tl.trans(tile_values[1]), logits)
    first_tile_values = _load_tile(model, entries, block, 0, config)
    logits = tl.dot(first_tile_values[0], tl.trans(first_tile_values[1]), logits)
    has_inputs = first_tile_values[2] > 0
    if config.has_multi_term_head:
        # Each slot receives the sum of the logits of all terms of its head.
        prediction = tl.load(model.head_index + term) * config.block_size + example
        is_same_prediction = (prediction[:, None] == prediction[None, :]) & slot_mask[:, None]
        logits = tl.dot(is_same_prediction.to(tl.float16), logits.to(tl.float16))
        has_inputs = tl.max((is_same_prediction & has_inputs[None, :]).to(tl.int32), 1) > 0

    logit_gradients, losses = compute_loss_gradients(
        logits, tl.where(has_inputs[:, None], labels, 0).to(tl.float32)
    )
    _update_tile(
        model, entries, block, 0, first_tile_values, logit_gradients, learning_rate, config
    )
    for tile in range(1, config.tile_count):
        tile_values = _load_tile(model, entries, block, tile, config)
        _update_tile(
            model, entries, block, tile, tile_values, logit_gradients, learning_rate, config
        )
    is_prediction = (has_inputs & (tl.load(model.is_first_in_head + term) != 0)).to(tl.float32)
    return is_prediction * losses, is_prediction


@triton.jit
def train_batch(
    model: DeviceModel,
    batch: DeviceBatch,
    entries: BatchEntries,
    learning_rate: tl.tensor,
    results: tl.tensor,
    config: tl.constexpr,
) -> None:
    """Update the weights of `model` with `batch`, whose `entries` have been gathered.

    `results` is float32 with shape (program count, 2), and receives each program's summed loss and
    prediction count. The class of each other argument documents its arrays.
    """
    program, example_count = tl.program_id(0), tl.load(batch.example_count)
    batch = DeviceBatch(
        example_count,
        batch.target_positions,
        batch.context_starts,
        batch.context_stops,
        batch.negative_ids,
        batch.word_ids,
    )
    examples_per_program = (
        tl.cdiv(example_count, config.block_size * tl.num_programs(0)) * config.block_size
    )
    first_example = program * examples_per_program
    stop_example = tl.minimum((program + 1) * examples_per_program, example_count)
    loss_sums = tl.zeros((config.slot_count,), tl.float32)
    prediction_counts = tl.zeros((config.slot_count,), tl.float32)
    while first_example < stop_example:
        losses, is_prediction = _train_block(
            model, batch, entries, first_example, learning_rate, config
        )
        loss_sums += losses
        prediction_counts += is_prediction
        first_example += config.block_size
        tl.debug_barrier()  # Makes this block's updates visible to the program's next block.
    tl.store(results + 2 * program, tl.sum(loss_sums))
    tl.store(results + 2 * program + 1, tl.sum(prediction_counts))
