"""Seeded inputs for the graph benchmark."""

import random
from typing import Any, NamedTuple

Json = dict[str, Any]

SYLLABLES = "ka ro vel min tor sa bel dun ish or pra len gu fi nor zem hal qui wes yat".split()
FACTS = [
    "{0} {1} founded the shipping company {2} in {year}.",
    "The novel {0} was written by {1} {2} while living in {3}.",
    "{0} {1} was born in {2}, a town on the river {3}.",
    "In {year}, {0} Industries acquired its smaller rival {1}.",
    "The {0} bridge links {1} with the island of {2}.",
    "{0} {1} directed {2}, which won the {3} prize.",
    "The population of {0} is {year}.",
    "{0} {1} did not attend the {2} conference.",
]


class Workload(NamedTuple):
    documents: list[str]
    runs: list[tuple[list[Json], list[Json]]]
    conclusion: str


def build_realistic_workload(claim_count: int) -> Workload:
    """Runs of 10 claims: 6 quoted givens, 3 inferences that each need two of them, and a conclusion that needs all 3.

    One claim in five repeats another run's. One run in five reaches a competing conclusion.
    """
    rng = random.Random(claim_count)
    seen: dict[str, list[str]] = {"given": [], "inference": []}

    def sample_claim(kind: str) -> str:
        if len(seen[kind]) >= 6 and rng.random() < 0.2:
            return rng.choice(seen[kind])
        names = ("".join(rng.choices(SYLLABLES, k=3)).title() for _ in range(4))
        seen[kind].append(rng.choice(FACTS).format(*names, year=rng.randrange(1800, 2020)))
        return seen[kind][-1]

    runs = []
    for run in range(claim_count // 10):
        nodes = [
            _create_node(run, index, sample_claim(kind), kind)
            for index, kind in enumerate(["given"] * 6 + ["inference"] * 3)
        ]
        nodes.append(_create_node(run, 9, f"Trellium melts at {350 if run % 5 == 4 else 412} degrees.", "conclusion"))
        links = [(index, 6 + index // 2) for index in range(6)] + [(index, 9) for index in (6, 7, 8)]
        runs.append((nodes, [_create_edge(f"r{run}n{a}", f"r{run}n{b}", run) for a, b in links]))
    facts = seen["given"]
    return Workload([" ".join(facts[start : start + 5]) for start in range(0, len(facts), 5)], runs, "r0n9")


def build_dense_workload(size: int = 25) -> Workload:
    """Three givens, and every claim supports every other that is not one."""
    kinds = ["given"] * 3 + ["inference"] * (size - 4) + ["conclusion"]
    rng = random.Random(size)
    nodes = [_create_node(0, index, " ".join(rng.sample(SYLLABLES, 5)), kind) for index, kind in enumerate(kinds)]
    edges = [
        _create_edge(f"r0n{a}", f"r0n{b}", 0) | {"group": str(a)} for a in range(size) for b in range(3, size) if a != b
    ]
    return Workload([], [(nodes, edges)], nodes[-1]["id"])


def _create_node(run: int, index: int, claim: str, kind: str) -> Json:
    node = {"id": f"r{run}n{index}", "claim": claim, "type": kind, "confidence": 0.9, "run_ids": [f"r{run}"]}
    return node | {"quote": claim} if kind == "given" else node


def _create_edge(premise: str, target: str, run: int) -> Json:
    return {"from": premise, "to": target, "relation": "supports", "confidence": 0.8, "run_ids": [f"r{run}"]}
