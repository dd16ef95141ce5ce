"""Invented people, places and things."""

from dataclasses import dataclass

from claimcut.generator.seeded_random import SeededRandom

NAME_PREFIXES = (
    "Al Bel Bran Cal Cor Dar Dun El Fal Fen Gal Gor Hal Hes Jor Kel Kor Lan Lor Mal Mor Nar Nor Os Pel Quen Ral Ros "
    "Sel Sor Tal Tor Ul Var Vel Wen Yar Zel"
)
NAME_SUFFIXES = "ak bin dor dus eth gan grim ick ish mar mir nis og rin ros sk thar und vik vor"
GIVEN_NAMES = "Ada Anton Bruno Clara Dara Emil Eva Felix Hana Hugo Ida Ivan Lena Milo Nina Omar Petra Rosa Theo Vera"

PATTERNS = {
    "person": tuple(f"{given} {{}}" for given in GIVEN_NAMES.split()),
    "company": ("{} Works", "{} Brothers", "{} Holdings", "{} Group", "{} Limited", "{} Partners"),
    "college": ("{} College", "{} Academy", "{} Institute", "{} School"),
    "town": ("{} Bay", "{} Cross", "{} Falls", "{} Bridge", "Port {}", "East {}", "Upper {}"),
    "novel": ("Winter in {}", "The {} Letters", "The Road to {}", "A Map of {}", "The {} Affair"),
    "ship": ("{} Star", "{} Queen", "{} Spirit", "{} Arrow", "Pride of {}"),
    "river": ("{}",),
    "province": ("{}",),
}
ALIASES = {"river": ("river {}", "{} river"), "province": ("{} province", "province of {}")}


@dataclass(frozen=True)
class Entity:
    type: str
    name: str

    def __str__(self) -> str:
        """The entity as a sentence mentions it."""
        return f"the {self.name}" if self.type == "ship" else self.name

    @property
    def answers(self) -> tuple[str, ...]:
        return (self.name, *(alias.format(self.name) for alias in ALIASES.get(self.type, ())))


class EntityFactory:
    """Creates the entities of one question. Names are unique, and only those from `create_similar` share a stem."""

    def __init__(self, rng: SeededRandom) -> None:
        self._rng = rng
        self._prefixes = rng.permute(NAME_PREFIXES.split())

    def create_distinct(self, type: str, count: int) -> list[Entity]:
        """Create `count` entities with dissimilar names, so that a wrong answer gets a low F1."""
        if type == "year":
            return [Entity(type, str(year)) for year in self._rng.permute(range(1820, 1960))[:count]]
        return [self._create_with_shared_stem(type, 1)[0] for _ in range(count)]

    def create_similar(self, type: str, count: int) -> list[Entity]:
        """Create `count` shuffled entities, in groups of 2 or 3 with one stem (Korvik Works, Korvik Group)."""
        sizes = [2] * (count // 2 - 1) + [2 + count % 2]
        return self._rng.permute(entity for size in sizes for entity in self._create_with_shared_stem(type, size))

    def _create_with_shared_stem(self, type: str, size: int) -> list[Entity]:
        stem = self._prefixes.pop() + self._rng.choice(NAME_SUFFIXES.split())
        return [Entity(type, pattern.format(stem)) for pattern in self._rng.permute(PATTERNS[type])[:size]]
