"""Generates claims and corrections about invented entities. The verdicts follow from the construction."""

from collections.abc import Callable
from itertools import product

from claimcut.data.records import Amendment, Claim
from claimcut.generator.entities import Entity
from claimcut.generator.question_kinds import CHAIN_COUNTS, describe_entity
from claimcut.generator.relations import FILLERS, list_relation_paths
from claimcut.generator.seeded_random import SeededRandom
from claimcut.generator.world import RelationPath, World, render_sentence

VERSION = 1
SUPPORTED, REFUTED, NOT_DETERMINABLE = "supported", "refuted", "not_determinable"
KIND_CYCLE = list(product(("1-hop", "2-hop", "two-sources"), (SUPPORTED, REFUTED, NOT_DETERMINABLE)))
KIND_CYCLE[-1] = ("1-hop", NOT_DETERMINABLE)  # a claim without evidence has no second source


def generate_claims(count: int, seed: int) -> list[Claim]:
    """Generate claims, cycling through kinds and verdicts. A larger `count` extends a smaller one for one `seed`."""
    return [_generate_claim(f"c{VERSION}-{seed}-{i + 1:03}", *KIND_CYCLE[i % len(KIND_CYCLE)]) for i in range(count)]


def generate_corrections(count: int, seed: int) -> list[Claim]:
    """Generate samples of five claims and one corrected sentence, on which three of the claims depend."""
    return [_generate_correction(f"r{VERSION}-{seed}-{i + 1:03}") for i in range(count)]


BUNDLED_SETS: dict[str, Callable[[], list[Claim]]] = {
    "fictional": lambda: generate_claims(45, seed=1),
    "corrections": lambda: generate_corrections(10, seed=1),
}


def _generate_claim(id: str, kind: str, verdict: str) -> Claim:
    world, hops, has_two_sources = World(SeededRandom(id)), 1 + (kind == "2-hop"), kind == "two-sources"
    # The second source is the value's own document, which only types with fillers can have.
    path = world.rng.choice(
        [path for path in list_relation_paths(hops) if not has_two_sources or path[-1].object in FILLERS]
    )
    ends = world.entities.create_distinct(path[-1].object, CHAIN_COUNTS[2])
    broken_chain, *complete_chains = world.add_chains(path, ends, missing_hop=world.rng.choice(range(hops)))
    for (fact,) in complete_chains if has_two_sources else ():
        templates = [w for w in path[0].facts if render_sentence(w, s=fact.subject, o=fact.object) != fact.sentence]
        world.add_fact(world.rng.choice(templates), fact.subject, fact.object, document_entity=fact.object)
    chain, other, *_ = world.rng.permute(complete_chains)
    start = (broken_chain if verdict == NOT_DETERMINABLE else chain)[0].subject
    end = {SUPPORTED: chain, REFUTED: other, NOT_DETERMINABLE: broken_chain}[verdict][-1].object
    text, width = _render_statement(world, path, start, end), 0 if verdict == NOT_DETERMINABLE else 1 + has_two_sources
    return Claim(id, text, tuple(world.render_documents().values()), (verdict,), kind=kind, width=width)


def _generate_correction(id: str) -> Claim:
    world = World(SeededRandom(id))
    path = world.rng.choice(list_relation_paths(2))
    value, *ends = world.entities.create_distinct(path[-1].object, CHAIN_COUNTS[2])
    complete_chains = world.add_chains(path, ends)
    (link, corrected), (_, unrelated), *_ = world.rng.permute(complete_chains)
    claims = [
        (_render_statement(world, path[1:], corrected.subject, corrected.object), SUPPORTED, REFUTED),
        (_render_statement(world, path, link.subject, corrected.object), SUPPORTED, REFUTED),
        (_render_statement(world, path[1:], corrected.subject, value), REFUTED, SUPPORTED),
        (_render_statement(world, path[:1], link.subject, link.object), SUPPORTED, SUPPORTED),
        (_render_statement(world, path[1:], unrelated.subject, unrelated.object), SUPPORTED, SUPPORTED),
    ]
    documents, new = world.render_documents(), _render_statement(world, path[1:], corrected.subject, value)
    amendment = Amendment(
        list(documents).index(corrected.document_entity), corrected.sentence, new, tuple(world.rng.permute(claims))
    )
    text = "\n".join(claim for claim, _, _ in amendment.claims)
    return Claim(id, text, tuple(documents.values()), kind="correction", amendment=amendment)


def _render_statement(world: World, path: RelationPath, start: Entity, end: Entity) -> str:
    return render_sentence(world.rng.choice(path[-1].facts), s=describe_entity(world, path[:-1], start), o=end)
