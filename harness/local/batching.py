"""Turn chat requests into generations. A request that thinks is two generations: the reasoning, then the reply."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import openvino_genai as genai

from claimcut.local.chat_template import THINKING_END, ChatTemplate
from claimcut.local.convert import MODEL_FILE
from claimcut.local.generation import Decoder, Generation, Status
from claimcut.local.grammar import build_json_pattern
from claimcut.local.lookup_decoder import LookupDecoder
from claimcut.local.messages import Completion, Request
from claimcut.local.model_families import ThinkingFormat, find_family
from claimcut.local.paged_model import PagedModel
from claimcut.local.pipeline_decoder import PipelineDecoder
from claimcut.local.sampling import load_vocabulary
from claimcut.local.weights import Weights

# Covers the tags between the reasoning and the reply.
THINKING_TAG_TOKENS = 16
OVERFLOW = Completion("", "model_length")


@dataclass(frozen=True)
class Job:
    request: Request
    is_thinking: bool
    reasoning: Completion | None = None
    """The result of the first generation, once it has finished."""


class BatchScheduler:
    """Runs requests on `weights`, and passes each one's id and its completion or error to `on_result`."""

    def __init__(self, weights: Weights, on_result: Callable[[int, Completion | Exception], None]) -> None:
        self._tokenizer = genai.Tokenizer(weights.path)
        self._template = load_chat_template(self._tokenizer, weights.model_type)
        self._decoder = load_decoder(weights, self._tokenizer)
        self._stop_token_ids = self._find_end_of_turn_ids()
        self._context_length = weights.context_length
        self._on_result = on_result
        self._waiting: dict[int, Job] = {}
        self._running: dict[int, tuple[Job, Generation]] = {}

    @property
    def is_idle(self) -> bool:
        return not self._waiting and not self._running

    def add_request(self, request_id: int, request: Request) -> None:
        self._waiting[request_id] = Job(request, request.max_reasoning_tokens > 0 and self._template.supports_thinking)

    def cancel_request(self, request_id: int) -> None:
        self._waiting.pop(request_id, None)
        if request_id in self._running:
            self._decoder.cancel_generation(self._running.pop(request_id)[1])

    def run_step(self) -> None:
        """Start at most one waiting job, run one forward pass, and report the jobs that finished."""
        # A prefix is reusable only after its prefill, so a prompt waits until the others have produced a token.
        if self._waiting and all(generation.is_prefilled for _, generation in self._running.values()):
            request_id = next(iter(self._waiting))
            try:
                self._start_job(request_id, self._waiting.pop(request_id))
            except Exception as error:  # An invalid schema or message fails only its own request.
                self._on_result(request_id, error)
        if self._running:
            self._decoder.run_step()
        for request_id, (job, generation) in list(self._running.items()):
            if generation.status is not Status.RUNNING:
                del self._running[request_id]
                self._finish_job(request_id, job, generation)

    def _start_job(self, request_id: int, job: Job) -> None:
        generation = self._build_reasoning(job.request) if job.is_thinking else self._build_reply(job)
        if generation.max_tokens < 1:
            self._on_result(request_id, OVERFLOW)
        else:
            self._decoder.start_generation(generation)
            self._running[request_id] = job, generation

    def _build_reasoning(self, request: Request) -> Generation:
        generation = self._build_generation(request, self._template.render_thinking_prompt(request.messages))
        free_tokens = self._context_length - len(generation.prompt_ids)
        reply_tokens = min(request.max_tokens + THINKING_TAG_TOKENS, free_tokens // 2)
        generation.max_tokens = min(request.max_reasoning_tokens, free_tokens - reply_tokens)
        generation.stop_strings = (THINKING_END,)
        if len(end_ids := self._encode_text(THINKING_END)) == 1:  # A stop string never matches a special token.
            generation.stop_token_ids |= set(end_ids)
        return generation

    def _build_reply(self, job: Job) -> Generation:
        request = job.request
        if job.reasoning:
            prompt = self._template.render_reply_prompt(request.messages, job.reasoning.text)
        else:
            prompt = self._template.render_prompt(request.messages)
        generation = self._build_generation(request, prompt)
        generation.stop_strings = tuple(filter(None, request.stop_strings))
        generation.needs_logprobs = request.logprobs
        if request.schema:
            generation.pattern = build_json_pattern(request.schema)
        elif job.reasoning and (reply_suffix := self._template.thinking_format.reply_suffix):
            generation.stop_strings += (reply_suffix,)
        return generation

    def _build_generation(self, request: Request, prompt: str) -> Generation:
        prompt_ids = self._encode_text(prompt)
        return Generation(
            prompt_ids,
            max_tokens=min(request.max_tokens, self._context_length - len(prompt_ids)),
            stop_token_ids=self._stop_token_ids,
            temperature=request.temperature,
            seed=request.seed,
            top_p=request.top_p,
            top_k=request.top_k,
        )

    def _finish_job(self, request_id: int, job: Job, generation: Generation) -> None:
        if generation.status is Status.OVERFLOWED:
            self._on_result(request_id, OVERFLOW)
            return
        completion = self._build_completion(generation)
        if job.is_thinking:
            # The reply follows even if the reasoning reached its limit. It goes first, while its prefix is cached.
            self._waiting = {request_id: Job(job.request, False, completion), **self._waiting}
            return
        if job.reasoning:
            completion = replace(
                completion,
                input_tokens=job.reasoning.input_tokens,
                output_tokens=job.reasoning.output_tokens + completion.output_tokens,
                reasoning=job.reasoning.text.strip(),
                reasoning_tokens=job.reasoning.output_tokens,
            )
        self._on_result(request_id, completion)

    def _build_completion(self, generation: Generation) -> Completion:
        token_ids = generation.output_ids
        text = self._tokenizer.decode(token_ids)
        tokens = self._tokenizer.decode([[token] for token in token_ids]) if generation.needs_logprobs else []
        if stop_offsets := [text.index(stop) for stop in generation.stop_strings if stop in text]:
            tokens = _remove_suffix(tokens, len(text) - min(stop_offsets))
            text = text[: min(stop_offsets)]
        return Completion(
            text,
            stop_reason="max_tokens" if generation.status is Status.TRUNCATED else "stop",
            input_tokens=len(generation.prompt_ids),
            output_tokens=len(token_ids),
            logprobs=list(zip(tokens, generation.logprobs, strict=False)),
        )

    def _encode_text(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).input_ids.data[0].tolist())

    def _find_end_of_turn_ids(self) -> frozenset[int]:
        """Return the end-of-sequence token, and the special token that ends a reply in the template, if any."""
        suffix = self._template.render_reply_suffix().strip()
        first_ids = self._encode_text(suffix)[:1] if suffix else []
        special_ids = {token_id for token_id in first_ids if not self._tokenizer.decode([token_id])}
        return frozenset({self._tokenizer.get_eos_token_id(), *special_ids})


def _remove_suffix(tokens: list[str], character_count: int) -> list[str]:
    """Return `tokens` without their last `character_count` characters."""
    tokens = list(tokens)
    while tokens and character_count > 0:
        last = tokens.pop()
        if len(last) > character_count:
            tokens.append(last[:-character_count])
        character_count -= len(last)
    return tokens


def load_decoder(weights: Weights, tokenizer: genai.Tokenizer) -> Decoder:
    if weights.supports_prompt_lookup:
        return LookupDecoder(PagedModel(weights.path / MODEL_FILE), load_vocabulary(tokenizer))
    return PipelineDecoder(weights.gguf_path or weights.path, tokenizer)


def load_chat_template(tokenizer: genai.Tokenizer, model_type: str | None) -> ChatTemplate:
    source = tokenizer.get_original_chat_template()
    if not source:
        raise ValueError("the model has no chat template; use its chat or instruct variant")
    family = find_family(model_type)
    thinking_format = family.thinking_format if family else ThinkingFormat()
    return ChatTemplate(source, tokenizer.get_bos_token(), tokenizer.get_eos_token(), thinking_format)
