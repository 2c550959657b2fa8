"""The order of the corpus's chunks, the release of its pages, and the learning-rate decay."""

import numpy as np
import pytest

from hanvec.training import schedule as schedule_module
from hanvec.training.models.settings import Settings
from hanvec.training.schedule import Schedule

# The number of chunks of 1,024 tokens in the corpus of the fixture `schedule`.
CHUNK_COUNT = 977


@pytest.fixture
def schedule():
    return Schedule(np.zeros(1_000_000, np.int32), Settings(epochs=2, lr=0.1))


def test_each_epoch_has_every_chunk_in_a_new_order(schedule):
    first_order, second_order = (
        np.concatenate([step.chunk_indices for step in schedule.list_steps(epoch_index)]).tolist()
        for epoch_index in (0, 1)
    )
    assert sorted(first_order) == sorted(second_order) == list(range(CHUNK_COUNT))
    assert first_order != second_order != sorted(second_order)


def test_mapped_pages_are_released_every_64_chunks(schedule, monkeypatch):
    released_arrays = []
    monkeypatch.setattr(schedule_module, "release_mapped_pages", released_arrays.append)
    for step in schedule.list_steps(0):
        schedule.load_step_input(step)
    assert len(released_arrays) == CHUNK_COUNT // 64


def test_learning_rate_decays_linearly(schedule):
    assert schedule.get_learning_rate(0, 0) == 0.1
    assert schedule.get_learning_rate(1, 0) == pytest.approx(0.05)
    assert 0 < schedule.get_learning_rate(1, schedule.batches_per_epoch - 1) < 0.001
