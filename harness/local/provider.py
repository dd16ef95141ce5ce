"""The inspect provider `local/NAME`, and the rule for when it is the default."""

import asyncio
import json
import secrets

from inspect_ai.model import (
    ChatMessage,
    ContentReasoning,
    ContentText,
    GenerateConfig,
    Logprob,
    Logprobs,
    Model,
    ModelAPI,
    ModelInfo,
    ModelOutput,
    ModelUsage,
    get_model,
    modelapi,
    set_model_info,
)
from inspect_ai.tool import ToolChoice, ToolInfo

from claimcut.errors import InputError
from claimcut.inspect_compat import get_active_model
from claimcut.local.engine import get_engine, stop_engine
from claimcut.local.messages import Completion, Request
from claimcut.local.model_families import resolve_model_name

DEFAULT_MODEL = "local/HuggingFaceTB/SmolLM2-1.7B-Instruct"
DEFAULT_MAX_TOKENS = 1024
MAX_CONNECTIONS = 12
REASONING_TOKENS_BY_EFFORT = {"minimal": 128, "low": 512, "medium": 1024, "high": 2048, "xhigh": 4096, "max": 8192}


def get_default_model() -> Model | None:
    """Return the value for `Task(model=…)`, which overrides `--model`: the default only if the user chose none."""
    return get_model(DEFAULT_MODEL) if str(get_active_model()) == "none/none" else None


def get_task_model() -> Model | None:
    """Return the model that will run the task, or None if the task is being built outside `eval`."""
    return get_default_model() or get_active_model()


@modelapi(name="local")
class LocalAPI(ModelAPI):
    """A model that runs on this machine's CPU. All instances with one name share one engine."""

    is_embedded = True

    def __init__(
        self,
        model_name: str,
        base_url: str | None = None,
        api_key: str | None = None,
        config: GenerateConfig | None = None,
    ) -> None:
        from claimcut.local.weights import prepare  # Imports OpenVINO, which is slow.

        super().__init__(resolve_model_name(model_name), base_url, api_key, [], config or GenerateConfig())
        self.weights = prepare(self.model_name)
        set_model_info(
            f"local/{self.model_name}",
            ModelInfo(context_length=self.weights.context_length, snapshot=self.weights.revision),
        )

    async def generate(
        self, input: list[ChatMessage], tools: list[ToolInfo], tool_choice: ToolChoice, config: GenerateConfig
    ) -> ModelOutput:
        if tools or (config.num_choices or 1) > 1:
            raise InputError(f"local/{self.model_name} supports neither tools nor several choices in one call.")
        future = get_engine(self.weights).submit_request(build_request(input, config))
        return build_output(self.model_name, await asyncio.wrap_future(future), config)

    def close(self) -> None:
        """Free the model's memory. The next call loads it again."""
        stop_engine(self.weights)

    def max_connections(self) -> int:
        return MAX_CONNECTIONS

    def connection_key(self) -> str:
        return self.model_name


def build_request(messages: list[ChatMessage], config: GenerateConfig) -> Request:
    schema = config.response_schema
    return Request(
        messages=[{"role": message.role, "content": message.text} for message in messages],
        max_tokens=config.max_tokens or DEFAULT_MAX_TOKENS,
        temperature=1.0 if config.temperature is None else config.temperature,
        top_p=config.top_p,
        top_k=config.top_k,
        seed=secrets.randbits(31) if config.seed is None else config.seed,
        stop_strings=config.stop_seqs or [],
        schema=json.dumps(schema.json_schema.model_dump(exclude_none=True)) if schema else None,
        logprobs=bool(config.logprobs),
        max_reasoning_tokens=_get_reasoning_limit(config),
    )


def _get_reasoning_limit(config: GenerateConfig) -> int:
    """Return `reasoning_tokens`, else the limit for `reasoning_effort`, else 0. An effort of `none` overrides both."""
    if config.reasoning_effort == "none":
        return 0
    if config.reasoning_tokens is not None:
        return config.reasoning_tokens
    return REASONING_TOKENS_BY_EFFORT[config.reasoning_effort] if config.reasoning_effort else 0


def build_output(model_name: str, completion: Completion, config: GenerateConfig) -> ModelOutput:
    output = ModelOutput.from_content(model_name, completion.text, stop_reason=completion.stop_reason)
    if completion.reasoning is not None:
        output.message.content = [ContentReasoning(reasoning=completion.reasoning), ContentText(text=completion.text)]
    if config.logprobs:
        content = [Logprob(token=token, logprob=logprob) for token, logprob in completion.logprobs]
        output.choices[0].logprobs = Logprobs(content=content)
    output.usage = ModelUsage(
        input_tokens=completion.input_tokens,
        output_tokens=completion.output_tokens,
        total_tokens=completion.input_tokens + completion.output_tokens,
        reasoning_tokens=completion.reasoning_tokens,
    )
    return output
