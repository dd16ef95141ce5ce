"""The relations between invented entities, with their sentence templates from `templates.toml`."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files


@dataclass(frozen=True)
class Relation:
    """A single-valued relation. In each template, {s} is the subject and {o} the object."""

    subject: str
    object: str
    role: str
    """What the object is to the subject, as in "the birthplace of"."""
    facts: Sequence[str]
    distractors: Sequence[str]
    """Sentences that join the same two types without stating the relation."""
    questions: Sequence[str]
    phrases: Sequence[str] = ()
    """Noun phrases for the object that do not name it."""
    same: Sequence[str] = ()
    """Sentences stating that two subjects, {s} and {o}, have the same object."""
    verb: str = ""
    """For a year: what happened in it, as in "was born"."""


_TEMPLATES = tomllib.loads(files("claimcut.generator").joinpath("templates.toml").read_text(encoding="utf-8"))
RELATIONS = [Relation(**entry) for entry in _TEMPLATES["relations"]]
FILLERS: dict[str, list[str]] = _TEMPLATES["fillers"]


@cache
def list_relation_paths(hops: int) -> list[tuple[Relation, ...]]:
    """Return every sequence of `hops` distinct relations in which each object type is the next subject type."""
    if hops == 1:
        return [(relation,) for relation in RELATIONS]
    return [
        (*path, relation)
        for path in list_relation_paths(hops - 1)
        for relation in RELATIONS
        if relation.subject == path[-1].object and relation not in path
    ]
