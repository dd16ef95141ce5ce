"""Questions that compare two things. The model finds the two values, and code compares them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from claimcut.graph_server.tokenization import FUNCTION_WORDS, NEGATION, Span
from claimcut.solvers.reasoning.english_rules.descriptions import find_description
from claimcut.solvers.reasoning.english_rules.question_parser import ParsedQuestion, mask_entities
from claimcut.solvers.reasoning.english_rules.values import is_same_entity, parse_date, parse_quantity
from claimcut.solvers.runs import ReasoningStep

_EARLIER = "first|earlier|earliest|sooner"
_LATER = "last|later|latest|second|more recently|most recently"
_EVENT = r"born|built|made|held|written|fought|[a-z]+ed|die|came(?: out)?|come out"
_WHEN = re.compile(
    rf"\b(?P<event>{_EVENT}) (?P<order>{_EARLIER}|{_LATER})(?= ?[,?:]| (?:in|between|out|among|X)|$)"
    rf"|\b(?:was|were) (?P<order2>first) (?P<event2>{_EVENT})(?=[,:])"
)
_AGE = re.compile(r"\b(?:is|was|has (?:the|an?)) (?:the )?(?:(?P<old>older|oldest)|younge(?:r|st)|newe(?:r|st))\b")
_LIFE = re.compile(r"\blived (?:longer|(?:a|the) longe(?:r|st) life|to (?:be |an )?older)")
_COUNT = re.compile(r"\b(?:(?P<more>more|most)|fewer|fewest|less) (?!recent)(?P<things>people|(?:\w+ )??\w+s)\b")
_GREATER = {"tall": "height", "high": "height", "long": "length", "deep": "depth", "wid": "width", "heavi": "weight"}
_SIZES = _GREATER | {"low": "height", "short": "length", "shallow": "depth", "narrow": "width", "light": "weight"}
_SIZE = re.compile(rf"\b(?:is|was|stands) (?:the )?(?P<size>{'|'.join(_SIZES)})(?:er|est)\b")
_AMOUNT = re.compile(r"\bha[sd] (?:an?|the) (?:(?P<more>larg|great|high|bigg)|small|low)(?:er|est) (?P<what>\w+)[,:?]")
_ROLE = re.compile(
    r"\b(?:[Ww]hose|has (?:the|an?)(?: older| younger)?) ((?:(?!(?:who|that|was|is|born|died)\b)[a-z]+ ?){1,2})\b"
)
_ROLES = re.compile(
    r"\b([a-z]+)s of (?:both |the )*(?:[a-z]+ )?(?:both )?$|\bhave (?:the |their )?([a-z]+)s (?:from|of|born|with|in)\b"
)
_SAME = re.compile(r"\bthe same ([a-z]+(?: (?:of )?[a-z]+)?)")


@dataclass(frozen=True)
class Comparison:
    questions: tuple[str, ...]
    decide: Callable[[Sequence[ReasoningStep]], str | None]
    """Maps the steps that answer `questions`, in order, to the answer. None if they do not determine it."""


def parse_comparison(question: ParsedQuestion) -> Comparison | None:
    masked = mask_entities(question.text, question.entities)
    if NEGATION.search(masked):
        return None
    if question.kind == "yes or no":
        return _parse_equality(question, masked)
    if question.kind != "choice":
        return None
    amount = _AMOUNT.search(masked)
    role = None if amount else _ROLE.search(masked)
    operands = [f"the {role[1].strip()} of {option}" if role else option for option in question.options]

    def build_comparison(
        forms: list[str], measure: Callable[[Sequence[ReasoningStep]], float | None], greater: bool
    ) -> Comparison:
        questions = tuple(form.replace("{}", operand) for operand in operands for form in forms)
        return Comparison(questions, partial(_select_option, question.options, measure, greater))

    if amount:
        return build_comparison([f"What is the {amount['what']} of {{}}?"], _subtract_quantities, bool(amount["more"]))
    if _LIFE.search(masked):
        return build_comparison(
            [_build_date_question("born"), _build_date_question("died")], _subtract_lifespans, greater=True
        )
    if when := _WHEN.search(masked):
        later = re.fullmatch(_LATER, when["order"] or when["order2"])
        return build_comparison(
            [_build_date_question(when["event"] or when["event2"])], _subtract_dates, greater=bool(later)
        )
    if age := _AGE.search(masked):
        event = "born" if role or re.search(r"\b[Ww]ho\b", masked) else "born or created"
        return build_comparison([_build_date_question(event)], _subtract_dates, greater=not age["old"])
    if count := _COUNT.search(question.text):
        return build_comparison(
            [f"How many {count['things']} does {{}} have?"], _subtract_quantities, bool(count["more"])
        )
    if size := _SIZE.search(masked):
        return build_comparison(
            [f"What is the {_SIZES[size['size']]} of {{}}?"], _subtract_quantities, size["size"] in _GREATER
        )
    return None


def _build_date_question(event: str) -> str:
    intransitive = {"died": "die", "die": "die", "came out": "come out", "come out": "come out", "came": "begin"}
    return f"When did {{}} {intransitive[event]}?" if event in intransitive else f"When was {{}} {event}?"


def _parse_equality(question: ParsedQuestion, masked: str) -> Comparison | None:
    same = _SAME.search(masked)
    if not same or len(question.entities) != 2:
        return None
    first, *rest = same[1].split()
    attribute = same[1] if rest and rest[-1] not in FUNCTION_WORDS else first
    role = _ROLES.search(masked[: question.entities[0].start]) or _ROLES.search(masked)

    def describe_side(name: Span) -> str:
        if role:
            return f"the {role[1] or role[2]} of {question.text[slice(*name)]}"
        return question.text[slice(*(find_description(question, name) or name))]

    return Comparison(
        tuple(f"What is the {attribute} of {describe_side(name)}?" for name in question.entities), _compare_equality
    )


def _compare_equality(steps: Sequence[ReasoningStep]) -> str:
    return "yes" if is_same_entity(steps[0].answer, steps[1].answer) else "no"


def _select_option(
    options: Sequence[str],
    measure: Callable[[Sequence[ReasoningStep]], float | None],
    greater: bool,
    steps: Sequence[ReasoningStep],
) -> str | None:
    """`measure` returns the first option's value minus the second's."""
    difference = measure(steps)
    return options[(difference > 0) != greater] if difference else None


def _subtract_dates(steps: Sequence[ReasoningStep]) -> float | None:
    a, b = (parse_date(step.answer) for step in steps)
    return a.subtract(b) if a and b else None


def _subtract_lifespans(steps: Sequence[ReasoningStep]) -> float | None:
    a, b = _subtract_dates(steps[:2]), _subtract_dates(steps[2:])
    return b - a if a and b else None


def _subtract_quantities(steps: Sequence[ReasoningStep]) -> float | None:
    a, b = (parse_quantity(step.answer, step.evidence[-1].text) for step in steps)
    return a.amount - b.amount if a and b and a.unit == b.unit else None
