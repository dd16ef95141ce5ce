"""Token selection under a regular expression, with one random number for each token."""

from types import SimpleNamespace

import llguidance
import numpy as np
import openvino_genai as genai

from claimcut.local.generation import Generation
from claimcut.local.layers import FloatArray


def load_vocabulary(tokenizer: genai.Tokenizer) -> llguidance.LLTokenizer:
    """Return the token trie of a byte-level tokenizer. Special tokens never match a pattern."""
    tokens_by_id = {token_id: token for token, token_id in tokenizer.get_vocab().items()}
    tokens = [tokens_by_id.get(token_id, b"") for token_id in range(max(tokens_by_id) + 1)]
    candidates = [token_id for token_id, token in enumerate(tokens) if token[:1] in b"<["]
    texts = tokenizer.decode([[token_id] for token_id in candidates])

    class Adapter(SimpleNamespace):
        def __call__(self, text: bytes) -> list[int]:
            return list(tokenizer.encode(text.decode(), add_special_tokens=False).input_ids.data[0].tolist())

    adapter = Adapter(
        tokens=tokens,
        eos_token_id=tokenizer.get_eos_token_id(),
        bos_token_id=None,
        special_token_ids=[token_id for token_id, text in zip(candidates, texts, strict=True) if not text],
    )
    return llguidance.LLTokenizer(llguidance.TokenizerWrapper(adapter))


class Sampler:
    def __init__(self, generation: Generation, vocabulary: llguidance.LLTokenizer) -> None:
        self._generation = generation
        self._random = np.random.default_rng(generation.seed % 2**64)
        self._matcher = None
        if generation.pattern:
            grammar = llguidance.LLMatcher.grammar_from_regex(generation.pattern)
            self._matcher = llguidance.LLMatcher(vocabulary, grammar, log_level=0)
            if self._matcher.is_error():
                raise ValueError(f"response_schema cannot be enforced: {self._matcher.get_error()}")

    def trim_draft(self, draft: list[int]) -> list[int]:
        """Return the prefix of `draft` that the pattern allows."""
        return draft[: self._matcher.validate_tokens(draft)] if self._matcher and draft else draft

    def sample_token(self, logits: FloatArray) -> int:
        """Select the next token, and advance the pattern past it."""
        if self._matcher:
            mask = np.frombuffer(self._matcher.compute_bitmask(), np.uint8)
            logits = np.where(np.unpackbits(mask, count=len(logits), bitorder="little"), logits, -np.inf)
        token_id = self._draw_token(logits) if self._generation.temperature > 0 else int(logits.argmax())
        if self._matcher:
            self._matcher.consume_token(token_id)
        return token_id

    def _draw_token(self, logits: FloatArray) -> int:
        top_k, top_p = self._generation.top_k, self._generation.top_p
        weights = np.exp((logits - logits.max()).astype(np.float64) / self._generation.temperature)
        if top_k or top_p:
            ranked = np.sort(weights)[::-1][: top_k or None]
            last_index = np.searchsorted(ranked.cumsum(), (top_p or 1) * ranked.sum())
            weights[weights < ranked[min(int(last_index), len(ranked) - 1)]] = 0
        cumulative = weights.cumsum()
        return int(np.searchsorted(cumulative, self._random.random() * cumulative[-1], side="right"))


def compute_logprob(logits: FloatArray, token_id: int) -> float:
    shifted = logits - logits.max()
    return float(shifted[token_id] - np.log(np.exp(shifted).sum()))
