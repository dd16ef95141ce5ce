"""A question's ground-truth argument, and its conversion to nodes and edges."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from claimcut.data.records import Argument
from claimcut.generator.world import Fact


@dataclass(frozen=True)
class Inference:
    """A claim with joint premises."""

    claim: str
    premises: Sequence[Fact | Inference]


@dataclass(frozen=True)
class QuestionSpec:
    """A question and its derivations. Each is sufficient and no two share a fact, so their count is the width."""

    question: str
    answers: tuple[str, ...] = ()
    derivations: Sequence[Inference] = ()


def collect_facts(step: Fact | Inference) -> list[Fact]:
    """Return the facts that `step` depends on."""
    return [step] if isinstance(step, Fact) else [fact for premise in step.premises for fact in collect_facts(premise)]


def build_argument(spec: QuestionSpec) -> Argument:
    """Return the graph of an answerable `spec`. Each derivation of the conclusion has its own edge group."""
    conclusion = {"claim": spec.derivations[0].claim, "question": spec.question, "answer": spec.answers[0]}
    nodes: list[dict[str, Any]] = [{"id": "answer", "type": "conclusion", "confidence": 1.0, **conclusion}]
    edges: list[dict[str, Any]] = []

    def add_premises(target: str, inference: Inference, group: str) -> None:
        for premise in inference.premises:
            node = {"id": f"n{len(nodes)}", "confidence": 1.0}
            edges.append({"from": node["id"], "to": target, "relation": "supports", "confidence": 1.0, "group": group})
            if isinstance(premise, Fact):
                nodes.append(node | {"type": "given", "claim": premise.sentence, "quote": premise.sentence})
            else:
                nodes.append(node | {"type": "inference", "claim": premise.claim})
                add_premises(str(node["id"]), premise, group)

    for number, derivation in enumerate(spec.derivations, 1):
        add_premises("answer", derivation, f"line-{number}")
    return Argument(tuple(nodes), tuple(edges), "answer")
