"""Suspension of the cycle collector while many long-lived objects are created."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

MIN_PROMOTED_OBJECTS = 50_000


@contextmanager
def pause_garbage_collection(*, freeze: bool = False) -> Iterator[None]:
    """Disable the cycle collector in the block. Scanning new rows or modules would double the time to load them.

    With `freeze`, all objects are exempt from later collections too, which suits a command that keeps them until exit.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if freeze:
            gc.freeze()
        elif was_enabled and gc.get_count()[0] > MIN_PROMOTED_OBJECTS and not gc.get_freeze_count():
            # Move the new objects to the oldest generation without scanning them. That visits the whole heap once.
            gc.freeze()
            gc.unfreeze()
        if was_enabled:
            gc.enable()
