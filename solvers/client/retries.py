"""Retry limits and exponential backoff."""

import random
import time

import anyio
from inspect_ai.model import GenerateConfig

from claimcut.solvers.client.endpoint import Endpoint
from claimcut.solvers.client.errors import ErrorKind, ProviderError

INITIAL_BACKOFF_SECONDS = 1.0
MAX_BACKOFF_SECONDS = 30.0
RETRY_LIMITS = {ErrorKind.TRANSIENT: 4, ErrorKind.EMPTY_RESPONSE: 4, ErrorKind.RATE_LIMIT: 6}
"""Six backoffs outlast a limit on requests per minute."""
MAX_RETRIES = 20
MAX_RETRY_AFTER_SECONDS = 60.0
MAX_LOADING_RETRIES = 150
"""About ten minutes, at one attempt every four seconds."""


class RetryPolicy:
    """The retry state of one call. The user's `max_retries` replaces `RETRY_LIMITS`."""

    def __init__(self, endpoint: Endpoint, user_config: GenerateConfig) -> None:
        self._endpoint, self._user_config = endpoint, user_config
        self._deadline = time.monotonic() + user_config.timeout if user_config.timeout else None
        self._retry_count = self._stalled_retry_count = self._loading_retry_count = 0
        self._reply_count = endpoint.reply_count

    @property
    def has_endpoint_replied(self) -> bool:
        """Whether any other call got a reply since this call's last backoff began."""
        return self._endpoint.reply_count > self._reply_count

    def can_retry(self, error: ProviderError) -> bool:
        """Return whether the retry limits and the user's `timeout` allow another attempt after `error`."""
        # llama.cpp returns HTTP 500 while concurrent requests fill the context that they share.
        kind = ErrorKind.TRANSIENT if error.kind is ErrorKind.OVERFLOW and error.status == 500 else error.kind
        if kind not in RETRY_LIMITS and kind is not ErrorKind.LOADING:
            return False
        if self._deadline and time.monotonic() + self._get_backoff(error) > self._deadline:
            return False
        transient_limit = None if kind is ErrorKind.RATE_LIMIT else self._user_config.max_transient_retries
        if limits := [limit for limit in (self._user_config.max_retries, transient_limit) if limit is not None]:
            return self._retry_count + self._loading_retry_count < min(limits)
        if kind is ErrorKind.LOADING:
            return self._loading_retry_count < MAX_LOADING_RETRIES
        is_within_limit = self._is_queued(error) or self._stalled_retry_count < RETRY_LIMITS[kind]
        return is_within_limit and self._retry_count < MAX_RETRIES

    async def wait_for_retry(self, error: ProviderError) -> None:
        seconds = self._get_backoff(error) * random.uniform(1, 1.25)
        if error.kind is ErrorKind.LOADING:
            self._endpoint.warn_once("loading", f"waiting for the server: {error.message}")
            self._loading_retry_count += 1
        else:
            self._retry_count += 1
            self._stalled_retry_count = 1 if self._is_queued(error) else self._stalled_retry_count + 1
        self._reply_count = self._endpoint.reply_count
        await anyio.sleep(seconds)

    def _is_queued(self, error: ProviderError) -> bool:
        return error.kind is ErrorKind.RATE_LIMIT and self.has_endpoint_replied

    def _get_backoff(self, error: ProviderError) -> float:
        exponent = 2 if error.kind is ErrorKind.LOADING else min(self._retry_count, 16)
        backoff = min(MAX_BACKOFF_SECONDS, INITIAL_BACKOFF_SECONDS * 2.0**exponent)
        return max(backoff, min(error.retry_after_seconds, MAX_RETRY_AFTER_SECONDS))
