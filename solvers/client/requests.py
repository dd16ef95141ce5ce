"""One request to a model: its settings, and its output or error."""

from dataclasses import dataclass, replace
from typing import Any

from inspect_ai.model import (
    CachePolicy,
    ChatMessage,
    ChatMessageUser,
    GenerateConfig,
    Model,
    ModelOutput,
    ResponseSchema,
)
from inspect_ai.util import JSONSchema, LimitExceededError

from claimcut.inspect_compat import capture_model_events, get_active_config, use_temporary_transcript
from claimcut.solvers.client.endpoint import EndpointError, get_endpoint, is_embedded
from claimcut.solvers.client.errors import ProviderError, RequestFeature, classify_exception, classify_output
from claimcut.solvers.client.http_hooks import HttpExchange, monitor_request
from claimcut.solvers.profiles import get_profile

INHERITED_SETTINGS = {"seed", "max_tokens", "max_retries", "max_transient_retries", "timeout", "attempt_timeout"}
NO_COMPRESSION = {"plugins": [{"id": "context-compression", "enabled": False}]}


@dataclass(frozen=True)
class Request:
    model: Model
    messages: list[ChatMessage]
    config: GenerateConfig
    user_config: GenerateConfig

    def get_features(self) -> dict[RequestFeature, object]:
        """Return the features that can be dropped, least important first, each with its variant.

        A server may refuse only some variants, such as temperature 0. Settings of the user are never dropped.
        """
        schema = self.config.response_schema
        variants = {feature: getattr(self.config, feature) for feature in RequestFeature} | {
            # Field names, unlike enum values, do not vary between questions, so the set of variants stays bounded.
            RequestFeature.SCHEMA: tuple(schema.json_schema.properties or ()) if schema else None,
            RequestFeature.SEED: None if self.config.seed is None else True,
            RequestFeature.SYSTEM_MESSAGE: any(message.role == "system" for message in self.messages) or None,
        }
        return {
            feature: variant
            for feature, variant in variants.items()
            if variant is not None and getattr(self.user_config, feature) is None and not is_embedded(self.model)
        }

    def drop_feature(self, feature: RequestFeature) -> Request:
        if feature is RequestFeature.SYSTEM_MESSAGE:
            return replace(self, messages=_merge_system_messages(self.messages))
        if feature is RequestFeature.SEED and (cache := self.user_config.cache):
            # The seed must stay in the cache key, or all samples of one prompt would get the same cached reply.
            policy = cache if isinstance(cache, CachePolicy) else CachePolicy()
            scopes = policy.scopes | {"seed": str(self.config.seed)}
            return self.update_config(seed=None, cache=policy.model_copy(update={"scopes": scopes}))
        return self.update_config(**{feature.value: None})

    def update_config(self, **settings: object) -> Request:
        return replace(self, config=self.config.model_copy(update=settings))


@dataclass(frozen=True)
class Response:
    output: ModelOutput | None = None
    error: ProviderError | None = None
    is_limit_reached: bool = False
    """One of inspect's limits was reached: by this request if it has an output, else before it."""


def get_user_config(main_model: Model, model: Model) -> GenerateConfig:
    """Return the user's settings for `model`. A model in a role inherits some that it lacks from `main_model`."""
    settings = main_model.config.merge(get_active_config())
    if model is main_model:
        return settings
    role_config = GenerateConfig(**settings.model_dump(include=INHERITED_SETTINGS)).merge(model.config)
    return role_config.merge(GenerateConfig(cache=get_active_config().cache))


def build_config(model: Model, user: GenerateConfig, reply_tokens: int, schema: JSONSchema | None) -> GenerateConfig:
    """Return a request's settings. For a server, `max_tokens` adds an allowance for thinking to `reply_tokens`."""
    is_served = not is_embedded(model)
    reasoning_tokens = max(get_profile(model).reasoning_tokens, user.reasoning_tokens or 0) if is_served else 0
    strict = True if is_served and schema and _is_strict_schema(schema.model_dump(exclude_none=True)) else None
    body = user.extra_body or {}
    return GenerateConfig(
        max_tokens=user.max_tokens or reply_tokens + reasoning_tokens,
        response_schema=ResponseSchema(name="reply", json_schema=schema, strict=strict) if schema else None,
        num_choices=1 if user.num_choices else None,
        # By default, OpenRouter drops the middle of a prompt that exceeds a small context.
        extra_body=NO_COMPRESSION | body if str(model).startswith("openrouter/") and "transforms" not in body else None,
        # inspect's retries are unbounded, miss some errors, and would wait on an empty balance.
        max_retries=0,
        # inspect checks `timeout` only between attempts.
        attempt_timeout=user.attempt_timeout or user.timeout,
    )


async def send_request(request: Request) -> Response:
    """Return the output or the provider's error. Other errors, and all errors of an embedded model, are raised."""
    model, exchange = request.model, HttpExchange(get_endpoint(request.model))
    with use_temporary_transcript(), capture_model_events() as get_last_event:
        try:
            async with monitor_request(model, exchange, has_timeout=request.config.attempt_timeout is not None):
                output = await model.generate(request.messages, config=request.config)
        except LimitExceededError:
            # inspect raises instead of returning the reply that exceeded the limit, but that reply is billed.
            event = get_last_event()
            return Response(event.output if event and not event.error else None, is_limit_reached=True)
        except Exception as error:
            event = get_last_event()
            if isinstance(error, EndpointError) or is_embedded(model) or not (event and event.error):
                raise
            provider_error = classify_exception(error, exchange.body_error)
            return Response(error=replace(provider_error, retry_after_seconds=exchange.retry_after_seconds))
    return Response(output, None if is_embedded(model) else classify_output(output, exchange.body_error))


def _merge_system_messages(messages: list[ChatMessage]) -> list[ChatMessage]:
    """Return `messages` with the text of the system messages prepended to the first user message."""
    instructions = [message.text for message in messages if message.role == "system"]
    others: list[ChatMessage] = [message for message in messages if message.role != "system"]
    if others and others[0].role == "user":
        instructions.append(others.pop(0).text)
    return [ChatMessageUser(content="\n\n".join(instructions)), *others]


def _is_strict_schema(schema: Any) -> bool:
    """OpenAI enforces a schema only in strict mode, which requires closed objects with every field required."""
    if isinstance(schema, list):
        return all(map(_is_strict_schema, schema))
    if schema.get("type") == "object":
        fields = schema.get("properties", {})
        is_closed = schema.get("additionalProperties") is False and set(schema.get("required", [])) == set(fields)
        return is_closed and _is_strict_schema(list(fields.values()))
    return _is_strict_schema(schema.get("anyOf", []) + ([schema["items"]] if "items" in schema else []))
