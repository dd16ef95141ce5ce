"""What the wording of an English question says about its answer. A question in another language gets the type "any"."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from claimcut.graph_server.tokenization import Span, find_names, find_words
from claimcut.solvers.language import is_english
from claimcut.solvers.retrieval.lexical import PassageIndex

AnswerType = Literal["yes or no", "choice", "year", "date", "number", "name", "any"]

_AUXILIARY = re.compile(r"(?:^|[.?] )\W*(?:is|are|was|were|do|does|did|has|have|had|can|could|will|would)\b[^.]", re.I)
_INTERROGATIVE = re.compile(
    r"\b(?:what|how (?:many|much))\b|(?:^|, |\b(?:me|us|know|say) )\W*(?:which|who|whom|whose|where|when)\b", re.I
)
_ANSWER_TYPE_PATTERNS: list[tuple[AnswerType, re.Pattern[str]]] = [
    ("year", re.compile(r"\b(?:what|which) year\b|^what (?:is|was) the year\b", re.I)),
    (
        "date",
        re.compile(
            r"^when (?:was|were|is|did|does)\b|\bwhen\W*$|\b(?:what|which) (?:date|years)\b|^what (?:is|was) the date",
            re.I,
        ),
    ),
    ("number", re.compile(r"\bhow many\b|^what (?:is|was) the population\b", re.I)),
    ("name", re.compile(r"^(?:who|where) |\b(?:whom?|where)\W*$", re.I)),
]
_OR = re.compile(r"[,!?.]? or (?:(?:that|those) of )?(?:the )?", re.I)
_AND = re.compile(r",? and (?:the )?", re.I)


@dataclass(frozen=True)
class ParsedQuestion:
    text: str
    kind: AnswerType
    entities: tuple[Span, ...]
    """The names in the text, from left to right."""
    options: tuple[str, ...] = ()


def parse_question(text: str, index: PassageIndex) -> ParsedQuestion:
    entities = _find_entities(text, index)
    if not is_english(text, index.passages):  # "Was ist" is no auxiliary verb.
        return ParsedQuestion(text, "any", entities)
    masked = mask_entities(text, entities)
    is_polar = _AUXILIARY.search(masked) and not _INTERROGATIVE.search(masked)
    is_selection = re.search(
        r"^\W*(?:of|between|out of)\b.*\b(?:which|who)\b|^(?:which|who)\b.* out of X", masked, re.I
    )
    for a, b in pairwise(entities):
        separator = text[a.end : b.start].replace('"', "").replace("“", "").replace("”", "")
        if (_OR.fullmatch(separator) and not (is_polar and " either " in masked)) or (
            is_selection and _AND.fullmatch(separator)
        ):
            return ParsedQuestion(text, "choice", entities, (text[slice(*a)], text[slice(*b)]))
    if " or " in masked:
        return ParsedQuestion(text, "any", entities)
    if is_polar:
        return ParsedQuestion(text, "yes or no", entities, ("yes", "no"))
    return ParsedQuestion(
        text, next((kind for kind, pattern in _ANSWER_TYPE_PATTERNS if pattern.search(masked)), "any"), entities
    )


def mask_entities(text: str, spans: tuple[Span, ...]) -> str:
    """Replace each span with X characters, keeping offsets, so that no rule matches a word of a title."""
    characters = list(text)
    for start, end in spans:
        characters[start:end] = "X" * (end - start)
    return "".join(characters)


def _find_entities(text: str, index: PassageIndex) -> tuple[Span, ...]:
    """Return the subjects of passages, which may contain any word, and other runs of capitalised words."""
    subjects = [span for name in index.find_mentions(text).values() if (span := find_words(text, name))]
    merged: list[Span] = []
    for start, end in sorted([*(s for s in subjects if not text[slice(*s)].islower()), *find_names(text)]):
        if start > 4 and text.endswith(("The ", " A ", " An "), 0, start):
            start = text.rfind(" ", 0, start - 1) + 1
        if qualifier := re.match(r" ?\([^()]*\)", text[end:]):
            end += qualifier.end()
        end += text.count("(", start, end) > text.count(")", start, end) and text[end : end + 1] == ")"
        if merged and start <= merged[-1].end + (text[start - 1] == " "):
            merged[-1] = Span(merged[-1].start, max(end, merged[-1].end))
        else:
            merged.append(Span(start, end))
    return tuple(merged)
