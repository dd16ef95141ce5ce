"""Control tokens of chat formats: escaped in prompts, and removed from replies."""

import re

from claimcut.solvers.parsing.json_objects import find_object_spans
from claimcut.solvers.parsing.thinking import CLOSING_TAG, OPENING_TAG

CONTROL_TOKEN = re.compile(
    r"<[|｜][^<>|｜\s]{1,40}[|｜]?>|<\w{1,40}\|>"  # ChatML, Llama 3, harmony, Phi, DeepSeek, Gemma 4
    r"|</?(?:s|eos|bos|pad|unk|[se]op|(?:start|begin|end)_of_\w{1,20}|tool_(?:call|response)s?|seed:\w{1,20})>"
    r"|<(?:unused|extra_id_|SPECIAL_)\d{1,4}>|<</?SYS>>"  # Gemma, Nemotron, Llama 2
    r"|\[/?(?:INST|SYSTEM_PROMPT|AVAILABLE_TOOLS|TOOL_(?:CALLS|RESULTS|CONTENT)|gMASK|EOS|BOS)\]"  # Mistral, GLM
    r"|\[\|\w{1,20}\|\]|\[e~\[|\]~b\]|\]~!b\["  # EXAONE, MiniMax
)
_MARKUP_START = re.compile(rf"(?=<[|｜]|{CONTROL_TOKEN.pattern}|{OPENING_TAG.pattern}|{CLOSING_TAG.pattern})[^a-z]")
_INLINE_TOKEN = re.compile(r"<\|(?:begin|end)_of_box\|>|</?response>")
_USER_TURN = re.compile(rf"(?:{CONTROL_TOKEN.pattern})user(?=\n|<\|)|[<\[][|｜][Uu]ser[|｜][>\]]")
_ASSISTANT_HEADER = re.compile(r"\A(?:assistant|model|ai)(?:\n|\Z)")


def escape_chat_markup(text: str) -> str:
    """Return `text` on one line, with a space inside each control token so that no tokenizer recognises it."""
    return _MARKUP_START.sub(r"\g<0> ", " ".join(text.split()))


def remove_later_turns(text: str) -> str:
    """Return `text` up to the first user turn, which a model writes when the server misses its stop token."""
    return _USER_TURN.split(text, maxsplit=1)[0]


def strip_control_tokens(text: str) -> str:
    """Return the first non-blank text between control tokens. Tokens inside a JSON object are only deleted."""
    text = _INLINE_TOKEN.sub("", text)
    if not CONTROL_TOKEN.search(text):
        return text.strip()
    for start, end in reversed(find_object_spans(text)):
        text = text[:start] + CONTROL_TOKEN.sub("", text[start:end]) + text[end:]
    first, *others = CONTROL_TOKEN.split(text)
    segments = [first, *(_ASSISTANT_HEADER.sub("", segment) for segment in others)]
    return next(filter(None, map(str.strip, segments)), "")
