"""What memory holds: checked facts, aliases, procedure notes and corrections."""

from hashlib import sha256
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from claimcut.graph_server.tokenization import normalize_phrase
from claimcut.solvers.memory.procedure import Anchor
from claimcut.solvers.runs import Hop


class Source(NamedTuple):
    """A cited sentence, identified by its content. If either field changes, the records that cite it fall."""

    title: str
    text: str


class BaseRecord(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    anchors: tuple[Anchor, ...] = ()
    """Without any, the record is global."""
    position: int = 0
    """How many questions the memory had seen before the one that wrote the record."""
    read_count: int = 0


class HopFact(BaseRecord):
    """The grounded answer to a question about one name. It can replace the call for that hop."""

    kind: Literal["hop"] = "hop"
    hop: Hop
    answer: str
    sources: tuple[Source, ...] = Field(min_length=1)
    probability: float | None = None
    is_confirmed: bool
    """Whether two runs agreed on it. Otherwise only a question's first run may use it, and the second reads again."""
    subject_digest: str
    """Of the passages that mention the subject. A new one may contradict the fact, so the fact falls then too."""

    @property
    def id(self) -> str:
        return build_record_id("hop", *self.hop)


class AnswerFact(BaseRecord):
    """An answer that was given. Its sentences, never the answer itself, are offered to similar questions."""

    kind: Literal["answer"] = "answer"
    question: str
    answer: str
    derivations: tuple[tuple[Source, ...], ...] = Field(min_length=1)
    """Each is enough to support the answer."""
    is_confirmed: bool
    """Whether runs agreed on it, or feedback accepted it. Otherwise it is only kept to preview corrections."""

    @property
    def id(self) -> str:
        return build_record_id("answer", normalize_phrase(self.question))


class Alias(BaseRecord):
    """Two wordings of a hop that had the same answer from the same sentence."""

    kind: Literal["alias"] = "alias"
    wordings: tuple[str, str]
    is_refuted: bool = False
    """Whether they have had different answers for one subject. The record stays, so that it is not learnt again."""

    @property
    def id(self) -> str:
        return build_record_id("alias", *sorted(self.wordings))


class Note(BaseRecord):
    """A model-written hint without names or numbers, from a question on which a failed check was overcome."""

    kind: Literal["note"] = "note"
    text: str
    question: str

    @property
    def id(self) -> str:
        return build_record_id("note", normalize_phrase(self.text))


Record = Annotated[HopFact | AnswerFact | Alias | Note, Field(discriminator="kind")]


class Location(NamedTuple):
    file: str
    """The file's name without its directory."""
    heading: str | None
    title: str


class StoredCorrection(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    old: str
    """A whole sentence."""
    new: str
    author: str
    date: str
    locations: tuple[Location, ...]
    is_unique: bool
    """Whether the sentence occurred nowhere else. If so, the correction follows it to a renamed file or heading."""

    def supersedes(self, source: Source) -> bool:
        is_located = self.is_unique or any(location.title == source.title for location in self.locations)
        return is_located and source.text.split() == self.old.split()


def build_record_id(kind: str, *key: str) -> str:
    return f"{kind}-{sha256('\0'.join(key).encode(errors='replace')).hexdigest()[:16]}"


def list_derivations(record: Record) -> tuple[tuple[Source, ...], ...]:
    if isinstance(record, HopFact):
        return (record.sources,)
    return record.derivations if isinstance(record, AnswerFact) else ()
