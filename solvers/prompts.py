"""What the model is asked. Every solver builds its prompts here, so baselines get the same care."""

import json
from collections.abc import Sequence
from itertools import groupby

from inspect_ai.model import ChatMessage, ChatMessageAssistant, ChatMessageSystem, ChatMessageUser
from inspect_ai.util import JSONSchema

from claimcut.solvers.parsing.chat_markup import escape_chat_markup
from claimcut.solvers.passages import Passage

SHORT_INSTRUCTION = "Answer with a few words copied from the passages, or null if they do not say."
CLOSED_BOOK_INSTRUCTION = "Answer with a few words, or null if you do not know."
EXAMPLE_PASSAGES = (
    Passage(0, "Tarn Mill", "Tarn Mill was built by Ada Roe."),
    Passage(1, "Ada Roe", "Ada Roe (born 1850 in Leeds) was an engineer."),
)
EXAMPLE = "Where was the builder of Tarn Mill born?", "Leeds"
RECHECK_EXAMPLES = (
    ("Tarn Mill was built by Ada Roe in 1871.", "Who sold Tarn Mill in 1871?", None),
    ("The Vell, the county's longest river, rises at Orn.", "Where does the longest river begin?", "Orn"),
    ("Bo Lind wrote his first novel in Leeds.", "Where did Lind write his last novel?", None),
    ("Elm Hall was designed by Eva Moss. Moss died in 1902.", "When did the architect of Elm Hall die?", "1902"),
)
"""A passage, a question and its answer. Each unanswerable question differs from its passage in one word."""
CLOSED_BOOK_EXAMPLE = "In which country is Leeds?", "England"
REVIEW_REQUEST = (
    "Check your answer against the passages. In one or two sentences, say what is wrong with it, if anything."
)
REVISION_REQUEST = 'Now give only your final short answer, as JSON: {"answer": ...}. Use null if there is none.'

STRING_SCHEMA = JSONSchema(type="string")
NULLABLE_STRING_SCHEMA = JSONSchema(anyOf=[STRING_SCHEMA, JSONSchema(type="null")])


def build_object_schema(**fields: JSONSchema) -> JSONSchema:
    return JSONSchema(type="object", properties=fields, required=list(fields), additionalProperties=False)


def build_enum_schema(*options: str) -> JSONSchema:
    return JSONSchema(type="string", enum=list(options))


# A model that has begun a bare number, and is then forced to open a string, writes nonsense such as "{year}".
ANSWER_VALUE_SCHEMA = JSONSchema(anyOf=[STRING_SCHEMA, JSONSchema(type="number"), JSONSchema(type="null")])
ANSWER_SCHEMA = build_object_schema(answer=ANSWER_VALUE_SCHEMA)


def build_choice_schema(answers: Sequence[str]) -> JSONSchema:
    return build_object_schema(answer=JSONSchema(anyOf=[build_enum_schema(*answers), JSONSchema(type="null")]))


def build_passage_message(passages: Sequence[Passage], request: str) -> ChatMessageUser:
    """The passages come first, so that calls on the same ones share a prefix."""
    blocks = [
        escape_chat_markup(" ".join([f"{title}:" if title else "", *(passage.text for passage in parts)]))
        for (_, title), parts in groupby(passages, key=lambda passage: (passage.document, passage.title))
    ]
    return ChatMessageUser(content="\n\n".join([*blocks, request]))


def short_answer(question: str, passages: Sequence[Passage]) -> list[ChatMessage]:
    """Return the prompt for a short answer. Small models follow its worked example better than an instruction."""
    return [
        ChatMessageSystem(content=SHORT_INSTRUCTION),
        build_question_message(EXAMPLE[0], EXAMPLE_PASSAGES),
        build_answer_message(EXAMPLE[1]),
        build_question_message(question, passages),
    ]


def build_recheck_prompt(question: str, passages: Sequence[Passage]) -> list[ChatMessage]:
    """Return the prompt for a short answer, with worked examples that show when to answer null."""
    messages: list[ChatMessage] = [ChatMessageSystem(content=SHORT_INSTRUCTION)]
    for text, example_question, answer in RECHECK_EXAMPLES:
        messages += [build_question_message(example_question, [Passage(0, "", text)]), build_answer_message(answer)]
    return [*messages, build_question_message(question, passages)]


def build_closed_book_prompt(question: str) -> list[ChatMessage]:
    example, answer = CLOSED_BOOK_EXAMPLE
    return [
        ChatMessageSystem(content=CLOSED_BOOK_INSTRUCTION),
        build_question_message(example, []),
        build_answer_message(answer),
        build_question_message(question, []),
    ]


def build_answer_message(answer: str | None) -> ChatMessageAssistant:
    return ChatMessageAssistant(content=json.dumps({"answer": answer}, ensure_ascii=False))


def build_question_message(question: str, passages: Sequence[Passage]) -> ChatMessageUser:
    return build_passage_message(passages, f"Question: {escape_chat_markup(question)}")
