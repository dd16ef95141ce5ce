"""A stream of questions over one fictional world, in which hops recur and some facts change halfway."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from claimcut.data.records import Document, Question
from claimcut.generator.entities import Entity
from claimcut.generator.question_kinds import describe_entity
from claimcut.generator.relations import RELATIONS, Relation, list_relation_paths
from claimcut.generator.seeded_random import SeededRandom
from claimcut.generator.world import DISTRACTOR_RATE, Fact, RelationPath, World, render_sentence

VERSION = 1
ENTITY_COUNTS = {"person": 8, "company": 4, "town": 6, "college": 4, "novel": 4, "ship": 4}
VALUE_COUNTS = {"river": 4, "province": 4, "year": 30}
MUTABLE_ROLES = ("employer", "mayor", "principal", "captain", "home town", "home port")
CHANGE_COUNT = 6
HOP_CYCLE = (2, 3, 1, 2, 3, 2, 4, 2, 3, 0)
"""The hop count of each question. 0 repeats an earlier question."""

FactKey = tuple[Entity, str]
"""A subject and a role."""


class Change(NamedTuple):
    document: int
    old: str
    new: str


@dataclass(frozen=True)
class GeneratedStream:
    documents: list[Document]
    questions: list[Question]
    changes: list[Change]
    change_position: int
    """The first question that is asked after the changes."""
    outdated_answers: dict[str, list[str]]
    """By question id: the wrong answers that follow from a changed fact's old value."""


class Query(NamedTuple):
    text: str
    start: Entity
    path: RelationPath


def generate_stream(count: int, seed: int) -> GeneratedStream:
    world = World(SeededRandom(f"stream-v{VERSION}-{seed}"))
    entities = {kind: world.entities.create_similar(kind, size) for kind, size in ENTITY_COUNTS.items()}
    entities |= {kind: world.entities.create_distinct(kind, size) for kind, size in VALUE_COUNTS.items()}
    facts = {
        (subject, relation.role): _add_fact(world, relation, subject, entities[relation.object])
        for relation in RELATIONS
        for subject in entities[relation.subject]
    }
    documents, half = world.render_documents(), count // 2
    queries: list[Query] = []
    for position in range(half):
        hop_count = HOP_CYCLE[position % len(HOP_CYCLE)]
        queries.append(_draw_query(world, entities, facts, hop_count) if hop_count else world.rng.choice(queries))

    changed = _change_facts(world, entities, facts, queries)
    new_facts = facts | changed
    repeatable = [query for query in queries if _is_acyclic(query, new_facts)]
    affected = [query for query in repeatable if _follow_path(query, facts)[-1] != _follow_path(query, new_facts)[-1]]
    for position in range(half, count):
        hop_count = HOP_CYCLE[position % len(HOP_CYCLE)]
        # Every second repetition is of a question whose answer has changed.
        earlier = (affected if position // len(HOP_CYCLE) % 2 else repeatable) or repeatable
        queries.append(_draw_query(world, entities, new_facts, hop_count) if hop_count else world.rng.choice(earlier))

    questions, outdated_answers = [], {}
    for position, query in enumerate(queries):
        end = _follow_path(query, facts if position < half else new_facts)[-1]
        question_id = f"stream-v{VERSION}-{seed}-{position + 1:03}"
        kind = "repeat" if query in queries[:position] else f"{len(query.path)}-hop"
        questions.append(Question(question_id, query.text, (), end.answers, rules="hotpotqa", kind=kind))
        ends = {query.start}
        for relation in query.path:
            ends = {version[entity, relation.role].object for entity in ends for version in (facts, new_facts)}
        if position >= half:
            outdated_answers[question_id] = sorted(answer for other in ends - {end} for answer in other.answers)
    changes = [Change(list(documents).index(key[0]), facts[key].sentence, new.sentence) for key, new in changed.items()]
    return GeneratedStream(list(documents.values()), questions, changes, half, outdated_answers)


def _add_fact(world: World, relation: Relation, subject: Entity, objects: list[Entity]) -> Fact:
    value, other, *_ = world.rng.permute(entity for entity in objects if entity != subject)
    if relation.object != "year" and world.rng.draw_bernoulli(DISTRACTOR_RATE):
        world.add_fact(world.rng.choice(relation.distractors), subject, other)
    return world.add_fact(world.rng.choice(relation.facts), subject, value)


def _draw_query(
    world: World, entities: Mapping[str, list[Entity]], facts: Mapping[FactKey, Fact], hop_count: int
) -> Query:
    while True:
        path = world.rng.choice(list_relation_paths(hop_count))
        # Some subjects are popular: the one of rank r is drawn in proportion to 1/r.
        ranked = enumerate(entities[path[0].subject], 1)
        start = world.rng.choice([entity for rank, entity in ranked for _ in range(840 // rank)])
        text = render_sentence(world.rng.choice(path[-1].questions), s=describe_entity(world, path[:-1], start))
        if _is_acyclic(query := Query(text, start, path), facts):
            return query


def _change_facts(
    world: World, entities: Mapping[str, list[Entity]], facts: Mapping[FactKey, Fact], queries: list[Query]
) -> dict[FactKey, Fact]:
    """Give a new value to the mutable facts that `queries` used most, since a memory is likeliest to hold those."""
    uses = Counter(
        (entity, relation.role)
        for query in queries
        for entity, relation in zip(_follow_path(query, facts), query.path, strict=False)
        if relation.role in MUTABLE_ROLES
    )
    changed = {}
    for (subject, role), _ in uses.most_common(CHANGE_COUNT):
        relation = next(one for one in RELATIONS if (one.subject, one.role) == (subject.type, role))
        value = world.rng.choice([one for one in entities[relation.object] if one != facts[subject, role].object])
        sentence = render_sentence(world.rng.choice(relation.facts), s=subject, o=value)
        changed[subject, role] = Fact(subject, value, sentence, subject)
    return changed


def _follow_path(query: Query, facts: Mapping[FactKey, Fact]) -> list[Entity]:
    chain = [query.start]
    for relation in query.path:
        chain.append(facts[chain[-1], relation.role].object)
    return chain


def _is_acyclic(query: Query, facts: Mapping[FactKey, Fact]) -> bool:
    return len(set(_follow_path(query, facts))) > len(query.path)
