"""The decoder runs on a model whose logits depend on the whole cached context, so any cache error changes them."""

from collections import Counter
from zlib import crc32

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimcut.local.drafting import propose_draft
from claimcut.local.generation import Generation, Status
from claimcut.local.kv_cache import BLOCK_SIZE
from claimcut.local.lookup_decoder import LookupDecoder
from claimcut.local.sampling import Sampler, compute_logprob

TOKEN_COUNT = 6


def compute_next_logits(context):
    """Counting modulo 5 is likely, so drafts are often right."""
    logits = np.random.default_rng(crc32(bytes(context))).normal(size=TOKEN_COUNT).astype(np.float32)
    logits[(context[-1] + 1) % 5] += 3
    return logits


class ContextHashModel:
    def __init__(self, block_count):
        self.block_count = block_count
        self.cache = np.full((block_count, BLOCK_SIZE), 255)
        self.step_count = self.computed_count = 0

    def copy_block(self, source_index, target_index):
        self.cache[target_index] = self.cache[source_index]

    def compute_logits(self, chunks):
        self.step_count += 1
        for chunk in chunks:
            self.computed_count += len(chunk.token_ids)
            for position, token_id in enumerate(chunk.token_ids, chunk.start):
                self.cache[chunk.block_indices[position // BLOCK_SIZE], position % BLOCK_SIZE] = token_id
        contexts = [self.cache[c.block_indices].ravel()[: c.start + len(c.token_ids)].tolist() for c in chunks]
        return [
            [compute_next_logits(context[: len(context) - back]) for back in reversed(range(chunk.output_count))]
            for chunk, context in zip(chunks, contexts, strict=True)
        ]


def run_generations(decoder, *generations):
    for generation in generations:
        decoder.start_generation(generation)
        decoder.run_step()
    while any(generation.status is Status.RUNNING for generation in generations):
        decoder.run_step()


def decode_without_cache(generation):
    sampler, token_ids, logprobs = Sampler(generation, None), [], []
    while len(token_ids) < generation.max_tokens and token_ids[-1:] != [5]:
        logits = compute_next_logits(generation.prompt_ids + token_ids)
        token_ids.append(sampler.sample_token(logits))
        logprobs.append(compute_logprob(logits, token_ids[-1]))
    return token_ids, logprobs


@settings(max_examples=40)
@given(
    st.integers(11, 30),
    st.lists(
        st.tuples(st.integers(0, 290), st.lists(st.integers(0, 4), min_size=1, max_size=9), st.integers(1, 40)),
        min_size=2,
        max_size=8,
    ),
    st.sampled_from([0, 1]),
)
def test_drafts_batching_and_eviction_do_not_change_the_output(block_count, requests, temperature):
    generations = [
        Generation(
            [(start + position) % 5 for position in range(length)] + suffix,
            max_tokens,
            frozenset({5}),
            temperature=temperature,
            seed=seed,
            needs_logprobs=True,
        )
        for start in (0, 1, 0)
        for seed, (length, suffix, max_tokens) in enumerate(requests)
    ]
    run_generations(LookupDecoder(ContextHashModel(block_count), None), *generations)
    for generation in generations:
        assert (generation.output_ids, generation.logprobs) == decode_without_cache(generation)


def test_copied_text_needs_fewer_steps_than_tokens():
    model = ContextHashModel(10)
    run_generations(LookupDecoder(model, None), generation := Generation([0, 1, 2, 3, 4] * 4, 40))
    assert len(generation.output_ids) == 40 and model.step_count < 20


def test_shared_prefix_is_reused_to_the_token():
    model = ContextHashModel(10)
    decoder = LookupDecoder(model, None)
    run_generations(decoder, Generation([0] * 75 + [1], 1), Generation([0] * 75 + [2, 3], 1))
    assert model.computed_count == 76 + 2


def test_prompt_larger_than_the_cache_overflows():
    run_generations(LookupDecoder(ContextHashModel(2), None), generation := Generation([0] * 64, 5))
    assert generation.status is Status.OVERFLOWED


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"temperature": 1}, [0.5, 0.3, 0.2]),
        ({"temperature": 0.5}, [25 / 38, 9 / 38, 4 / 38]),
        ({"temperature": 1, "top_k": 2}, [0.625, 0.375, 0]),
        ({"temperature": 1, "top_p": 0.7}, [0.625, 0.375, 0]),
    ],
)
def test_sampled_frequencies_match_the_distribution(options, expected):
    sampler = Sampler(Generation([0], 1, **options), None)
    counts = Counter(sampler.sample_token(np.log([0.5, 0.3, 0.2])) for _ in range(3000))
    assert [counts[token_id] / 3000 for token_id in range(3)] == pytest.approx(expected, abs=0.03)


def test_draft_follows_the_longest_match_and_needs_a_match():
    assert propose_draft([3, 9, 1, 2, 3, 4, 5, 6, 7, 1, 2, 3], min_probability=0.55) == [4, 5, 6]
    assert propose_draft([1, 2, 3], min_probability=0.01) == propose_draft([1], min_probability=0.01) == []
