"""The output layer of a block: every slot is scored against every candidate, and labels mask them.

The module `kernel` defines slots, candidates and the notation for shapes.
"""

import triton
import triton.language as tl

from hanvec.training.engines.cuda.arrays import DeviceBatch


@triton.jit
def list_candidates(
    batch: DeviceBatch, first_example: tl.tensor, example: tl.tensor, config: tl.constexpr
) -> tl.tuple:
    """List the output rows of the block at `first_example`: its targets, then its negatives.

    `example` is each slot's example, relative to the block: int32, (slots,).

    Returns:
        The output rows: int32, (candidates,).
        Whether each candidate is valid: bool, (candidates,).
        The labels: int32, (slots, candidates); 1 for the slot's target, -1 for a negative of its
        group that differs from that target, and otherwise 0.
    """
    candidates = tl.arange(0, config.candidate_count)
    is_target = candidates < config.block_size
    negative_indices = candidates - config.block_size
    # For a target, its example. For a negative, the first example of its group.
    candidate_examples = tl.where(
        is_target, candidates, negative_indices // config.negative_count * config.group_size
    )
    mask = (candidate_examples < config.block_size) & (
        first_example + candidate_examples < batch.example_count
    )
    positions = tl.load(batch.target_positions + first_example + candidates, mask & is_target, 0)
    negative_pointers = (
        batch.negative_ids
        + first_example // config.group_size * config.negative_count
        + negative_indices
    )
    rows = tl.load(tl.where(is_target, batch.word_ids + positions, negative_pointers), mask, 0)

    slot_positions = tl.load(
        batch.target_positions + tl.minimum(first_example + example, batch.example_count - 1)
    )
    equals_target = rows[None, :] == tl.load(batch.word_ids + slot_positions)[:, None]
    is_group_negative = (
        tl.where(is_target, -1, candidate_examples)[None, :]
        == (example - example % config.group_size)[:, None]
    )
    labels = tl.where(
        candidates[None, :] == example[:, None],
        1,
        tl.where(is_group_negative & ~equals_target, -1, 0),
    )
    return rows, mask, labels


@triton.jit
def compute_loss_gradients(logits: tl.tensor, labels: tl.tensor) -> tl.tuple:
    """Compute the logistic loss of `logits` and `labels`, both float32, (slots, candidates).

    Returns:
        The derivative of the log-likelihood with respect to each logit: float16, same shape.
        Each slot's loss: float32, (slots,).
    """
    negative_margins = -labels * logits
    odds = tl.exp(-tl.abs(negative_margins))
    gradients = labels * tl.where(negative_margins > 0, 1.0, odds) / (1 + odds)
    # Masking by multiplication propagates a NaN logit to the loss, where the trainer detects it.
    losses = labels * labels * (tl.maximum(negative_margins, 0.0) + tl.log(1 + odds))
    return gradients.to(tl.float16), tl.sum(losses, 1)
