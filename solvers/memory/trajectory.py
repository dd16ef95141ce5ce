"""One question's path through the procedure graph, and the markers that the solver leaves on it."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from claimcut.solvers.memory.procedure import Action, Transition
from claimcut.solvers.runs import ReplyKind, Run, RunRequest
from claimcut.solvers.scheduling import MISSING_FACT_LABEL, WIDE_LABEL


class MarkerKind(Enum):
    READ = auto()
    """A record was recalled."""
    STALE = auto()
    """A record matched, but its sources have changed."""
    PASSED = auto()
    FAILED = auto()


class Marker(NamedTuple):
    kind: MarkerKind
    transition: Transition | None
    """None if the procedure graph has no such edge."""
    record_id: str | None = None
    run: Run | None = None


@dataclass
class Round:
    """The runs that were made together, with the transitions from the active node to their check."""

    transitions: list[Transition]
    is_recovery: bool
    """Whether one of the last steps failed, which is when guidance is shown."""
    has_passed: bool = False


@dataclass
class Trajectory:
    actions: list[Action] = field(default_factory=lambda: [Action.RETRIEVE])
    rounds: list[Round] = field(default_factory=list)
    markers: list[Marker] = field(default_factory=list)


def list_actions(request: RunRequest) -> list[Action]:
    """Return the actions that make up the run that `request` asks for, without its check."""
    if request.label.startswith((WIDE_LABEL, MISSING_FACT_LABEL)):
        return [Action.RETRIEVE_AGAIN, Action.ANSWER]
    if request.reply == ReplyKind.STEPS:
        return [Action.COMPUTE]
    return [Action.ANSWER if request.passages else Action.DECOMPOSE]


def distill_markers(trajectory: Trajectory) -> list[Marker]:
    """Return the markers in order, with one for each run, and one for each record, kind and transition."""
    return list({(*marker[:3], marker.run and marker.run.name): marker for marker in trajectory.markers}.values())
