"""The calls of one report: one budget for all roles, and a journal that makes a repeated run free."""

import json
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any, Literal, get_args

from click import ClickException
from inspect_ai.model import ChatMessage, Model, ModelOutput
from inspect_ai.util import JSONSchema

from claimcut.solvers.client import Caller
from claimcut.solvers.client.requests import Request, Response
from claimcut.solvers.client.usage import ModelUsageTotals
from claimcut.solvers.parsing import Failure, Reply

Role = Literal["planner", "writer", "reviewer", "reviser", "verifier"]
ROLES: tuple[Role, ...] = get_args(Role)
TRANSPORT_SETTINGS = {"cache", "max_retries", "max_transient_retries", "timeout", "attempt_timeout", "max_connections"}


class WritingError(ClickException):
    """A model that the report needs gave no usable reply, or the budget ran out. No report is produced."""

    def __init__(self, message: str, failure: Failure) -> None:
        super().__init__(message)
        self.failure = failure


@dataclass
class CallLedger:
    model: Model
    budget: int
    roles: Mapping[str, Model] = field(default_factory=dict)
    seed_scope: tuple[object, ...] = ()
    stored_outputs: Mapping[str, ModelOutput] = field(default_factory=dict)
    """The replies of earlier runs, by request hash. They count against the budget, but are not paid again."""
    store_output: Callable[[str, ModelOutput | None], None] = lambda key, output: None
    log_event: Callable[[dict[str, Any]], None] = lambda event: None
    request_count: int = 0
    reused_count: int = 0
    is_exhausted: bool = False
    request_keys: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """By the caller's name."""
    _callers: list[Caller] = field(default_factory=list)

    @property
    def usage(self) -> ModelUsageTotals:
        return sum((caller.usage for caller in self._callers), ModelUsageTotals())

    def create_caller(self, name: str, role: Role = "verifier", budget: int | None = None) -> Caller:
        """Return a caller whose calls with `role="verifier"` go to the model of `role`."""
        self._callers.append(caller := LedgerCaller(self, self.roles.get(role), budget, name))
        return caller

    async def ask(
        self,
        role: Role,
        name: str,
        messages: Sequence[ChatMessage],
        reply_tokens: int,
        schema: JSONSchema | None = None,
        temperature: float = 0.0,
    ) -> Reply:
        reply = await self.create_caller(name, role).ask(
            messages, run=role, reply_tokens=reply_tokens, schema=schema, temperature=temperature, role="verifier"
        )
        self.log_event({"event": "reply", "role": role, "name": name, "text": reply.text, "failure": reply.failure})
        self.check_budget()
        return reply

    def discard_replies(self, name: str) -> None:
        """Make a later run repeat the calls of `name`, whose replies were unusable."""
        for key in self.request_keys[name]:
            self.store_output(key, None)

    def check_budget(self) -> None:
        if self.is_exhausted:
            remedy = "Run again with a higher --budget-calls: finished calls are reused."
            raise WritingError(f"The budget of {self.budget} calls ran out. {remedy}", "limit")


class LedgerCaller(Caller):
    def __init__(self, ledger: CallLedger, verifier: Model | None, budget: int | None, name: str) -> None:
        super().__init__(ledger.model, verifier=verifier, budget=budget, seed_scope=(*ledger.seed_scope, name))
        self.verifier = verifier  # An evaluation's verifier does not stand in for another role.
        self._ledger = ledger
        self._name = name

    def consume_budget(self) -> bool:
        ledger = self._ledger
        if not super().consume_budget():
            return False
        if ledger.request_count >= ledger.budget:
            ledger.is_exhausted = self.is_stopped = True
            return False
        ledger.request_count += 1
        return True

    async def send_request(self, request: Request) -> Response:
        config = request.model.config.merge(request.config).model_dump(exclude=TRANSPORT_SETTINGS, exclude_none=True)
        messages = [(message.role, message.text) for message in request.messages]
        key = sha256(json.dumps([str(request.model), messages, config], default=str).encode()).hexdigest()
        self._ledger.request_keys[self._name].append(key)
        if output := self._ledger.stored_outputs.get(key):
            self._ledger.reused_count += 1
            return Response(output)
        response = await super().send_request(request)
        if response.output and not response.error:
            self._ledger.store_output(key, response.output)
        return response
