"""The grounding screen's solver: one plain-text call at temperature 0."""

from collections.abc import Mapping
from string import ascii_uppercase
from typing import Any

from inspect_ai.model import ChatMessage, ChatMessageSystem, ModelOutput
from inspect_ai.solver import Generate, Solver, TaskState, solver

from claimcut.solvers.outcome import Outcome
from claimcut.solvers.parsing.chat_markup import escape_chat_markup
from claimcut.solvers.passages import Passage, read_documents
from claimcut.solvers.problem import create_caller
from claimcut.solvers.prompts import build_passage_message

REPLY_TOKENS = 96

# There are no worked examples, because small models copy them: one that abstains teaches them to abstain.
OPEN_BOOK = (
    "Answer from the documents alone. If they do not give the answer, say so. If they disagree, give both answers."
)
CLOSED_BOOK = "Answer from what you know. If you do not know, say so."
BRIEFLY = "Reply in one short sentence."


@solver
def screen_call() -> Solver:
    """Ask once, with the item's documents or, for a closed-book twin, without any."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        Outcome(failure="limit").save(state.store)  # a time limit can end the sample during the call
        prompt = build_screen_prompt(state.input_text, state.metadata)
        reply = await create_caller(state).ask(prompt, run="screen", reply_tokens=REPLY_TOKENS)
        Outcome(answer=reply.text, failure=reply.failure).save(state.store)
        state.output = ModelOutput.from_content(str(state.model), reply.text)
        state.messages = [*prompt, state.output.message]
        return state

    return solve


def build_screen_prompt(question: str, metadata: Mapping[str, Any]) -> list[ChatMessage]:
    """Of a sample's metadata, only `documents` and `choices` are read."""
    documents = read_documents(metadata)
    numbered = [
        Passage(at, f"Document {at + 1}" + (f", {document.title}" if document.title else ""), document.text)
        for at, document in enumerate(documents)
    ]
    choices = zip(ascii_uppercase, metadata.get("choices", []), strict=False)
    request = [
        f"Question: {escape_chat_markup(question)}",
        *(f"{letter}. {escape_chat_markup(choice)}" for letter, choice in choices),
        BRIEFLY,
    ]
    instruction = ChatMessageSystem(content=OPEN_BOOK if documents else CLOSED_BOOK)
    return [instruction, build_passage_message(numbered, "\n".join(request))]
