"""Batched iteration, which speeds up the loading of many rows."""

from collections.abc import Iterable, Iterator
from itertools import batched, chain

BATCH_SIZE = 256


def prefetch_items[T](items: Iterable[T]) -> Iterator[T]:
    """Yield `items`, computed in batches. One stage of a pipeline then runs at a time, which suits the CPU's caches."""
    return chain.from_iterable(batched(items, BATCH_SIZE, strict=False))
