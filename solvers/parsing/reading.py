"""From a provider's output to finished text, an object or a short answer."""

from dataclasses import dataclass, field
from typing import Any, Literal

from inspect_ai.model import Logprob, ModelOutput

from claimcut.solvers.parsing.abstention import is_abstention
from claimcut.solvers.parsing.chat_markup import remove_later_turns, strip_control_tokens
from claimcut.solvers.parsing.json_objects import find_object_spans, is_truncated_json, parse_object
from claimcut.solvers.parsing.probability import compute_answer_probability, compute_attempt_probability
from claimcut.solvers.parsing.short_answers import ends_in_answer, find_answer
from claimcut.solvers.parsing.thinking import get_reasoning_field, strip_thinking

MAX_REPLY_CHARACTERS = 200_000
"""Thinking is excluded. A longer reply is `unreadable`."""

Failure = Literal["truncated", "unreadable", "overflow", "failed", "limit"]

REMEDIES: dict[Failure, str] = {
    "truncated": "The reply was truncated. Raise --max-tokens, or the server's context size if that is the limit.",
    "unreadable": "The reply contained no answer. `claimcut doctor` shows whether the server follows a schema.",
    "overflow": "The prompt did not fit the model's context. Raise the server's context size, or use context=routes.",
    "failed": "The server gave no reply to this prompt. The log has its error.",
    "limit": "A limit was reached first. Raise budget_calls, or the token, cost or time limit.",
}


@dataclass(frozen=True)
class Reply:
    """A finished reply without its thinking, or the reason why there is none."""

    text: str = ""
    failure: Failure | None = None
    logprobs: tuple[Logprob, ...] = ()


@dataclass(frozen=True)
class Answer:
    """Exactly one of: a short answer, an abstention, a failure."""

    text: str | None = None
    abstained: bool = False
    failure: Failure | None = None
    probability: float | None = None
    """The probability of the answer's tokens, or None if it is unknown."""
    attempt_probability: float | None = field(default=None, compare=False)
    """The probability that the model gives any answer instead of null, or None if it is unknown."""


def read_output(output: ModelOutput) -> Reply:
    """Return the finished text of `output` without thinking and control tokens, or the failure."""
    if output.empty or output.error or output.stop_reason == "content_filter":
        return Reply(failure="failed")
    if output.stop_reason == "model_length":
        return Reply(failure="overflow")
    is_in_reasoning_field = not output.completion.strip()
    text = get_reasoning_field(output.message) if is_in_reasoning_field else output.completion
    # Thinking can end in a draft answer, so it counts as the reply only if the server says that the model stopped.
    is_unfinished = output.stop_reason == "max_tokens" or (
        is_in_reasoning_field and text and output.stop_reason != "stop"
    )
    if is_unfinished or (final_text := strip_thinking(remove_later_turns(text))) is None:
        return Reply(failure="truncated")
    text = strip_control_tokens(final_text) if len(final_text) <= MAX_REPLY_CHARACTERS else ""
    if not text or (is_in_reasoning_field and not ends_in_answer(text)):
        return Reply(failure="unreadable")
    if is_truncated_json(text):
        return Reply(failure="truncated")
    logprobs = output.choices[0].logprobs
    return Reply(text, logprobs=tuple(logprobs.content if logprobs else ()))


def read_object(reply: Reply) -> dict[str, Any] | None:
    """Return the longest JSON object in `reply`, or the last one that has the same keys. None if there is none."""
    sources = [reply.text[start:end] for start, end in find_object_spans(reply.text)]
    objects = [(len(source), found) for source in sources if (found := parse_object(source))]
    if not objects:
        return None
    _, longest = max(objects, key=lambda pair: pair[0])
    return [found for _, found in objects if found.keys() == longest.keys()][-1]


def read_answer(reply: Reply) -> Answer:
    """Return the short answer in `reply`. A JSON list is joined with commas; null or an empty list abstains."""
    if reply.failure:
        return Answer(failure=reply.failure)
    text = find_answer(reply.text)
    if text is None:
        return Answer(failure="unreadable")
    attempt_probability = compute_attempt_probability(reply.logprobs)
    if is_abstention(text):
        return Answer(abstained=True, attempt_probability=attempt_probability)
    probability = compute_answer_probability(reply.text, text, reply.logprobs)
    return Answer(text, probability=probability, attempt_probability=attempt_probability)
