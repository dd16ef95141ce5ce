"""Plain voting among short answers."""

from collections import Counter
from collections.abc import Iterable, Sequence

from claimcut.graph_server import answer_key
from claimcut.solvers.parsing import Answer


def select_majority(answers: Sequence[Answer]) -> Answer:
    """Return the most common answer, the earliest on a tie. An abstention is a vote; a failure is not."""
    counts = count_votes(answers)
    return max(answers, key=lambda answer: 0 if answer.failure else counts[answer_key(answer.text or "")])


def count_votes(answers: Sequence[Answer]) -> Counter[str]:
    return Counter(answer_key(answer.text or "") for answer in answers if not answer.failure)


def count_votes_needed(counts: Iterable[int], remaining_count: int) -> int:
    """Return the fewest further votes, at most `remaining_count`, after which the leader could be unbeatable."""
    first, second, *_ = [*sorted(counts, reverse=True), 0, 0]
    return max(0, min(remaining_count, (remaining_count - first + second) // 2 + 1))
