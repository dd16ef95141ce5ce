"""Generates a set of questions from a seed."""

from collections.abc import Callable
from functools import partial

from claimcut.data.records import Question
from claimcut.generator.proof import QuestionSpec, build_argument, collect_facts
from claimcut.generator.question_kinds import (
    build_bridge,
    build_comparison,
    build_corroborated,
    build_unanswerable,
    build_yes_no,
)
from claimcut.generator.seeded_random import SeededRandom
from claimcut.generator.world import World

VERSION = 1
"""Part of every id. Increment it whenever the questions for a seed change."""

KIND_CYCLE: tuple[tuple[str, Callable[[World], QuestionSpec]], ...] = (
    ("2-hop", partial(build_bridge, hops=2)),
    ("comparison", partial(build_comparison, hops=1)),
    ("two-lines", partial(build_corroborated, width=2)),
    ("unanswerable", build_unanswerable),
    ("3-hop", partial(build_bridge, hops=3)),
    ("yes-no", build_yes_no),
    ("2-hop", partial(build_bridge, hops=2)),
    ("three-lines", partial(build_corroborated, width=3)),
    ("bridge-comparison", partial(build_comparison, hops=2)),
    ("4-hop", partial(build_bridge, hops=4)),
)


def generate(count: int, seed: int) -> list[Question]:
    """Generate questions, cycling through the kinds. A larger `count` extends a smaller one for one `seed`.

    >>> [(question.kind, question.width) for question in generate(4, seed=7)]
    [('2-hop', 1), ('comparison', 1), ('two-lines', 2), ('unanswerable', 0)]
    """
    return [_generate_question(f"v{VERSION}-{seed}-{i + 1:03}", *KIND_CYCLE[i % len(KIND_CYCLE)]) for i in range(count)]


def _generate_question(id: str, kind: str, build_spec: Callable[[World], QuestionSpec]) -> Question:
    world = World(SeededRandom(id))
    spec = build_spec(world)
    documents = world.render_documents()
    evidence_entities = {fact.document_entity for derivation in spec.derivations for fact in collect_facts(derivation)}
    return Question(
        id=id,
        question=spec.question,
        documents=tuple(documents.values()),
        answers=spec.answers,
        answerable=bool(spec.derivations),
        evidence=tuple((i, 0) for i, entity in enumerate(documents) if entity in evidence_entities),
        kind=kind,
        argument=build_argument(spec) if spec.derivations else None,
        width=len(spec.derivations),
    )
