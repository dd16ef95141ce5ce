"""DSPy's multi-hop program as a solver. Its calls go through `Caller`, which counts them like ours.

inspect eval claimcut/multihop --solver benchmarks/peers/dspy_solver.py
"""

import json
from collections.abc import AsyncIterator, Callable, Sequence

import bm25s
import dspy
import Stemmer
from dspy.lm15 import Message, Request, Response, Usage
from inspect_ai.model import ChatMessage, ChatMessageSystem
from inspect_ai.solver import Solver, solver
from inspect_ai.util import JSONSchema
from pydantic import TypeAdapter

from claimcut.solvers import prompts
from claimcut.solvers.client import Caller
from claimcut.solvers.outcome import Outcome
from claimcut.solvers.parsing import Reply, read_answer
from claimcut.solvers.passages import Passage
from claimcut.solvers.problem import Problem, as_solver

REPLY_TOKENS = 200


class CallerEngine:
    """An asynchronous DSPy engine that enforces the adapter's schema."""

    supports_response_schema = True
    supported_params = frozenset({"response_format"})

    def __init__(self, caller: Caller) -> None:
        self._caller = caller
        self.last_reply = Reply()

    async def complete(self, request: Request) -> Response:
        fields = [{"role": message.role, "content": message.text} for message in request.messages]
        messages = [ChatMessageSystem(content=request.system), *TypeAdapter(list[ChatMessage]).validate_python(fields)]
        schema = JSONSchema.model_validate(request.config.response_format["schema"])
        self.last_reply = await self._caller.ask(
            messages, run=messages[-1].text, reply_tokens=REPLY_TOKENS, schema=schema
        )
        message = Message.assistant(self.last_reply.text or "{}")
        return Response(id=None, model=request.model, message=message, finish_reason="stop", usage=Usage())


class MultiHopProgram(dspy.Module):
    """For each hop, write a search query and add its results to the context. Then answer from that context."""

    def __init__(self, hop_count: int, chain_of_thought: bool) -> None:
        super().__init__()
        module = dspy.ChainOfThought if chain_of_thought else dspy.Predict
        query_signature = dspy.Signature(
            "context: list[str], question -> query", "Write a short search query for the next fact that is needed."
        )
        answer_signature = dspy.Signature(
            "context: list[str], question -> answer: str | None", prompts.SHORT_INSTRUCTION
        )
        self.query_writers = [module(query_signature) for _ in range(hop_count)]
        self.answerer = module(answer_signature)
        # The worked example of our own baselines, as a labelled demonstration for each step.
        context, (question, answer) = list(map(format_passage, prompts.EXAMPLE_PASSAGES)), prompts.EXAMPLE
        steps = [
            dspy.Example(context=[], reasoning="Find the builder.", query="Tarn Mill builder"),
            dspy.Example(context=context[:1], reasoning="The builder is Ada Roe.", query="Ada Roe birthplace"),
        ]
        for hop, writer in enumerate(self.query_writers):
            writer.predictors()[0].demos = [steps[min(hop, 1)].copy(question=question)]
        reasoning = "Ada Roe built it, and was born in Leeds."
        demo = dspy.Example(context=context, question=question, reasoning=reasoning, answer=answer)
        self.answerer.predictors()[0].demos = [demo]

    async def aforward(self, question: str, search: Callable[[str], list[str]]) -> dspy.Prediction:
        context: list[str] = []
        for writer in self.query_writers:
            try:
                query = (await writer.acall(context=context, question=question)).query
            except dspy.AdapterParseError:  # A truncated query does not cost the question.
                query = question
            context = list(dict.fromkeys([*context, *search(query)]))
        return await self.answerer.acall(context=context, question=question)


def format_passage(passage: Passage) -> str:
    return f"{passage.title} | {passage.text}"


def create_search(passages: Sequence[Passage], top_k: int) -> Callable[[str], list[str]]:
    """Return a BM25 search with an English stemmer, as in DSPy's multi-hop tutorial."""
    texts, retriever = list(map(format_passage, passages)), bm25s.BM25(k1=0.9, b=0.4)
    options = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english"), "show_progress": False}
    retriever.index(bm25s.tokenize(texts, **options), show_progress=False)

    def search_passages(query: str) -> list[str]:
        indexes, _ = retriever.retrieve(bm25s.tokenize(query, **options), k=min(top_k, len(texts)), show_progress=False)
        return [texts[index] for index in indexes[0]]

    return search_passages


@solver(name="dspy")
def dspy_solver(hop_count: int = 2, top_k: int = 3, chain_of_thought: bool = True) -> Solver:
    """Answer after `hop_count` searches for `top_k` passages each. Without `chain_of_thought`, steps use `Predict`."""
    program = MultiHopProgram(hop_count, chain_of_thought)

    async def answer_question(problem: Problem, caller: Caller) -> AsyncIterator[Outcome]:
        engine = CallerEngine(caller)
        model = dspy.BaseLM(str(caller.model), async_engine=engine, cache=False, num_retries=0)
        with dspy.context(lm=model, adapter=dspy.JSONAdapter()):
            try:
                prediction = await program.acall(problem.question, create_search(problem.documents, top_k))
                reply = Reply(json.dumps({"answer": prediction.answer}))
            except dspy.AdapterParseError:
                reply = Reply(failure=engine.last_reply.failure or "unreadable")
        yield Outcome.of(read_answer(reply))

    return as_solver(answer_question)
