"""Prompts for the engine benchmarks, built from a dataset's questions. They do not depend on the solvers' prompts."""

import json

INSTRUCTION = (
    "Copy the three sentences of the passages that matter most for the question, then answer it. Reply in JSON."
)
EXAMPLE_FACTS = ["Tarn Mill stands on the Wharfe.", "It was built by Ada Holt in 1820.", "Ada Holt was born in Leeds."]
EXAMPLE_REQUEST = (
    "Tarn Mill: {} {} It closed in 1931.\n\nAda Holt: {}\n\nQuestion: Where was the builder of Tarn Mill born?"
).format(*EXAMPLE_FACTS)


def build_prompt(question, passage_characters):
    """Return chat messages with the gold documents first, then others, cut to `passage_characters` in all."""
    gold_indices = {document_index for document_index, _ in question.evidence}
    ranked = sorted(enumerate(question.documents), key=lambda item: item[0] not in gold_indices)
    passages = "\n\n".join(f"{document.title}: {document.text}" for _, document in ranked)[:passage_characters]
    return [
        {"role": "system", "content": INSTRUCTION},
        {"role": "user", "content": EXAMPLE_REQUEST},
        {"role": "assistant", "content": json.dumps({"facts": EXAMPLE_FACTS, "answer": "Leeds"})},
        {"role": "user", "content": f"{passages}\n\nQuestion: {question.question}"},
    ]


def build_answer_messages(question):
    """Return a short conversation, without the example, that ends with the correct answer."""
    request = build_prompt(question, passage_characters=900)[-1]
    reply = json.dumps({"answer": question.answers[0]}, ensure_ascii=False)
    instruction = 'Answer with a few words from the passages, as JSON: {"answer": ...}'
    return [{"role": "system", "content": instruction}, request, {"role": "assistant", "content": reply}]
