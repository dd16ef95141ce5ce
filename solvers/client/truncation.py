"""Detection of silent prompt truncation, from the prompt token count that a server reports."""

import re
from collections.abc import Sequence
from enum import Enum, auto

from inspect_ai.model import ChatMessage, ChatMessageUser

MIN_TRUNCATED_WORDS = 400
"""Every server's context holds this many words, so a low count for a shorter prompt is a reporting error."""
COMMON_CONTEXT_SIZES = [2**power for power in range(11, 21)]
"""Ollama truncates a prompt to its context size or to half of it, within a few tokens."""

# Each match is at least one token in any tokenizer: a word, or up to three characters of an unspaced script.
_TOKEN_LOWER_BOUND = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{1,3}|[^\s\u3040-\u30ff\u3400-\u9fff]+")


class Truncation(Enum):
    NONE = auto()
    POSSIBLE = auto()  # The token count equals a common context size, perhaps by chance.
    CERTAIN = auto()  # There are fewer tokens than words.


def detect_prompt_truncation(messages: Sequence[ChatMessage], prompt_tokens: int) -> Truncation:
    word_count = sum(len(_TOKEN_LOWER_BOUND.findall(message.text)) for message in messages)
    if word_count < MIN_TRUNCATED_WORDS or not prompt_tokens:
        return Truncation.NONE
    if prompt_tokens < 0.9 * word_count:
        return Truncation.CERTAIN
    is_round = prompt_tokens % 512 == 0 or prompt_tokens % 1000 == 0
    is_context_size = any(abs(prompt_tokens - size) <= 4 for size in COMMON_CONTEXT_SIZES)
    return Truncation.POSSIBLE if is_round or is_context_size else Truncation.NONE


def find_crossed_context_size(prompt_tokens: int, total_tokens: int) -> int | None:
    """Return the largest common context size that was exceeded during generation, if any.

    Ollama and llama.cpp can then evict the start of the prompt and continue, without an error.
    """
    return max((size for size in COMMON_CONTEXT_SIZES if prompt_tokens <= size < total_tokens), default=None)


def build_filler_prompt(min_tokens: int) -> list[ChatMessage]:
    return [ChatMessageUser(content=f"Ignore these words:{' water' * min_tokens}\n\nSay OK.")]


def pad_prompt(messages: Sequence[ChatMessage]) -> list[ChatMessage]:
    """Return `messages` with 30 more words. A server that reports no more tokens for them truncates both prompts."""
    *earlier, last = messages
    return [*earlier, last.model_copy(update={"content": last.text + " and so on" * 10})]
