"""Render prompts with a model's own chat template, with thinking on or off."""

import json
import re
from datetime import date
from typing import NoReturn

from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from claimcut.local.model_families import ThinkingFormat

THINKING_START, THINKING_END = "<think>", "</think>"
# Some templates print the current date, which would make the prompts of two days differ.
TEMPLATE_DATE = date(2025, 7, 1)


class ChatTemplate:
    def __init__(self, source: str, bos_token: str, eos_token: str, thinking_format: ThinkingFormat) -> None:
        environment = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        environment.filters["tojson"] = lambda value, **options: json.dumps(value, **{"ensure_ascii": False} | options)
        environment.globals.update(
            bos_token=bos_token, eos_token=eos_token, strftime_now=TEMPLATE_DATE.strftime, raise_exception=_raise_error
        )
        # transformers' `generation` block only marks tokens for training.
        self._template = environment.from_string(re.sub(r"(\{%-?\s*(?:end)?)generation\b", r"\1with", source))
        self.supports_thinking = THINKING_START in source
        self.thinking_format = thinking_format

    def render_prompt(self, messages: list[dict[str, str]]) -> str:
        """Return the prompt for a reply without thinking."""
        prompt = self._render(messages, is_thinking=False)
        # The templates of models that always think open the block regardless of the switch.
        return f"{prompt}{THINKING_END}\n\n" if prompt.rstrip().endswith(THINKING_START) else prompt

    def render_thinking_prompt(self, messages: list[dict[str, str]]) -> str:
        """Return a prompt that ends inside an open thinking block."""
        if self.thinking_format.instruction and messages[0]["role"] == "system":
            content = f"{messages[0]['content']}\n{self.thinking_format.instruction}"
            messages = [{"role": "system", "content": content}, *messages[1:]]
        prompt = self._render(messages, is_thinking=True)
        if not prompt.rstrip().endswith(THINKING_START):
            prompt += THINKING_START
        return prompt + self.thinking_format.opening

    def render_reply_prompt(self, messages: list[dict[str, str]], reasoning: str) -> str:
        """Return the thinking prompt, followed by `reasoning` and the end of the thinking block."""
        return self.render_thinking_prompt(messages) + reasoning + THINKING_END + self.thinking_format.reply_prefix

    def render_reply_suffix(self) -> str:
        """Return the text that follows an assistant's message."""
        messages = [{"role": "user", "content": "question"}, {"role": "assistant", "content": "REPLY_TEXT"}]
        return self._template.render(messages=messages, add_generation_prompt=False).partition("REPLY_TEXT")[2]

    def _render(self, messages: list[dict[str, str]], *, is_thinking: bool) -> str:
        return self._template.render(
            messages=messages, add_generation_prompt=True, enable_thinking=is_thinking, thinking=is_thinking
        )


def _raise_error(message: str) -> NoReturn:
    raise TemplateError(message)
