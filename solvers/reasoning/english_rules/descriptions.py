"""Descriptions inside a question, such as "the builder of Tarn Mill", which can be asked for on their own."""

import re

from claimcut.graph_server.tokenization import FUNCTION_WORDS, Span, get_stems
from claimcut.solvers.reasoning.english_rules.question_parser import ParsedQuestion, mask_entities

MAX_ENTITIES = 20
"""Each entity is matched against the whole question, so a question with more is not decomposed."""
MAX_OTHER_TERMS = 8
"""A question with more content words outside a description is seldom a plain chain, and is often misread."""

_WORD = rf"(?!(?:{'|'.join(sorted(FUNCTION_WORDS))})\b)[a-z][a-z-]*"
_NOUN = rf"{_WORD}(?: (?:of )?{_WORD}){{0,2}}"
_ROLE = r"[a-z]{3,}(?:er|or|ist)\b"
_TRAILING_PREPOSITION = r"(?: (?:of|on|for|into|to|after)\b(?! (?:the|X)))?"
_IN_NAME = r'(?: in (?:the (?:[a-z]+ )?)?"?X+"?)?'

# Each form is what stands before a name, and what must follow it. Names are masked to X.
_DESCRIPTION_PATTERNS = [
    (re.compile(before + r'"?$'), re.compile('"?' + after))
    for before, after in (
        # X's first wife
        ("", rf"(?:['’]s|(?<=s)['’]) (?:alma mater|(?:(?:\w+al|first|second|birth|home) )?{_WORD})"),
        # the X performer
        (r"\b[Tt]he ", rf" {_ROLE}(?=(?: born| [a-z]+ed)?\W*$)"),
        # the town where X was born, the team that X plays for
        (
            rf"\b[Tt]he {_NOUN} (?:where|whom?|that|which|(?:in|on|at|to|with|after) (?:which|whom)) (?:the )?",
            rf" (?:(?:is|was|can be) (?:an? )?)?(?:{_WORD}{_TRAILING_PREPOSITION}|on\b|from\b){_IN_NAME}",
        ),
        # the town that has the head office of X
        (rf"\b[Tt]he {_NOUN} (?:that|which) has the {_NOUN} of (?:the )?", ""),
        # the founder of the firm X
        (rf"\b[Tt]he {_NOUN} of (?:the )?(?:{_WORD} ){{0,2}}", ""),
        # the actress who played X in X
        (
            rf"\b[Tt]he {_NOUN} (?:who|that|which|[a-z]+ed(?= by)) (?:(?!who |that |which )[a-z-]+ ){{1,7}}",
            _IN_NAME,
        ),
    )
]
_PREDICATE = re.compile(r"(?:^\W*(?:what|who)|\bthat|X) ?(?:is|was|['’]s) $|\bas $", re.I)
_PARTICIPLE = re.compile(r" (?:[a-z]+ed|born|built|found|held|known)\b|['’]s\b")
_NEXT_WORD = re.compile(f" {_WORD}")
_PENDING_VERB = re.compile(r"^$|\b(?:do|does|did|would|can|will)\b", re.I)

_KINSHIP_TERMS = {
    "paternal grandfather": ("father", "father"),
    "paternal grandmother": ("father", "mother"),
    "maternal grandfather": ("mother", "father"),
    "maternal grandmother": ("mother", "mother"),
    "father-in-law": ("spouse", "father"),
    "mother-in-law": ("spouse", "mother"),
    "grandchild": ("child", "child"),
    "stepmother": ("father", "wife"),
    "stepfather": ("mother", "husband"),
}


def expand_kinship_terms(text: str) -> str:
    """Passages name fathers and spouses far more often than grandfathers and in-laws."""
    for word, (inner_role, outer_role) in _KINSHIP_TERMS.items():
        text = text.replace(f"the {word} of ", f"the {outer_role} of the {inner_role} of ")
        text = re.sub(rf"(?<=['’]s ){word}\b", f"{inner_role}'s {outer_role}", text)
    return text


def find_description(question: ParsedQuestion, name: Span) -> Span | None:
    """Return the smallest description that contains `name`."""
    masked = mask_entities(question.text, question.entities)
    # The name keeps its last letter, since a bare apostrophe is a possessive only after an s.
    ending = masked[: name.end - 1] + question.text[name.end - 1] + masked[name.end :]
    for before, after in _DESCRIPTION_PATTERNS:
        opening = before.search(masked[: name.start])
        closing = after.match(ending, name.end)
        if opening and closing:
            return Span(opening.start(), closing.end())
    return None


def find_first_hop(question: ParsedQuestion) -> Span | None:
    """Return a description that must be resolved before the rest of the question can be asked.

    Excluded are a description that is itself asked for ("Who is the …"), and one that only qualifies a noun.
    """
    if len(question.entities) > MAX_ENTITIES:
        return None
    text, masked = question.text, mask_entities(question.text, question.entities)
    for span in filter(None, (find_description(question, name) for name in reversed(question.entities))):
        before = masked[: span.start]
        qualifies = _NEXT_WORD.match(masked, span.end) and not _PENDING_VERB.search(before)
        stands_alone = _PARTICIPLE.match(masked, span.end) or not (qualifies or _PREDICATE.search(before))
        if stands_alone and 0 < len(get_stems(text[: span.start] + text[span.end :])) <= MAX_OTHER_TERMS:
            return span
    return None
