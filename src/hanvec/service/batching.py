"""Batching of the requests that arrive while all worker threads are busy.

A search is bound by memory bandwidth, so one scan for several queries costs little more than a scan
for one.
"""

import asyncio
from collections.abc import Callable

import anyio


class RequestBatcher[Request, Response]:
    """Groups queued requests into batches. It adds no delay: an idle thread starts a batch of one.

    Args:
        batch_handler: Returns one response for each request, in order. It runs in a worker thread.
        thread_limiter: Limits the number of batches that run concurrently.
    """

    def __init__(
        self,
        batch_handler: Callable[[list[Request]], list[Response]],
        thread_limiter: anyio.CapacityLimiter,
    ) -> None:
        self._batch_handler = batch_handler
        self._thread_limiter = thread_limiter
        self._pending_requests: list[Request] = []
        self._pending_task: asyncio.Task[list[Response]] | None = None

    async def submit_request(self, request: Request) -> Response:
        """Add `request` to the next batch, and return its response when that batch completes."""
        index = len(self._pending_requests)
        self._pending_requests.append(request)
        if self._pending_task is None:
            self._pending_task = asyncio.create_task(self._run_pending_batch())
        # Shielded, so that cancelling one request does not cancel the others in its batch.
        responses = await asyncio.shield(self._pending_task)
        return responses[index]

    async def _run_pending_batch(self) -> list[Response]:
        async with self._thread_limiter:
            batch = self._pending_requests
            self._pending_requests = []
            self._pending_task = None
            return await anyio.to_thread.run_sync(self._batch_handler, batch)
