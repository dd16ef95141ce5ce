"""The tasks' scorers, under the registry names that `inspect score LOG` resolves."""

from collections.abc import Callable

from inspect_ai.scorer import Scorer

from claimcut.inspect_compat import register_task_scorer
from claimcut.scorers.answers import answer, graph
from claimcut.scorers.long_answers import citations
from claimcut.scorers.screen.scorer import grounding
from claimcut.scorers.streams import memory
from claimcut.scorers.verdicts import correction, verdict, verdict_graph

_TASK_SCORERS = {
    factory: register_task_scorer(factory)
    for factory in (answer, citations, graph, grounding, memory, correction, verdict, verdict_graph)
}


def build_task_scorers(*factories: Callable[[], Scorer]) -> dict[str, Scorer]:
    """Return a task's scorers, keyed by the names of their `factories`."""
    return {factory.__name__: _TASK_SCORERS[factory]() for factory in factories}
