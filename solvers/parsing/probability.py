"""The probabilities of a JSON reply's answer, and of answering at all, from its tokens' log-probabilities."""

import math
import re
from collections.abc import Collection, Sequence
from itertools import accumulate, pairwise

from inspect_ai.model import Logprob

from claimcut.solvers.parsing.short_answers import ANSWER_KEY, find_answer

MAX_CANDIDATE_FIELDS = 16

_STRING = r'"(?:[^"\\]|\\.){0,2000}+"'
_SCALAR = r"[-+.\w]{1,100}+"
_ANSWER_FIELD = re.compile(
    rf'"{ANSWER_KEY}"\s*+:\s*+(?P<value>{_STRING}|{_SCALAR}|\[(?:{_STRING}|{_SCALAR}|[\s,]){{0,500}}+\])', re.I
)
_ITEM = re.compile(rf"{_STRING}|{_SCALAR}")


def compute_answer_probability(text: str, answer: str, logprobs: Sequence[Logprob]) -> float | None:
    """Return the joint probability of the tokens that spell `answer` in the reply `text`, or None if it is unknown.

    Tokens that are only JSON syntax are excluded. Servers report log-probabilities before or after the schema's
    grammar mask, which changes those of syntax tokens but allows almost any token inside a string.
    """
    source = _join_tokens(logprobs)
    if not _find_field(text, answer) or not (field := _find_field(source, answer)):
        return None
    offsets: set[int] = set()
    for item in _ITEM.finditer(source, *field.span("value")):
        quote_length = 1 if item[0].startswith('"') else 0
        offsets.update(range(item.start() + quote_length, item.end() - quote_length))
    return _compute_joint_probability(logprobs, offsets)


def compute_attempt_probability(logprobs: Sequence[Logprob]) -> float | None:
    """Return the probability that the answer field is a string and not null, or None if it is unknown.

    A small model seldom writes null, but it is less certain of the opening quote when the passages lack the answer.
    """
    fields = list(_ANSWER_FIELD.finditer(_join_tokens(logprobs)))
    if not fields or (probability := _compute_joint_probability(logprobs, [fields[-1].start("value")])) is None:
        return None
    value = fields[-1]["value"]
    return probability if value.startswith('"') else 1 - probability if value == "null" else None


def _encode_token(logprob: Logprob) -> bytes:
    token = bytes(byte % 256 for byte in logprob.bytes) if logprob.bytes else logprob.token.encode(errors="replace")
    return token or b"\xff"  # Decoded alone, a part of a character may be empty.


def _join_tokens(logprobs: Sequence[Logprob]) -> str:
    """Return one character for each byte, because a token can be part of a character. It may include the thinking."""
    return b"".join(map(_encode_token, logprobs)).decode("latin-1")


def _compute_joint_probability(logprobs: Sequence[Logprob], offsets: Collection[int]) -> float | None:
    """Return the joint probability of the tokens that contain any of the byte `offsets`."""
    # A server that reports log-probabilities after greedy sampling gives 0 for every token.
    if not any(logprob.logprob for logprob in logprobs):
        return None
    spans = pairwise(accumulate((len(_encode_token(logprob)) for logprob in logprobs), initial=0))
    values = [
        logprob.logprob
        for logprob, span in zip(logprobs, spans, strict=True)
        if any(offset in offsets for offset in range(*span))
    ]
    return math.exp(min(0.0, sum(values))) if values and all(value < 1e-3 for value in values) else None


def _find_field(source: str, answer: str) -> re.Match[str] | None:
    """Return the last answer field in `source` whose value is `answer`."""
    fields = list(_ANSWER_FIELD.finditer(source))[-MAX_CANDIDATE_FIELDS:]
    expected = _keep_ascii(answer)
    return next((f for f in reversed(fields) if _keep_ascii(find_answer(f"{{{f[0]}}}") or "") == expected), None)


def _keep_ascii(text: str) -> str:
    """Tokens that are decoded one by one can lose spaces and parts of multi-byte characters."""
    return re.sub("[^A-Za-z0-9]", "", text)
