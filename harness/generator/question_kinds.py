"""One builder for each kind of question.

Each adds several identically distributed scenarios, and only then chooses the one to ask about. So no feature of the
documents alone (order, length, name frequency) distinguishes the answer from the competing candidates.
"""

from claimcut.generator.entities import Entity
from claimcut.generator.proof import Inference, QuestionSpec
from claimcut.generator.relations import FILLERS, RELATIONS, Relation, list_relation_paths
from claimcut.generator.world import Fact, RelationPath, World, render_sentence

CHAIN_COUNTS = {1: 10, 2: 5, 3: 4, 4: 3}
"""Hop count -> chains per question, chosen to give at most 12 documents."""

COMPARISONS = {
    1: ("{which} was {verb} {when}, {a} or {b}?", "Of {a} and {b}, {which} was {verb} {when}?"),
    2: (
        "Whose {role} was {verb} {when}, that of {a} or that of {b}?",
        "Of {a} and {b}, {which} has the {role} {that} was {verb} {when}?",
    ),
}
YES_NO = ("Do {a} and {b} have the same {role}?", "Does {a} have the same {role} as {b}?")


def build_bridge(world: World, hops: int, answerable: bool = True) -> QuestionSpec:
    """Ask for the last entity of a chain. One chain always lacks a hop; it is used if `answerable` is false."""
    path = world.rng.choice(list_relation_paths(hops))
    ends = world.entities.create_distinct(path[-1].object, CHAIN_COUNTS[hops])
    broken_chain, *complete_chains = world.add_chains(path, ends, missing_hop=world.rng.choice(range(hops)))
    chain = world.rng.choice(complete_chains) if answerable else broken_chain
    template = world.rng.choice(path[-1].questions)
    question = render_sentence(template, s=describe_entity(world, path[:-1], chain[0].subject))
    if not answerable:
        return QuestionSpec(question)
    return QuestionSpec(question, chain[-1].object.answers, [_infer_chain(path, chain)])


def build_unanswerable(world: World) -> QuestionSpec:
    """Build a bridge question of 2 to 4 hops about the chain that lacks a hop."""
    return build_bridge(world, world.rng.choice((2, 3, 4)), answerable=False)


def build_comparison(world: World, hops: int) -> QuestionSpec:
    """Ask which of two chains of `hops` relations ends in the earlier or later year."""
    path = world.rng.choice([path for path in list_relation_paths(hops) if path[-1].verb])
    pair = world.rng.permute(world.add_chains(path, world.entities.create_distinct("year", CHAIN_COUNTS[hops])))[:2]
    when, choose = world.rng.choice((("first", min), ("earlier", min), ("later", max), ("more recently", max)))
    answer = choose(pair, key=lambda chain: int(chain[-1].object.name))[0].subject
    question = render_sentence(
        world.rng.choice(COMPARISONS[hops]),
        a=pair[0][0].subject,
        b=pair[1][0].subject,
        which="who" if answer.type == "person" else "which",
        that="who" if path[0].object == "person" else "that",
        role=path[0].role,
        verb=path[-1].verb,
        when=when,
    )
    claim = render_sentence(
        "Of the two, {s} was {verb} {when}.", s=_format_roles(path[:-1], answer), verb=path[-1].verb, when=when
    )
    return QuestionSpec(question, answer.answers, [Inference(claim, [_get_premise(path, chain) for chain in pair])])


def build_yes_no(world: World) -> QuestionSpec:
    """Ask whether two chains end in one entity. Each end is shared by two chains, whatever the answer."""
    path = world.rng.choice([path for path in list_relation_paths(2) if path[-1].same])
    chains = world.add_chains(path, world.entities.create_distinct(path[-1].object, 3) * 2)
    first, *others = world.rng.permute(chains)
    same = world.rng.draw_bernoulli(0.5)
    second = next(chain for chain in others if (chain[-1].object == first[-1].object) == same)
    phrase = world.rng.choice(path[0].phrases)
    a, b = (phrase.format(s=chain[0].subject) for chain in (first, second))
    question = render_sentence(world.rng.choice(YES_NO), a=a, b=b, role=path[-1].role)
    claim = render_sentence(
        "{a} and {b} {verb} the same {role}.", a=a, b=b, role=path[-1].role, verb="have" if same else "do not have"
    )
    derivation = Inference(claim, [_infer_chain(path, first), _infer_chain(path, second)])
    return QuestionSpec(question, ("yes" if same else "no",), [derivation])


def build_corroborated(world: World, width: int) -> QuestionSpec:
    """Ask for a value that no document states, but that the subject shares with each of `width` peers."""
    # The value may need its own document, which only types with fillers can have.
    relation = world.rng.choice([relation for relation in RELATIONS if relation.same and relation.object in FILLERS])
    subjects = world.entities.create_similar(relation.subject, 3)
    values = world.entities.create_distinct(relation.object, 3)
    peers = zip(*(world.entities.create_similar(relation.subject, 3) for _ in range(width)), strict=True)
    scenarios = [_add_derivations(world, relation, *entities) for entities in zip(subjects, values, peers, strict=True)]
    subject, value, derivations = world.rng.choice(list(zip(subjects, values, scenarios, strict=True)))
    return QuestionSpec(render_sentence(world.rng.choice(relation.questions), s=subject), value.answers, derivations)


def _add_derivations(
    world: World, relation: Relation, subject: Entity, value: Entity, peers: tuple[Entity, ...]
) -> list[Inference]:
    """Add one derivation for each peer. They use four documents in total, and no two share a document."""
    first, second, *third = peers
    document_entities = [(subject, first), (second, second if third else value), *((last, last) for last in third)]
    derivations = []
    for peer, (link_document, value_document) in zip(peers, document_entities, strict=True):
        template, (one, other) = world.rng.choice(relation.same), world.rng.permute((subject, peer))
        link = world.add_fact(template, one, other, document_entity=link_document)
        fact = world.add_fact(world.rng.choice(relation.facts), peer, value, document_entity=value_document)
        derivations.append(Inference(_format_claim((relation,), subject, value), [link, fact]))
    return derivations


def describe_entity(world: World, path: RelationPath, start: Entity) -> str:
    """Return a noun phrase for the entity that `path` leads to from `start`."""
    description = str(start)
    for hop, relation in enumerate(path):
        # Only a name may be in the middle of a phrase, because center-embedded clauses are hard to parse.
        phrases = [phrase for phrase in relation.phrases if hop == 0 or phrase.endswith("{s}")]
        description = world.rng.choice(phrases).format(s=description)
    return description


def _infer_chain(path: RelationPath, chain: list[Fact]) -> Inference:
    claim = _format_claim(path, chain[0].subject, chain[-1].object)
    return Inference(claim, [_get_premise(path[:-1], chain[:-1]), chain[-1]])


def _get_premise(path: RelationPath, chain: list[Fact]) -> Fact | Inference:
    return chain[0] if len(chain) == 1 else _infer_chain(path, chain)


def _format_claim(path: RelationPath, start: Entity, end: Entity) -> str:
    return render_sentence("{s} is {o}.", s=_format_roles(path, start), o=end)


def _format_roles(path: RelationPath, start: Entity) -> str:
    return "".join(f"the {relation.role} of " for relation in reversed(path)) + str(start)
