"""A small scripted model that answers generated questions from the passages in its prompt alone."""

import json
import re

from inspect_ai.model import ModelOutput, ModelUsage, get_model
from puzzle_reader import Reader
from scripted import build_logprobs

from claimcut.data import Document


def answer_from_prompt(message):
    text, _, question = message.rpartition("Question: ")
    reader = Reader([Document("", block.partition(": ")[2]) for block in text.split("\n\n")])
    hop = re.fullmatch(r"Who or what is (.+)\?", question)
    answers = reader._resolve_phrase(hop[1]) - {hop[1].removeprefix("the ")} if hop else reader.find_answers(question)
    return json.dumps({"answer": min(answers, default=None)})


def create_reading_model(reply=answer_from_prompt, messages=None):
    """`reply` maps the last message to text or a ModelOutput. Each such message is added to `messages`."""

    def respond(input, tools, tool_choice, config):
        if messages is not None:
            messages.append(input[-1].text)
        output = reply(input[-1].text)
        if isinstance(output, str):
            output = ModelOutput.from_content("mockllm/SmolLM2", output)
            output.choices[0].logprobs = build_logprobs(output.completion, 0.98)
        output.usage = ModelUsage(input_tokens=(count := len(str(input)) // 3), output_tokens=5, total_tokens=count + 5)
        return output

    return get_model("mockllm/SmolLM2", custom_outputs=respond)
