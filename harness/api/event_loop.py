"""The event loop of the synchronous functions.

It has its own thread, so they also work where a loop is running, as in Jupyter. It outlives each call, so a model's
connections stay usable.
"""

import asyncio
import os
from collections.abc import Coroutine
from concurrent.futures import Future
from functools import cache
from threading import Thread
from typing import Any


def submit_coroutine[T](coroutine: Coroutine[Any, Any, T]) -> Future[T]:
    return asyncio.run_coroutine_threadsafe(coroutine, _start_loop(os.getpid()))


def run_coroutine[T](coroutine: Coroutine[Any, Any, T]) -> T:
    """Return the result of `coroutine`. A `KeyboardInterrupt` cancels it."""
    future = submit_coroutine(coroutine)
    try:
        return future.result()
    finally:
        future.cancel()


@cache
def _start_loop(process_id: int) -> asyncio.AbstractEventLoop:
    """`process_id` is the cache key, because a forked process does not inherit the thread."""
    loop = asyncio.new_event_loop()
    Thread(target=loop.run_forever, name="claimcut", daemon=True).start()
    return loop
