"""Batching of concurrent requests."""

import asyncio
import threading

import anyio

from hanvec.service.batching import RequestBatcher

TIMEOUT_SECONDS = 10


def test_queued_requests_share_one_batch_that_survives_a_cancellation():
    batches = []
    handler_started = threading.Event()
    handler_released = threading.Event()

    def negate_batch(batch):
        batches.append(batch)
        handler_started.set()
        handler_released.wait(TIMEOUT_SECONDS)
        return [-request for request in batch]

    async def submit_requests():
        batcher = RequestBatcher(negate_batch, anyio.CapacityLimiter(1))
        tasks = [asyncio.create_task(batcher.submit_request(1))]
        await asyncio.to_thread(handler_started.wait, TIMEOUT_SECONDS)
        tasks += [asyncio.create_task(batcher.submit_request(request)) for request in (2, 3, 4)]
        await asyncio.sleep(0)
        tasks.pop(2).cancel()
        handler_released.set()
        return await asyncio.gather(*tasks)

    assert asyncio.run(submit_requests()) == [-1, -2, -4]
    assert batches == [[1], [2, 3, 4]]
