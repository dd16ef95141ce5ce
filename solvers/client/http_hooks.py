"""Hooks on OpenAI's protocol, for what inspect does not expose: the error body, and whether the server responds."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import anyio
from inspect_ai.model import Model

from claimcut.inspect_compat import disable_client_retries, get_openai_clients, replace_response_body
from claimcut.solvers.client.endpoint import Endpoint, EndpointError
from claimcut.solvers.client.errors import ErrorKind, ProviderError
from claimcut.solvers.client.response_body import normalize_completion, read_body_error

LIVENESS_TIMEOUT_SECONDS = 20
"""After this long without a response, the server must list its models within the same time again."""
BUSY_TIMEOUT_SECONDS = 600
"""The first period for a server that has responded before. Some servers handle one request at a time."""
MIN_KEY_LENGTH_IN_ERROR = 8
MIN_KEY_LENGTH_IN_REPLY = 20
"""A shorter key may be an ordinary word, which must not be redacted from a reply."""


@dataclass
class HttpExchange:
    """Data from a request's response. It stays empty for other protocols, and on a cache hit."""

    endpoint: Endpoint
    body_error: object = None
    retry_after_seconds: float = 0.0


_current_exchange: ContextVar[HttpExchange | None] = ContextVar("current_exchange", default=None)


@asynccontextmanager
async def monitor_request(model: Model, exchange: HttpExchange, has_timeout: bool) -> AsyncIterator[None]:
    """Fill `exchange` and redact the API key. Unless `has_timeout`, raise `EndpointError` if the server hangs."""
    client = await _install_hooks(model)
    disable_client_retries(model)
    if client is None:
        yield
        return
    exception: Exception | None = None

    async def cancel_if_unresponsive() -> None:
        nonlocal exception
        seconds = await _wait_until_unresponsive(client, exchange.endpoint)
        remedy = "Check the server and its address. If it is only slow, set --timeout."
        exception = EndpointError(model, ProviderError(ErrorKind.FATAL, f"no response in {seconds} seconds", remedy))
        group.cancel_scope.cancel()

    async with anyio.create_task_group() as group:
        if not has_timeout:
            group.start_soon(cancel_if_unresponsive)
        try:
            with _current_exchange.set(exchange):
                yield
        except Exception as error:  # The task group would wrap it in an ExceptionGroup.
            exception = error
        group.cancel_scope.cancel()
    if exception:
        raise exception


async def _wait_until_unresponsive(client: Any, endpoint: Endpoint) -> float:
    while True:
        response_count = endpoint.response_count
        seconds = BUSY_TIMEOUT_SECONDS if response_count else LIVENESS_TIMEOUT_SECONDS
        await anyio.sleep(seconds)
        if endpoint.response_count > response_count:
            continue
        with anyio.move_on_after(LIVENESS_TIMEOUT_SECONDS) as scope, suppress(Exception):  # An error is a response.
            await client.models.list()
        if not scope.cancelled_caught:
            endpoint.response_count += 1
        elif endpoint.response_count == response_count:
            return seconds + LIVENESS_TIMEOUT_SECONDS


async def _install_hooks(model: Model) -> Any:
    """Return the provider's OpenAI client with the response hook installed, or None for another protocol."""
    if not (clients := await get_openai_clients(model)):
        return None
    client, http_client = clients
    if _handle_response not in http_client.event_hooks["response"]:
        # The HTTP library's error quotes a header that it cannot send, and inspect would log that error.
        key = client.api_key = client.api_key.strip()
        if not (key.isascii() and key.isprintable()):
            message = "the API key contains a control or non-ASCII character"
            raise EndpointError(model, ProviderError(ErrorKind.FATAL, message, "Copy the key again."))
        http_client.event_hooks["response"].insert(0, _handle_response)
    return client


async def _handle_response(response: Any) -> None:
    """Redact the API key, which some servers echo and inspect would log. Then normalize the body and record errors."""
    if exchange := _current_exchange.get():
        exchange.endpoint.response_count += 1
        retry_after = response.headers.get("retry-after", "")
        exchange.retry_after_seconds = float(retry_after) if retry_after.replace(".", "", 1).isdecimal() else 0.0
    if "event-stream" in response.headers.get("content-type", ""):
        return
    body = await response.aread()
    is_error = response.is_error or b'"error"' in body
    key = response.request.headers.get("authorization", "").removeprefix("Bearer ").encode()
    if len(key) >= (MIN_KEY_LENGTH_IN_ERROR if is_error else MIN_KEY_LENGTH_IN_REPLY):
        replace_response_body(response, body.replace(key, b"[key]"))
    with suppress(ValueError, RecursionError):  # The provider reports a body that is not JSON.
        if exchange and isinstance(fields := response.json(), dict):
            if normalize_completion(fields):
                replace_response_body(response, json.dumps(fields).encode())
            exchange.body_error = read_body_error(fields, response.is_error)
