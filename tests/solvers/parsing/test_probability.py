import math

import pytest
from inspect_ai.model import Logprob

from claimcut.solvers.parsing import Reply, read_answer

PREFIX = [('{"', 0.1), ("answer", 0.1), ('":', 0.1)]
OSLO = [(' "', 0.1), ("Os", 0.5), ("lo", 0.8), ('"}', 0.1), ("<|im_end|>", 0.1)]


def compute_probability(text, tokens):
    logprobs = [
        Logprob(token="\ufffd", bytes=list(token), logprob=math.log(p))
        if isinstance(token, bytes)
        else Logprob(token=token, logprob=math.log(p))
        for token, p in tokens
    ]
    return read_answer(Reply(text, logprobs=tuple(logprobs))).probability


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ('{"answer": "Oslo"}', [*PREFIX, *OSLO]),
        ('{"answer": "Oslo"}', [('<think>{"answer": "Oslo"}', 0.1), ("</think>", 0.1), *PREFIX, *OSLO]),
        ('{"facts": ["In Oslo."], "answer": "Oslo"}', [('{"facts": ["In Oslo."], "answer":', 0.1), *OSLO]),
        ('{"answer": "Oslo", "why": "born"}', [*PREFIX, (' "Os', 0.5), ('lo",', 0.8), (' "why": "born"}', 0.1)]),
        ('{"answer": "Oslo", "x": {"answer": 1}}', [*PREFIX, (' "Oslo"', 0.4), (', "x": {"answer": 1}}', 0.1)]),
        ('{"answer": 19.5}', [*PREFIX, (" ", 0.1), ("19", 0.5), (".5", 0.8), ("}", 0.1)]),
        ('{"answer": ["A", "B"]}', [*PREFIX, (' ["', 0.1), ("A", 0.5), ('", "', 0.1), ("B", 0.8), ('"]}', 0.1)]),
        ('{"answer": "東"}', [*PREFIX, (' "', 0.1), (b"\xe6\x9d", 0.5), (b"\xb1", 0.8), ('"}', 0.1)]),
        ('{"answer": "東"}', [*PREFIX, (' "', 0.1), ("", 0.5), ("東", 0.8), ('"}', 0.1)]),
        ('{"answer": "Ada Roe"}', [*PREFIX, ('"', 0.1), ("Ada", 0.5), ("Roe", 0.8), ('"}', 0.1)]),
    ],
)
def test_probability_covers_only_the_tokens_of_the_answer(text, tokens):
    assert compute_probability(text, tokens) == pytest.approx(0.4)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ('{"answer": "Oslo"}', []),
        ('{"answer": "Oslo"}', [('{"answer": "', 1), ("Oslo", 1), ('"}', 1)]),
        ('{"answer": "Oslo"}', [*PREFIX, (' "', 0.1), ("Oslo", math.nan), ('"}', 1)]),
        ('{"answer": "Bergen"}', [*PREFIX, *OSLO]),
        ("Answer: Oslo", [("<think>", 1), *PREFIX, *OSLO, ("</think>Answer: Oslo", 0.5)]),
    ],
)
def test_probability_is_unknown_without_logprobs_of_the_final_answer(text, tokens):
    assert compute_probability(text, tokens) is None


def test_tokens_that_are_parts_of_a_character_count():
    tokens = [('{"answer": "', 0.5), ("", 0.5), ("", 0.8), ('"}', 0.5)]
    logprobs = tuple(Logprob(token=token, logprob=math.log(probability)) for token, probability in tokens)
    assert read_answer(Reply('{"answer": "墙"}', logprobs=logprobs)).probability == pytest.approx(0.4)


@pytest.mark.parametrize(
    ("value_tokens", "expected"),
    [
        ([(' "', 0.7), ("Oslo", 0.5), ('"}', 0.1)], 0.7),
        ([(" null", 0.7), ("}", 0.1)], 0.3),
        ([(" ", 0.7), ("19", 0.5), ("}", 0.1)], None),
    ],
)
def test_attempt_probability_is_that_of_a_string_instead_of_null(value_tokens, expected):
    tokens = [*PREFIX, *value_tokens]
    logprobs = tuple(Logprob(token=token, logprob=math.log(probability)) for token, probability in tokens)
    answer = read_answer(Reply("".join(token for token, _ in tokens), logprobs=logprobs))
    assert answer.attempt_probability == pytest.approx(expected)
