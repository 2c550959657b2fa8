"""Partitioning jobs among workers of different speeds."""

import pytest

from hanvec.training.distributed.load_balancer import LoadBalancer


@pytest.mark.parametrize("job_count", [0, 1, 3, 4, 50])
def test_every_job_is_assigned_exactly_once(job_count):
    balancer = LoadBalancer(worker_count=3)
    balancer.record_timings([(5, 1.0), (0, 0.0), (1, 30.0)])
    jobs = list(range(job_count))
    partitions = balancer.partition_jobs(jobs)
    assert [job for partition in partitions for job in partition] == jobs
    assert len(partitions) == 3
    assert job_count < 3 or all(partitions)


def test_partition_sizes_track_changing_worker_speeds():
    balancer = LoadBalancer(worker_count=2)
    assert list(map(len, balancer.partition_jobs(range(40)))) == [20, 20]
    for speeds, expected_sizes in [((3, 1), [30, 10]), ((1, 3), [10, 30])]:
        for _ in range(15):
            sizes = list(map(len, balancer.partition_jobs(range(40))))
            timings = [(size, size / speed) for size, speed in zip(sizes, speeds, strict=True)]
            balancer.record_timings(timings)
        assert sizes == pytest.approx(expected_sizes, abs=1)
