"""Classification of provider errors. Servers disagree on status codes, so the message is matched too."""

import re
from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto
from functools import partial
from typing import Any

from inspect_ai.model import ModelOutput

from claimcut.inspect_compat import unwrap_provider_error
from claimcut.solvers.client.usage import is_blank

MAX_MESSAGE_CHARACTERS = 500
NO_CHOICES_MESSAGE = "the response has no choices"
MIN_WHITESPACE_LOOP_CHARACTERS = 16
KEY_REMEDY = "Check the API key, and that it may use this model."
OVERFLOW_REMEDY = "Lower --max-tokens, or raise the server's limit."


class ErrorKind(Enum):
    FATAL = auto()  # No request can succeed.
    OVERFLOW = auto()  # The prompt and `max_tokens` exceed the context.
    REFUSED = auto()  # The request will not succeed unchanged.
    BLOCKED = auto()  # A content filter matched the prompt, or the key lacks a permission.
    RATE_LIMIT = auto()
    LOADING = auto()  # The server is still loading the model.
    TRANSIENT = auto()  # The connection or the server failed.
    EMPTY_RESPONSE = auto()  # HTTP 200 without a reply.
    BLANK_REPLY = auto()  # The model generated only whitespace or a stop token.
    INVALID_GENERATION = auto()  # One generation violated the schema, or looped on whitespace that it allows.


class RequestFeature(StrEnum):
    """An optional part of a request. The values are fields of `GenerateConfig`."""

    LOGPROBS = "logprobs"
    SCHEMA = "response_schema"
    SEED = "seed"
    MAX_TOKENS = "max_tokens"
    SYSTEM_MESSAGE = "system_message"
    TEMPERATURE = "temperature"


_NO_BALANCE = re.compile(r"insufficient[_ ](?:quota|credits?|balance|funds)|credit balance|out of credits", re.I)
_INVALID_KEY = re.compile(r"(?:invalid|incorrect)[_ ]api[_ ]key|api key not valid|authentication_error", re.I)
_RATE_LIMIT = re.compile(r"rate[_ ]limit", re.I)
_OVERFLOW = re.compile(
    r"context[_ ](?:length|size|window|limit)|max(?:imum)?[_ ](?:model|seq\w*|prompt)[_ ]len|too many (?:input )?tokens"
    r"|(?:prompt|input|request|messages?)\b.{0,60}(?:too long|too large|exceeds? the|longer than)|token limit",
    re.I,
)
_MODERATION = re.compile(
    r"flagged|moderat|guardrail|content[_ ](?:polic|filter)|(?:request|prompt) (?:was )?blocked", re.I
)
_LOADING = re.compile(r"\bloading\b|warming up|starting up|initiali[sz]ing", re.I)
_INVALID_GENERATION = re.compile(r"json_validate_failed|failed.generation|failed to (?:generate|validate) json", re.I)
# A per-minute token limit that one request exceeds by itself. Groq and OpenAI count `max_tokens` against it.
_OVER_TOKEN_RATE = re.compile(r"too large.{0,200}(?:per min|\bTPM\b)", re.I)
_FEATURE_PATTERNS = {
    RequestFeature.LOGPROBS: r"log[-_ ]?prob",
    RequestFeature.SEED: r"(?<![a-z/-])seed(?![a-z-])",
    RequestFeature.TEMPERATURE: r"temperature",
    RequestFeature.SYSTEM_MESSAGE: (
        r"(?:system|developer)\W{1,2}(?:role|message|prompt|instruction)|role.{0,60}\bsystem\b|roles must alternate"
    ),
    RequestFeature.SCHEMA: r"response_format|schema|structured[_ ]output|grammar|guided|json[_ ]mode|requested param",
    # vLLM and OpenRouter count `max_tokens` against the context.
    RequestFeature.MAX_TOKENS: (
        rf"max_\w{{0,20}}tokens|maximum context length|(?:completion|output)(?: tokens|\))|{_OVER_TOKEN_RATE.pattern}"
    ),
}


@dataclass(frozen=True)
class ProviderError:
    kind: ErrorKind
    message: str
    remedy: str = "Check that the server is running, its address and the model name."
    status: int | None = None
    mentioned_features: frozenset[RequestFeature] = frozenset()
    retry_after_seconds: float = 0.0


def classify_output(output: ModelOutput, body_error: object = None) -> ProviderError | None:
    """Return the error that a provider returned as `output`, if any. `body_error` is the response's `error` field."""
    if output.empty or output.error or (body_error and output.stop_reason not in ("content_filter", "model_length")):
        return _classify_error(None, output.error or NO_CHOICES_MESSAGE, body_error, ErrorKind.EMPTY_RESPONSE)
    text = output.completion
    if output.stop_reason == "model_length":
        return replace(_classify_error(None, text, body_error, ErrorKind.OVERFLOW), kind=ErrorKind.OVERFLOW)
    if output.stop_reason == "max_tokens" and len(text) - len(text.rstrip()) >= MIN_WHITESPACE_LOOP_CHARACTERS:
        return ProviderError(ErrorKind.INVALID_GENERATION, "the model generated whitespace until max_tokens")
    if output.stop_reason in ("stop", "unknown") and is_blank(output):
        has_usage = output.usage and output.usage.total_tokens
        return ProviderError(ErrorKind.BLANK_REPLY if has_usage else ErrorKind.EMPTY_RESPONSE, "the reply is empty")
    return None


def classify_exception(error: BaseException, body_error: object = None) -> ProviderError:
    """Classify an exception from `Model.generate`. `body_error` is the response's `error` field."""
    error = unwrap_provider_error(error)
    if status := getattr(error, "status_code", None):
        return _classify_error(status, str(error), body_error, ErrorKind.TRANSIENT)
    if isinstance(error, TypeError | AttributeError):  # inspect's providers raise these for a body without choices.
        return _classify_error(None, NO_CHOICES_MESSAGE, body_error, ErrorKind.EMPTY_RESPONSE)
    if isinstance(body := getattr(error, "response", None), dict):  # The OpenRouter provider attaches the error body.
        body_error = body_error or body
    if (code := getattr(error, "code", None)) or body_error:
        return _classify_error(code, str(error), body_error, ErrorKind.EMPTY_RESPONSE)
    cause = f" ({error.__cause__})" if str(error.__cause__ or "") else ""
    return _classify_error(None, f"{str(error).rstrip('.')}{cause}", None, ErrorKind.TRANSIENT)


def _classify_error(code: object, message: str, body_error: object, default_kind: ErrorKind) -> ProviderError:
    fields: dict[str, Any] = body_error if isinstance(body_error, dict) else {"message": body_error}
    status = next((int(str(c)) for c in (code, fields.get("code")) if re.fullmatch("[45][0-9]{2}", str(c))), None)
    upstream = fields["metadata"].get("raw") if isinstance(fields.get("metadata"), dict) else None
    message = _sanitize_message(f"{fields.get('message') or message} {upstream or ''}")
    text = f"{message} {code} {fields.get('code')} {fields.get('type')} {fields.get('param')}"
    features = _find_features(text)
    message = f"{message.rstrip('.')} (HTTP {status})" if status else message
    build_error = partial(ProviderError, message=message, status=status, mentioned_features=features)
    if status == 402 and re.search("in.flight", text):  # OpenRouter limits the possible cost of open requests.
        status = 429
    if status in (400, 403) and _MODERATION.search(text):  # First, because the message may quote the prompt.
        return build_error(ErrorKind.BLOCKED, remedy="Check the provider's content filter.")
    if status == 402 or _NO_BALANCE.search(text):
        return build_error(ErrorKind.FATAL, remedy="Add credit to the account, or raise the key's limit.")
    if status == 401 or _INVALID_KEY.search(text):
        return build_error(ErrorKind.FATAL, remedy=KEY_REMEDY)
    if status == 403 and RequestFeature.LOGPROBS not in features:
        return build_error(ErrorKind.BLOCKED, remedy=KEY_REMEDY)
    if status == 413 or _OVER_TOKEN_RATE.search(text):
        if _RATE_LIMIT.search(text):
            features |= {RequestFeature.MAX_TOKENS}
        return build_error(ErrorKind.OVERFLOW, remedy=OVERFLOW_REMEDY, mentioned_features=features)
    if status == 429 or _RATE_LIMIT.search(text):
        return build_error(ErrorKind.RATE_LIMIT, remedy="Lower --max-connections, or wait for the rate limit to reset.")
    if _OVERFLOW.search(text):
        return build_error(ErrorKind.OVERFLOW, remedy=OVERFLOW_REMEDY)
    if status == 503 and _LOADING.search(text):
        return build_error(ErrorKind.LOADING, remedy="Start the run when the server has loaded the model.")
    if _INVALID_GENERATION.search(text):
        return build_error(ErrorKind.INVALID_GENERATION)
    if (features and status in (None, 500, 501)) or (status and status < 500 and status not in (408, 409)):
        # llama.cpp reports a chat template's or grammar's error as HTTP 500.
        return build_error(ErrorKind.REFUSED, remedy="Check the model name, the address and any setting that it names.")
    return build_error(default_kind)


def _sanitize_message(message: str) -> str:
    """Return a server's message as one line without control characters, which a terminal would interpret."""
    line = " ".join(message.split())[:MAX_MESSAGE_CHARACTERS]
    return "".join(character if character.isprintable() else " " for character in line)


def _find_features(text: str) -> frozenset[RequestFeature]:
    return frozenset(feature for feature, pattern in _FEATURE_PATTERNS.items() if re.search(pattern, text, re.I))
