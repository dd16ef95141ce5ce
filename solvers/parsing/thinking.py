"""Separation of a reply from the model's thinking."""

import re

from inspect_ai.model import ChatMessageAssistant, ContentReasoning

_TAG_NAME = r"(?i:(?:\w{1,20}:)?(?:think|thinking|thought|reasoning))"
OPENING_TAG = re.compile(
    rf"<{_TAG_NAME}>|(?i:\[THINK\])|◁think▷|<\|(?:begin_of_thought|START_THINKING)\|>"
    r"|<\|channel\|?>(?:analysis|thought)"  # harmony, Gemma 4
    r"|\Aanalysis(?=[A-Z])"  # harmony, decoded without its special tokens
)
CLOSING_TAG = re.compile(
    rf"</{_TAG_NAME}>|(?i:\[/THINK\])|◁/think▷|<\|(?:end_of_thought|END_THINKING)\|>|<channel\|>"
    r"|<\|channel\|>(?:final|commentary)[^<]{0,40}(?:<\|constrain\|>[^<]{0,20})?<\|message\|>"
    r"|(?:assistantfinal|\Afinal(?=[A-Z{]))(?: ?json(?=\s?[{\[]))?"
)


def strip_thinking(text: str) -> str | None:
    """Return the text after the last closing tag, or None if a block is unclosed. The opening tag may be absent."""
    text = text.strip()
    if text.startswith('{"') and text.endswith("}") and not _has_unquoted_closing_tag(text):
        return text
    text = CLOSING_TAG.split(text)[-1]
    return None if OPENING_TAG.search(text) else text.strip()


def get_reasoning_field(message: ChatMessageAssistant) -> str:
    """Return the reasoning field, in which some servers put the whole reply of a model that wrote no think tags."""
    return "".join(part.reasoning for part in _list_reasoning_parts(message) if part.internal != "think")


def get_thinking_share(message: ChatMessageAssistant) -> float:
    """Return the fraction of the characters of `message` that are thinking."""
    separate_length = sum(len(part.reasoning) for part in _list_reasoning_parts(message))
    text = message.text.strip()
    has_tag = OPENING_TAG.search(text) or CLOSING_TAG.search(text)
    inline_length = len(text) - len(strip_thinking(text) or "") if has_tag else 0
    return (separate_length + inline_length) / max(1, separate_length + len(text))


def _list_reasoning_parts(message: ChatMessageAssistant) -> list[ContentReasoning]:
    return [part for part in message.content_list if isinstance(part, ContentReasoning)]


def _has_unquoted_closing_tag(text: str) -> bool:
    """Return whether `text` has a closing tag outside JSON strings."""
    return bool(CLOSING_TAG.search(re.sub(r'"(?:[^"\\\n]|\\.)*+"?', "", text)))
