"""Random choices that stay the same in every version of Python."""

import random
from collections.abc import Iterable, Sequence


class SeededRandom:
    """Builds every choice on `random()`, the only method whose sequence Python guarantees across versions."""

    def __init__(self, seed: str) -> None:
        self._random = random.Random(seed).random

    def draw_bernoulli(self, probability: float) -> bool:
        return self._random() < probability

    def choice[T](self, items: Sequence[T]) -> T:
        return items[int(self._random() * len(items))]

    def permute[T](self, items: Iterable[T]) -> list[T]:
        return sorted(items, key=lambda _: self._random())
