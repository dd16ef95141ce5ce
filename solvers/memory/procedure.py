"""The procedure graph: the orchestrator's actions, and a line of guidance for each transition between them."""

from enum import StrEnum
from typing import Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, model_validator


class Action(StrEnum):
    RETRIEVE = "retrieve"
    ANSWER = "answer"
    DECOMPOSE = "decompose"
    COMPUTE = "compute"
    CHECK = "check"
    RETRIEVE_AGAIN = "retrieve_again"
    DECLINE = "decline"


class Transition(NamedTuple):
    source: Action
    target: Action

    def __str__(self) -> str:
        return f"{self.source} -> {self.target}"


Anchor = Transition | Action
REQUIRED_ACTIONS = frozenset((Action.RETRIEVE, Action.ANSWER, Action.CHECK, Action.DECLINE))
DEFAULT_GUIDANCE = {
    Transition(Action.RETRIEVE, Action.ANSWER): "Find the sentence that answers the question.",
    Transition(Action.RETRIEVE, Action.DECOMPOSE): "Answer only this step of the question.",
    Transition(Action.ANSWER, Action.CHECK): "Copy the answer exactly.",
    Transition(Action.DECOMPOSE, Action.CHECK): "Copy the whole name.",
    Transition(Action.COMPUTE, Action.CHECK): "Use only numbers from the passages.",
    Transition(Action.CHECK, Action.ANSWER): "Give the kind of thing that the question asks for.",
    Transition(Action.CHECK, Action.DECOMPOSE): "Use the sentence about exactly this name.",
    Transition(Action.CHECK, Action.COMPUTE): "Compute only if no passage states the number.",
    Transition(Action.CHECK, Action.RETRIEVE_AGAIN): "The answer may be in a later passage.",
    Transition(Action.RETRIEVE_AGAIN, Action.ANSWER): "Answer null if no passage states it.",
    Transition(Action.CHECK, Action.DECLINE): "No answer passed its checks.",
}


class Edge(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    transition: Transition
    guidance: str
    read_count: int = 0
    """The rounds of runs that were shown `guidance`."""
    pass_count: int = 0
    """Those of them in which a run then passed its checks."""


class Edit(BaseModel):
    """`add` adds the transitions with their default guidance; `rewrite` gives them `guidance`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    operation: Literal["add", "delete", "rewrite"]
    transitions: tuple[Transition, ...]
    guidance: str = ""

    def __str__(self) -> str:
        suffix = f": {self.guidance}" if self.guidance else ""
        return f"{self.operation} {', '.join(map(str, self.transitions))}{suffix}"


class ProcedureGraph(BaseModel):
    """An action is a node while an edge touches it. An invalid graph cannot be constructed."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    edges: tuple[Edge, ...] = tuple(Edge(transition=key, guidance=line) for key, line in DEFAULT_GUIDANCE.items())

    @property
    def transitions(self) -> set[Transition]:
        return {edge.transition for edge in self.edges}

    @property
    def actions(self) -> set[Action]:
        return {action for transition in self.transitions for action in transition}

    def find_subgraph(self, action: Action, hop_count: int) -> dict[Transition, Edge]:
        """Return the edges on paths of at most `hop_count` edges from `action`."""
        sources = {action}
        for _ in range(hop_count - 1):
            sources |= {target for source, target in self.transitions if source in sources}
        return {edge.transition: edge for edge in self.edges if edge.transition.source in sources}

    def get_scope(self, action: Action) -> set[Anchor]:
        """Return the anchors whose records are recalled at `action`: its node and the edges that touch it."""
        edges: set[Anchor] = {transition for transition in self.transitions if action in transition}
        return {action, *edges} if edges else edges

    def apply_edit(self, edit: Edit) -> ProcedureGraph:
        """Return the edited graph, or raise `ValueError` if it would be invalid."""
        kept = [edge for edge in self.edges if edge.transition not in edit.transitions]
        if edit.operation != "delete":
            lines = {key: edit.guidance or DEFAULT_GUIDANCE.get(key, "") for key in edit.transitions}
            kept += [Edge(transition=key, guidance=line) for key, line in lines.items()]
        return ProcedureGraph(edges=tuple(kept))

    @model_validator(mode="after")
    def _require_connected_graph(self) -> Self:
        if len(self.transitions) < len(self.edges):
            raise ValueError("the procedure graph has a duplicate edge")
        if missing := REQUIRED_ACTIONS - self.actions:
            raise ValueError(f"the procedure graph lacks the action {min(missing)}")
        reachable = {Action.RETRIEVE, *(key.target for key in self.find_subgraph(Action.RETRIEVE, len(Action)))}
        for action in sorted(self.actions):
            targets = {action, *(key.target for key in self.find_subgraph(action, len(Action)))}
            if action not in reachable or Action.DECLINE not in targets:
                raise ValueError(f"the action {action} is on no path from {Action.RETRIEVE} to {Action.DECLINE}")
        return self
