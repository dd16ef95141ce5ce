"""Batched decoding with prompt lookup, for converted models.

Each forward pass also verifies a guess at the next tokens. A guessed token is kept only if sampling selects it, so
guesses do not change the output's distribution. OpenVINO GenAI's own prompt lookup has one draft length for a whole
request; here the length follows the match and the load, since a rejected token costs as much as a prompt token.
"""

from dataclasses import dataclass, field

import llguidance

from claimcut.local.drafting import propose_draft
from claimcut.local.generation import Generation, Status
from claimcut.local.kv_cache import BLOCK_SIZE, Block, BlockPool, record_tokens
from claimcut.local.layers import FloatArray
from claimcut.local.paged_model import Chunk, PagedModel
from claimcut.local.sampling import Sampler, compute_logprob

MAX_PROMPT_TOKENS_PER_STEP = 256


@dataclass
class SequenceState:
    sampler: Sampler
    blocks: list[Block] = field(default_factory=list)
    """Empty while the sequence waits for free blocks."""
    cached_count: int = 0


class LookupDecoder:
    def __init__(self, model: PagedModel, vocabulary: llguidance.LLTokenizer) -> None:
        self._model = model
        self._vocabulary = vocabulary
        self._pool = BlockPool(model.block_count, model.copy_block)
        self._states: dict[Generation, SequenceState] = {}

    def start_generation(self, generation: Generation) -> None:
        free_tokens = self._model.block_count * BLOCK_SIZE - len(generation.prompt_ids)
        generation.max_tokens = min(generation.max_tokens, free_tokens)
        if free_tokens < 1:
            generation.status = Status.OVERFLOWED
        else:
            self._states[generation] = SequenceState(Sampler(generation, self._vocabulary))

    def cancel_generation(self, generation: Generation) -> None:
        self._pool.release_blocks(self._states.pop(generation).blocks)

    def run_step(self) -> None:
        for generation, state in self._states.items():
            if not state.blocks:
                # The last prompt token is always computed, for its logits.
                token_count = len(generation.prompt_ids) + generation.max_tokens
                allocation = self._pool.allocate_blocks(generation.prompt_ids[:-1], token_count)
                state.blocks, state.cached_count = allocation or ([], 0)
        active = [generation for generation, state in self._states.items() if state.blocks]
        if not active:
            return
        chunks = [self._build_chunk(generation, _get_min_draft_probability(len(active))) for generation in active]
        for generation, chunk, logits in zip(active, chunks, self._model.compute_logits(chunks), strict=True):
            self._accept_tokens(generation, chunk, logits)
            if generation.status is not Status.RUNNING:
                self.cancel_generation(generation)

    def _build_chunk(self, generation: Generation, min_draft_probability: float) -> Chunk:
        """Return the next part of the prompt, or else the uncached tokens followed by a draft."""
        state = self._states[generation]
        token_ids = generation.prompt_ids + generation.output_ids
        uncached, block_indices = token_ids[state.cached_count :], [block.index for block in state.blocks]
        if len(uncached) > MAX_PROMPT_TOKENS_PER_STEP:
            return Chunk(uncached[:MAX_PROMPT_TOKENS_PER_STEP], state.cached_count, block_indices, 0)
        draft = propose_draft(token_ids, min_draft_probability)
        stop_indices = [index for index, token_id in enumerate(draft) if token_id in generation.stop_token_ids]
        max_length = min([generation.max_tokens - len(generation.output_ids) - 1, *stop_indices])
        draft = state.sampler.trim_draft(draft[:max_length])
        return Chunk(uncached + draft, state.cached_count, block_indices, 1 + len(draft))

    def _accept_tokens(self, generation: Generation, chunk: Chunk, logits: FloatArray) -> None:
        """Sample a token from each row of `logits`, up to the first one that differs from the draft."""
        state = self._states[generation]
        valid_count = len(chunk.token_ids) - max(chunk.output_count - 1, 0)
        for row in logits:
            token_id = state.sampler.sample_token(row)
            generation.is_prefilled = True
            generation.output_ids.append(token_id)
            if generation.needs_logprobs:
                generation.logprobs.append(compute_logprob(row, token_id))
            generation.status = self._get_status(generation)
            if generation.status is not Status.RUNNING or chunk.token_ids[valid_count : valid_count + 1] != [token_id]:
                break
            valid_count += 1
        record_tokens(state.blocks, state.cached_count, chunk.token_ids[:valid_count])
        state.cached_count += valid_count

    def _get_status(self, generation: Generation) -> Status:
        if generation.output_ids[-1] in generation.stop_token_ids:
            return Status.STOPPED
        for stop_string in generation.stop_strings:
            encoded = stop_string.encode()
            if encoded in self._vocabulary.decode_bytes(generation.output_ids[-len(encoded) :]):
                return Status.STOPPED
        return Status.TRUNCATED if len(generation.output_ids) >= generation.max_tokens else Status.RUNNING


def _get_min_draft_probability(sequence_count: int) -> float:
    """A small batch is bound by reading the weights, so extra tokens are cheap. A large one is bound by arithmetic."""
    return min(0.13 + 0.07 * sequence_count, 0.55)
