"""LlamaIndex's citation query engine as a solver. Its calls go through `Caller`, which counts them like ours.

inspect eval claimcut/multihop --solver benchmarks/peers/llama_index_solver.py
"""

import json
from collections.abc import AsyncIterator, Sequence
from typing import Any

from inspect_ai.model import ChatMessage as InspectMessage
from inspect_ai.solver import Solver, solver
from inspect_ai.util import JSONSchema
from llama_index.core import ChatPromptTemplate, Document, VectorStoreIndex
from llama_index.core.llms import ChatMessage, ChatResponse, CustomLLM, LLMMetadata
from llama_index.core.query_engine import CitationQueryEngine
from llama_index.embeddings.huggingface import HuggingFaceEmbedding
from pydantic import TypeAdapter

from claimcut.solvers import prompts
from claimcut.solvers.client import Caller
from claimcut.solvers.outcome import Outcome
from claimcut.solvers.parsing import Reply, read_answer
from claimcut.solvers.problem import Problem, as_solver

CONTEXT_WINDOW = 8192
REPLY_TOKENS = 64
SOURCES_SCHEMA = JSONSchema(type="array", items=JSONSchema(type="integer"))
REPLY_SCHEMA = prompts.build_object_schema(answer=prompts.ANSWER_VALUE_SCHEMA, sources=SOURCES_SCHEMA)
EXAMPLE_CONTEXT = "\n".join(
    f"Source {number}:\n{passage.title}: {passage.text}" for number, passage in enumerate(prompts.EXAMPLE_PASSAGES, 1)
)
# The engine's default template asks for a sentence, which exact match would count as wrong.
TEMPLATE = ChatPromptTemplate.from_messages(
    [
        ("system", f"{prompts.SHORT_INSTRUCTION} Cite the numbers of your sources."),
        ("user", f"{EXAMPLE_CONTEXT}\n\nQuestion: {prompts.EXAMPLE[0]}"),
        ("assistant", json.dumps({"answer": prompts.EXAMPLE[1], "sources": [1, 2]})),
        ("user", "{context_str}\n\nQuestion: {query_str}"),
    ]
)


class CallerLLM(CustomLLM):
    caller: Any
    last_reply: Any = Reply(failure="failed")

    @property
    def metadata(self) -> LLMMetadata:
        return LLMMetadata(context_window=CONTEXT_WINDOW, num_output=REPLY_TOKENS, is_chat_model=True)

    async def achat(self, messages: Sequence[ChatMessage], **_: Any) -> ChatResponse:
        fields = [{"role": message.role.value, "content": message.content} for message in messages]
        converted = TypeAdapter(list[InspectMessage]).validate_python(fields)
        self.last_reply = await self.caller.ask(
            converted, run=converted[-1].text, reply_tokens=REPLY_TOKENS, schema=REPLY_SCHEMA
        )
        return ChatResponse(message=ChatMessage(role="assistant", content=self.last_reply.text))

    def complete(self, *_: Any, **__: Any) -> Any:
        raise NotImplementedError("CallerLLM supports only achat.")

    stream_complete = complete


@solver
def llama_index(top_k: int = 3, embedding_model: str = "sentence-transformers/all-MiniLM-L6-v2") -> Solver:
    """Retrieve the `top_k` chunks that are nearest under `embedding_model`, and answer from them with citations."""
    embedding = HuggingFaceEmbedding(embedding_model)

    async def answer_question(problem: Problem, caller: Caller) -> AsyncIterator[Outcome]:
        documents = [Document(text=f"{d.title}: {d.text}" if d.title else d.text) for d in problem.documents]
        index, llm = VectorStoreIndex.from_documents(documents, embed_model=embedding), CallerLLM(caller=caller)
        engine = CitationQueryEngine.from_args(index, llm, citation_qa_template=TEMPLATE, similarity_top_k=top_k)
        await engine.aquery(problem.question)
        yield Outcome.of(read_answer(llm.last_reply))

    return as_solver(answer_question)
