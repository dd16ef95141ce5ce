"""The facts and documents of one question."""

from dataclasses import dataclass

from claimcut.data.records import Document
from claimcut.generator.entities import Entity, EntityFactory
from claimcut.generator.relations import FILLERS, Relation
from claimcut.generator.seeded_random import SeededRandom

RelationPath = tuple[Relation, ...]

DISTRACTOR_RATE = 0.35


@dataclass(frozen=True)
class Fact:
    """A sentence that states a relation, and the entity whose document contains it."""

    subject: Entity
    object: Entity
    sentence: str
    document_entity: Entity


class World:
    """Collects the sentences of one document per entity."""

    def __init__(self, rng: SeededRandom) -> None:
        self.rng = rng
        self.entities = EntityFactory(rng)
        self._sentences: dict[Entity, list[str]] = {}

    def add_fact(self, template: str, subject: Entity, object: Entity, document_entity: Entity | None = None) -> Fact:
        """Add a sentence to the document of `document_entity`, which defaults to `subject`."""
        fact = Fact(subject, object, render_sentence(template, s=subject, o=object), document_entity or subject)
        self._sentences.setdefault(fact.document_entity, []).append(fact.sentence)
        return fact

    def add_chains(self, path: RelationPath, ends: list[Entity], missing_hop: int | None = None) -> list[list[Fact]]:
        """Add a chain of facts along `path` to each of `ends`. The chains are identically distributed.

        At `missing_hop`, the first chain gets only a distractor: the same entities in a different relation.
        """
        levels = [*(self.entities.create_similar(relation.subject, len(ends)) for relation in path), ends]
        chains: list[list[Fact]] = [[] for _ in ends]
        for hop, relation in enumerate(path):
            for i, (subject, object) in enumerate(zip(levels[hop], levels[hop + 1], strict=True)):
                if i == 0 and hop == missing_hop:
                    chains[i].append(self.add_fact(self.rng.choice(relation.distractors), subject, object))
                    continue
                chains[i].append(self.add_fact(self.rng.choice(relation.facts), subject, object))
                if self.rng.draw_bernoulli(DISTRACTOR_RATE):
                    self.add_fact(
                        self.rng.choice(relation.distractors),
                        subject,
                        self._choose_other_entity(object, levels[hop + 1]),
                    )
        return chains

    def render_documents(self) -> dict[Entity, Document]:
        """Return the documents in random order, each padded to at least two sentences."""
        return {
            entity: Document(entity.name, self._render_text(entity)) for entity in self.rng.permute(self._sentences)
        }

    def _choose_other_entity(self, entity: Entity, peers: list[Entity]) -> Entity:
        if entity.type == "year":  # a later year, so that a distractor event never precedes a birth
            return Entity("year", str(int(entity.name) + self.rng.choice(range(20, 45))))
        return self.rng.choice([peer for peer in peers if peer != entity])

    def _render_text(self, entity: Entity) -> str:
        sentences = self.rng.permute(self._sentences[entity])
        if len(sentences) == 1:
            filler = self.rng.choice(FILLERS[entity.type])
            sentences.insert(0 if "{s}" in filler else 1, render_sentence(filler, s=entity))
        return " ".join(sentences)


def render_sentence(template: str, **parts: object) -> str:
    """Format `template` with `parts`, and capitalize the first letter."""
    text = template.format(**parts)
    return text[0].upper() + text[1:]
