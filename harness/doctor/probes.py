"""Diagnostic calls and their findings."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from inspect_ai.model import ChatMessage, ChatMessageUser, Model
from inspect_ai.util import JSONSchema

from claimcut.solvers.client import Caller
from claimcut.solvers.client.usage import ModelUsageTotals
from claimcut.solvers.parsing import Reply

REPLY_TOKENS = 100


@dataclass(frozen=True)
class Finding:
    """With `warn`, a run is right but lacks something. With `fail`, its scores could mislead."""

    level: Literal["ok", "warn", "fail"]
    detail: str
    remedy: str | None = None


@dataclass(frozen=True)
class Probe:
    reply: Reply
    usage: ModelUsageTotals


@dataclass
class Prober:
    model: Model
    probes: list[Probe] = field(default_factory=list)

    async def ask(
        self, prompt: str | Sequence[ChatMessage], schema: JSONSchema | None = None, temperature: float = 0.0
    ) -> Probe:
        messages = [ChatMessageUser(content=prompt)] if isinstance(prompt, str) else prompt
        caller = Caller(self.model, seed_scope=("doctor", 1))
        reply = Reply(failure="failed")
        try:
            options: dict[str, Any] = {"reply_tokens": REPLY_TOKENS, "schema": schema, "request_logprobs": True}
            reply = await caller.ask(messages, run=str(len(self.probes)), temperature=temperature, **options)
        finally:
            self.probes.append(Probe(reply, caller.usage))
        return self.probes[-1]
