"""Extra requests that test a suspicion about an endpoint."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from inspect_ai.model import ChatMessage, ChatMessageUser

from claimcut.solvers.client.endpoint import get_endpoint
from claimcut.solvers.client.errors import ErrorKind
from claimcut.solvers.client.requests import Request, Response
from claimcut.solvers.client.truncation import build_filler_prompt, find_crossed_context_size, pad_prompt
from claimcut.solvers.client.usage import count_input_tokens

HEALTH_CHECK_ATTEMPTS = 3
PROBE_REPLY_TOKENS = 16
CONTEXT_PROBE_MARGIN_TOKENS = 64

type Send = Callable[[Request], Awaitable[Response]]


async def check_health(request: Request, send: Send) -> bool:
    """Return whether the endpoint answers a trivial prompt that has the user's settings and no optional feature."""
    endpoint = get_endpoint(request.model)
    reply_count = endpoint.reply_count
    probe = _build_probe(request, [ChatMessageUser(content="Say OK.")]).update_config(
        max_tokens=request.user_config.max_tokens or PROBE_REPLY_TOKENS,
        seed=request.user_config.seed,
        temperature=request.user_config.temperature,
        cache=False,
    )
    for _ in range(HEALTH_CHECK_ATTEMPTS):
        response = await send(probe)
        if not response.error or endpoint.reply_count > reply_count:
            return True
        if response.error.kind in (ErrorKind.REFUSED, ErrorKind.BLOCKED, ErrorKind.OVERFLOW):
            break
    return False


async def check_truncation(request: Request, prompt_tokens: int, send: Send) -> bool:
    """Return whether the server reports no more than `prompt_tokens` for a longer version of the prompt."""
    response = await send(_build_probe(request, pad_prompt(request.messages)))
    return 0 < _count_prompt_tokens(response) <= prompt_tokens


async def check_context_shift(request: Request, prompt_tokens: int, output_tokens: int, send: Send) -> bool:
    """Return whether the prompt and the output exceeded the server's context. Each size is probed once per endpoint."""
    endpoint = get_endpoint(request.model)
    endpoint.min_context_tokens = max(endpoint.min_context_tokens, prompt_tokens)
    size = find_crossed_context_size(prompt_tokens, prompt_tokens + output_tokens)
    if size and endpoint.min_context_tokens <= size < endpoint.max_context_tokens:
        response = await send(_build_probe(request, build_filler_prompt(size + CONTEXT_PROBE_MARGIN_TOKENS)))
        error, probe_tokens = response.error, _count_prompt_tokens(response)
        # These statuses report a rate limit or a context shared with other requests, not the context size.
        is_refused = error and error.kind is ErrorKind.OVERFLOW and error.status not in (413, 429, 500)
        if is_refused or 0 < probe_tokens <= size:
            endpoint.max_context_tokens = min(endpoint.max_context_tokens, size)
        endpoint.min_context_tokens = max(endpoint.min_context_tokens, probe_tokens)
    return size is not None and size >= endpoint.max_context_tokens


def _build_probe(request: Request, messages: list[ChatMessage]) -> Request:
    probe = replace(request, messages=messages)
    return probe.update_config(max_tokens=PROBE_REPLY_TOKENS, response_schema=None, logprobs=None)


def _count_prompt_tokens(response: Response) -> int:
    return count_input_tokens(response.output.usage) if response.output and response.output.usage else 0
