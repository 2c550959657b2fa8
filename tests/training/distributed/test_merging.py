"""Computing, merging and applying the workers' deltas, without a cluster."""

import numpy as np
import pytest

from hanvec.training.distributed.deltas import ReplicaWeights
from hanvec.training.distributed.merging import DeltaMerger

ROW_COUNT = 300
DIM = 10
# As in an engine, the rows of a replica are padded.
PADDED_DIM = 16
ALL_ROWS = np.arange(ROW_COUNT, dtype=np.int32)


def synchronise_replicas(worker_updates, cumulative_step_size):
    """Return the weights after replicas that start from zero make `worker_updates` and merge."""
    replicas = []
    for update in worker_updates:
        replica = ReplicaWeights(np.zeros((ROW_COUNT, PADDED_DIM), np.float32)[:, :DIM])
        replica.local_weights[:] = update
        replicas.append(replica)
    merged_deltas = DeltaMerger(DIM, len(replicas)).merge_deltas(
        [replica.compute_deltas(ALL_ROWS) for replica in replicas],
        np.full(ROW_COUNT, cumulative_step_size, np.float32),
    )
    for replica in replicas:
        replica.apply_deltas(merged_deltas)
    weights = replicas[0].synchronised_weights
    assert all(np.array_equal(replica.local_weights, weights) for replica in replicas)
    return weights


def generate_updates(worker_count):
    return np.random.default_rng(0).normal(size=(worker_count, ROW_COUNT, DIM))


def test_deltas_contain_only_changed_rows():
    replica = ReplicaWeights(np.zeros((ROW_COUNT, DIM), np.float32))
    replica.local_weights[[2, 7], [0, 9]] = 1e-20
    assert replica.compute_deltas(ALL_ROWS).rows.tolist() == [2, 7]
    assert replica.compute_deltas(ALL_ROWS[3:]).rows.tolist() == [7]
    assert not synchronise_replicas(np.zeros((2, ROW_COUNT, DIM)), 1).any()


def test_single_worker_update_is_preserved_to_bfloat16_precision():
    updates = generate_updates(worker_count=1)
    np.testing.assert_allclose(synchronise_replicas(updates, 50), updates[0], rtol=2**-8)


@pytest.mark.parametrize(("cumulative_step_size", "reduce"), [(1e-4, np.sum), (1e4, np.mean)])
def test_rare_rows_receive_sum_and_frequent_rows_receive_mean(cumulative_step_size, reduce):
    updates = generate_updates(worker_count=5)
    weights = synchronise_replicas(updates, cumulative_step_size)
    np.testing.assert_allclose(weights, reduce(updates, 0), atol=0.05)


def test_intermediate_step_size_averages_only_principal_direction():
    updates = 0.01 * generate_updates(worker_count=4)
    updates[:, :, 3] = 1
    weights = synchronise_replicas(updates, cumulative_step_size=10)
    np.testing.assert_allclose(weights[:, 3], 1, atol=0.05)
    assert np.linalg.norm(weights[:, 4:]) > 2.5 * np.linalg.norm(updates.mean(0)[:, 4:])
