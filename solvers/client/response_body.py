"""Handling of chat completion bodies that inspect's OpenAI providers would misread."""

from typing import Any

FINISHED_REASONS = frozenset(
    "stop eos eos_token end end_turn stop_sequence stop_word complete completed finished normal "
    "tool_calls function_call".split()
)
BLOCKED_REASONS = frozenset("content_filter safety recitation sensitive refusal prohibited_content".split())
INTERRUPTED_REASONS = frozenset("error abort aborted cancelled timeout insufficient_system_resource".split())


def normalize_completion(body: dict[str, Any]) -> bool:
    """Rewrite the first choice of `body` in place, and return whether it changed."""
    match body:
        case {"choices": [{"message": dict(message)} as choice, *_]}:
            has_parts = isinstance(message.get("content"), list)
            if has_parts:
                _flatten_content(message)
            return _normalize_finish_reason(body, choice) or has_parts
    return False


def read_body_error(body: dict[str, Any], has_error_status: bool) -> object:
    """Return the error in `body` as an object or a message, or None if there is none."""
    if body.get("error") or not has_error_status:
        return body.get("error")
    match body.get("detail") or body.get("message"):
        case list(details) | {"detail": list(details)}:  # FastAPI's format. Its `input` fields repeat the request.
            return "; ".join(f"{item.get('loc')}: {item.get('msg')}" for item in details if isinstance(item, dict))
        case str(message):
            return body | {"message": message}
    return None


def _flatten_content(message: dict[str, Any]) -> None:
    """Convert a list of parts, as Mistral returns it, to one string with the thinking in tags."""
    parts = message["content"]
    message["content"] = _join_text(parts)
    thinking = [
        _join_text(part.get(key)) for part in parts if isinstance(part, dict) for key in ("thinking", "reasoning")
    ]
    if any(thinking):
        message["content"] = f"<think>{''.join(thinking)}</think>{message['content']}"


def _join_text(value: object) -> str:
    match value:
        case str(text) | {"type": "text" | "output_text", "text": str(text)}:
            return text
        case list(parts):
            return "".join(map(_join_text, parts))
    return ""


def _normalize_finish_reason(body: dict[str, Any], choice: dict[str, Any]) -> bool:
    """inspect treats a reason that it does not know like a missing one, so an unfinished reply would be scored."""
    reason = str(choice.get("finish_reason") or "stop").lower()
    if reason in FINISHED_REASONS or choice["finish_reason"] in ("length", "content_filter", "model_length"):
        return False
    if reason in INTERRUPTED_REASONS:
        error = {"code": 502, "message": f"the generation ended with finish_reason={reason}"}
        body.update(choices=[], error=body.get("error") or choice.get("error") or error)
    else:
        choice.update(finish_reason="content_filter" if reason in BLOCKED_REASONS else "length", original_reason=reason)
    return True
