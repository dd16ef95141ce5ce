"""Correction for testing several arms at once."""

from collections.abc import Sequence


def adjust_holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down adjustment, in the order given.

    >>> adjust_holm([0.04, 0.01])
    [0.04, 0.02]
    """
    adjusted = [1.0] * len(p_values)
    running_maximum = 0.0
    for position, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        running_maximum = max(running_maximum, (len(p_values) - position) * p_values[index])
        adjusted[index] = min(1.0, running_maximum)
    return adjusted
