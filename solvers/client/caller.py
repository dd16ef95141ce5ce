"""The calls of one question."""

from collections.abc import Callable, Collection, Sequence
from hashlib import sha256
from typing import Literal

from inspect_ai.model import ChatMessage, ChatMessageUser, Model, ModelOutput, get_model, model_roles
from inspect_ai.util import JSONSchema

from claimcut.solvers.client.endpoint import EndpointError, Refusal, get_endpoint, is_embedded
from claimcut.solvers.client.errors import ErrorKind, ProviderError, RequestFeature
from claimcut.solvers.client.prices import compute_cost, get_price
from claimcut.solvers.client.probes import check_context_shift, check_health, check_truncation
from claimcut.solvers.client.recovery import (
    AttemptState,
    RecoveryAction,
    list_refused_features,
    may_have_generated,
    select_recovery_action,
)
from claimcut.solvers.client.requests import Request, Response, build_config, get_user_config, send_request
from claimcut.solvers.client.retries import RetryPolicy
from claimcut.solvers.client.truncation import Truncation, detect_prompt_truncation
from claimcut.solvers.client.usage import ModelUsageTotals, count_input_tokens
from claimcut.solvers.parsing import Reply, read_output
from claimcut.solvers.profiles import get_profile

SHORT_REPLY_TOKENS = 128
"""Enough for an answer that copies a long sentence, in a language that takes several tokens for each word."""
MAX_CONSECUTIVE_FAILURES = 8


class Caller:
    """Makes one question's calls: derives their seeds, enforces the budget and accumulates usage."""

    def __init__(
        self,
        model: Model | None = None,
        *,
        verifier: Model | None = None,
        budget: int | None = None,
        seed_scope: tuple[object, ...] = (),
        on_usage: Callable[[ModelUsageTotals], None] | None = None,
    ) -> None:
        """Create a caller. It works inside and outside an evaluation.

        Args:
            model: The main model. Defaults to the running evaluation's.
            verifier: The model for calls with `role="verifier"`. Defaults to the evaluation's role, else `model`.
            budget: The maximum request count, or None for no limit.
            seed_scope: Values that make the seeds of this question differ from those of other questions.
            on_usage: Called with the totals once at the start and after each call.
        """
        self.model = model or get_model()
        self.verifier = verifier or (get_model(role="verifier") if "verifier" in model_roles() else None)
        self.profile = get_profile(self.model)
        self.usage = ModelUsageTotals()
        self.is_stopped = False
        """Whether a call was refused because the budget, or one of inspect's limits, had run out."""
        self.remaining_budget = budget
        """Every request uses the budget, unless the server cannot have generated tokens for the one before it."""
        self.preamble = ""
        """Text that is put before the last message of each call without a role."""
        self._seed_scope = seed_scope
        self._on_usage = on_usage or (lambda usage: None)
        self._models_without_max_tokens: set[Model] = set()
        self._on_usage(self.usage)  # A question that needs no call has a cost of 0, not an unknown cost.
        get_price(self.model)  # Report an invalid price file before any money is spent.

    async def ask(
        self,
        messages: Sequence[ChatMessage],
        *,
        run: str,
        temperature: float = 0.0,
        reply_tokens: int = SHORT_REPLY_TOKENS,
        schema: JSONSchema | None = None,
        role: Literal["verifier"] | None = None,
        request_logprobs: bool = False,
    ) -> Reply:
        """Make one call. `run` identifies it among the question's calls, and determines its seed.

        A server may refuse or ignore `schema`, so the messages must also describe the reply format. With
        `request_logprobs`, the reply has log-probabilities if the model's profile and server support them. A
        temperature in the user's settings replaces `temperature`.

        Raises:
            EndpointError: No call can succeed. A failure of this call alone is returned in the reply.
        """
        if not self.consume_budget():
            return Reply(failure="limit")
        if self.preamble and not role:
            messages = [*messages[:-1], ChatMessageUser(content=f"{self.preamble}\n\n{messages[-1].text}")]
        model = self.verifier if role and self.verifier else self.model
        user_config, endpoint = get_user_config(self.model, model), get_endpoint(model)
        if user_config.temperature == 0 and temperature:
            endpoint.warn_once("greedy", "with --temperature 0, samples of one prompt are identical.")
        config = build_config(model, user_config, reply_tokens, schema)
        config.temperature = temperature if user_config.temperature is None else user_config.temperature
        config.logprobs = (request_logprobs and get_profile(model).supports_logprobs) or None
        self.usage.calls += 1
        try:
            reply = await self._send_with_recovery(Request(model, list(messages), config, user_config), run)
        finally:
            self._on_usage(self.usage)
        endpoint.record_result(reply.failure)
        return reply

    def add_usage(self, usage: ModelUsageTotals) -> None:
        """Count the calls of another caller as this question's."""
        self.usage += usage
        self._on_usage(self.usage)

    async def send_request(self, request: Request) -> Response:
        """Send one request. A subclass may serve it from a store."""
        return await send_request(request)

    async def _send_with_recovery(self, original: Request, run: str) -> Reply:
        endpoint = get_endpoint(original.model)
        retry_policy = RetryPolicy(endpoint, original.user_config)
        dropped: dict[RequestFeature, ProviderError] = {}
        seed_index, can_regenerate = 0, original.user_config.max_retries != 0
        while True:
            original = original.update_config(seed=self._derive_seed(original, run, seed_index))
            request = self._drop_features(original, dropped)
            response, features = await self._send(request), request.get_features()
            if not (error := response.error):
                break
            accepted = [key[0] for key in features.items() if endpoint.feature_support.get(key)]
            can_regenerate &= self.remaining_budget not in (0, 1)  # The last request is better spent without a schema.
            state = AttemptState(list(features), accepted, retry_policy.can_retry(error), can_regenerate)
            action = select_recovery_action(error, state)
            if action in (RecoveryAction.REPORT_OVERFLOW, RecoveryAction.REPORT_FAILURE):
                return await self._report_failure(request, response.output, error, retry_policy.has_endpoint_replied)
            if may_have_generated(error, action) and not self.consume_budget():
                if error.kind is ErrorKind.REFUSED and action in error.mentioned_features:
                    endpoint.record_features({}, [Refusal(action, features[action], error.message)])
                    return Reply(failure="failed")
                return await self._report_failure(request, response.output, error, retry_policy.has_endpoint_replied)
            if isinstance(action, RequestFeature):
                dropped[action] = error
            elif action is RecoveryAction.REGENERATE:
                can_regenerate = False
            else:
                await retry_policy.wait_for_retry(error)
            if response.output is not None and not isinstance(action, RequestFeature):
                seed_index += 1  # inspect cached the unusable output. After an exception the seed stays, for replays.

        if response.output is None:
            self.usage.calls -= 1
            return Reply(failure="limit")
        variants = original.get_features()
        refusals = [
            Refusal(feature, variants[feature], dropped[feature].message) for feature in list_refused_features(dropped)
        ]
        endpoint.record_features(features, refusals)
        if cause := dropped.get(RequestFeature.MAX_TOKENS):
            endpoint.warn_once(RequestFeature.MAX_TOKENS, f"a call was repeated without max_tokens: {cause.message}")
            self._models_without_max_tokens.add(request.model)
        if await self._has_lost_context(request, response.output):
            return Reply(failure="overflow")
        return read_output(response.output)

    def _drop_features(self, request: Request, dropped: Collection[RequestFeature]) -> Request:
        """Return `request` without `dropped`, and without the features that earlier calls had to drop."""
        feature_support = get_endpoint(request.model).feature_support
        for feature, variant in request.get_features().items():
            is_overflowing = feature is RequestFeature.MAX_TOKENS and request.model in self._models_without_max_tokens
            if feature in dropped or is_overflowing or feature_support.get((feature, variant)) is False:
                request = request.drop_feature(feature)
        return request

    async def _send(self, request: Request) -> Response:
        response = await self.send_request(request)
        if response.error and response.error.kind is ErrorKind.FATAL:
            raise EndpointError(request.model, response.error)
        self.is_stopped |= response.is_limit_reached
        self.usage.add(response.output, compute_cost(request.model, response.output))
        if response.output and not response.error:
            endpoint = get_endpoint(request.model)
            endpoint.reply_count += 1
            endpoint.consecutive_failure_count = 0
        return response

    async def _report_failure(
        self, request: Request, output: ModelOutput | None, error: ProviderError, has_endpoint_replied: bool
    ) -> Reply:
        """Return the failed reply. Raise `EndpointError` if the endpoint is suspect and fails a health check."""
        endpoint = get_endpoint(request.model)
        if output and error.kind in (ErrorKind.BLANK_REPLY, ErrorKind.INVALID_GENERATION):
            return read_output(output)
        endpoint.warn_once(error.kind.name, f"a call failed: {error.message}")
        if error.kind is ErrorKind.OVERFLOW:
            is_suspect = bool(request.user_config.max_tokens) and not endpoint.reply_count
        else:
            endpoint.consecutive_failure_count += 1
            is_outage = error.kind in (ErrorKind.TRANSIENT, ErrorKind.RATE_LIMIT, ErrorKind.LOADING)
            is_refusal = error.kind in (ErrorKind.REFUSED, ErrorKind.BLOCKED) and not endpoint.reply_count
            is_suspect = (is_outage and not has_endpoint_replied) or is_refusal
            is_suspect |= endpoint.consecutive_failure_count >= MAX_CONSECUTIVE_FAILURES
        if is_suspect and not await check_health(request, self._send):
            raise EndpointError(request.model, error)
        return Reply(failure="overflow" if error.kind is ErrorKind.OVERFLOW else "failed")

    async def _has_lost_context(self, request: Request, output: ModelOutput) -> bool:
        """Return whether the server silently dropped part of the prompt, before or during generation."""
        if is_embedded(request.model) or not output.usage:
            return False
        prompt_tokens = count_input_tokens(output.usage)
        truncation = detect_prompt_truncation(request.messages, prompt_tokens)
        if truncation is Truncation.CERTAIN:
            return True
        if truncation is Truncation.POSSIBLE and (
            not self.consume_budget() or await check_truncation(request, prompt_tokens, self._send)
        ):
            return True
        if output.stop_reason == "max_tokens":
            return False  # The reply is discarded as truncated.
        return await check_context_shift(request, prompt_tokens, output.usage.output_tokens, self._send)

    def consume_budget(self) -> bool:
        """Charge one request to the budget, and return whether it may be sent."""
        self.is_stopped |= self.remaining_budget == 0
        if self.remaining_budget and not self.is_stopped:
            self.remaining_budget -= 1
        return not self.is_stopped

    def _derive_seed(self, request: Request, run: str, index: int) -> int:
        identity = (request.user_config.seed or 0, *self._seed_scope, f"{run}#{index}" if index else run)
        return int.from_bytes(sha256(repr(identity).encode()).digest()[:4]) >> 1
