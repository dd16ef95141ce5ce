"""The call for a short answer, which the baselines and the orchestrator share."""

from collections.abc import Sequence

from inspect_ai.model import ChatMessage

from claimcut.solvers import prompts
from claimcut.solvers.client import Caller
from claimcut.solvers.parsing import Answer, read_answer


async def ask_short(
    caller: Caller,
    messages: Sequence[ChatMessage],
    run: str,
    temperature: float = 0.0,
    allowed_answers: Sequence[str] = (),
) -> Answer:
    """Request a short answer. `allowed_answers` restricts it, if the server enforces schemas."""
    # A greedy reply depends on the prompt alone, so `--cache` can serve it to any run that makes the same call.
    run = run if temperature else messages[-1].text
    schema = prompts.build_choice_schema(allowed_answers) if allowed_answers else prompts.ANSWER_SCHEMA
    return read_answer(
        await caller.ask(messages, run=run, temperature=temperature, schema=schema, request_logprobs=True)
    )
