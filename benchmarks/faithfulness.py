"""Compare a converted model with `transformers` on 32-bit weights. Needs torch and transformers.

python benchmarks/faithfulness.py MODEL DATASET QUESTION_COUNT

Both read the same tokens: each question's prompt on its best passages, then its correct reply. The script reports
whether the prompts have the same tokens, how often the greedy next token is the same, and each side's perplexity.
"""

import gc
import re
import sys
from pathlib import Path

import numpy as np
import openvino_genai as genai
import torch
from scipy.special import log_softmax
from transformers import AutoModelForCausalLM, PreTrainedTokenizerFast
from workloads import build_answer_messages

from claimcut.data import load_questions
from claimcut.local.batching import load_chat_template
from claimcut.local.chat_template import TEMPLATE_DATE
from claimcut.local.convert import MODEL_FILE
from claimcut.local.model_families import resolve_model_name
from claimcut.local.paged_model import Chunk, PagedModel
from claimcut.local.weights import download_checkpoint, prepare

CHUNK_TOKENS = 64
TEMPLATE_OPTIONS = {"enable_thinking": False, "return_dict": False}


def count_equal_prompts(weights, reference_tokenizer, conversations):
    tokenizer = genai.Tokenizer(weights.path)
    template = load_chat_template(tokenizer, weights.model_type)
    return sum(
        tokenizer.encode(template.render_prompt(messages[:-1]), add_special_tokens=False).input_ids.data[0].tolist()
        == reference_tokenizer.apply_chat_template(messages[:-1], add_generation_prompt=True, **TEMPLATE_OPTIONS)
        for messages in conversations
    )


def compute_reference_logits(checkpoint, sequences):
    model = AutoModelForCausalLM.from_pretrained(checkpoint, dtype=torch.float32)
    with torch.inference_mode():
        return np.concatenate([model(torch.tensor([ids[:-1]])).logits[0].numpy() for ids in sequences])


def compute_engine_logits(weights, sequences):
    """In chunks, so that most positions attend to the quantized KV cache, as they do in use."""
    model = PagedModel(weights.path / MODEL_FILE)
    rows = []
    for ids in sequences:
        for start in range(0, len(ids) - 1, CHUNK_TOKENS):
            chunk_ids = ids[:-1][start : start + CHUNK_TOKENS]
            rows += model.compute_logits([Chunk(chunk_ids, start, list(range(model.block_count)), len(chunk_ids))])
    return np.concatenate(rows)


def print_comparison(reference_logits, engine_logits, sequences):
    reference, engine = log_softmax(reference_logits, axis=1), log_softmax(engine_logits, axis=1)
    targets = np.concatenate([ids[1:] for ids in sequences])
    agrees = reference.argmax(axis=1) == engine.argmax(axis=1)
    is_confident = reference.max(axis=1) > np.log(0.5)
    divergence = (np.exp(reference) * (reference - engine)).sum(axis=1).mean()
    perplexities = [np.exp(-logprobs[np.arange(len(targets)), targets].mean()) for logprobs in (reference, engine)]
    print(f"Same greedy token: {agrees.mean():.1%} of {len(agrees)} positions")
    print(f"Where the reference is over 50% sure: {agrees[is_confident].mean():.1%} of {is_confident.sum()}")
    print(f"Mean KL divergence: {divergence:.4f}")
    print(f"Perplexity: {perplexities[0]:.2f} (reference), {perplexities[1]:.2f} (engine)", flush=True)


def main(model_name, dataset, question_count):
    name = resolve_model_name(model_name)
    weights = prepare(name)
    checkpoint = Path(name) if Path(name).is_dir() else download_checkpoint(name)
    # AutoTokenizer would ignore the digit splitting in SmolLM2's tokenizer.json.
    tokenizer = PreTrainedTokenizerFast.from_pretrained(checkpoint)
    tokenizer.chat_template = re.sub(
        r"strftime_now\((.+?)\)", lambda call: TEMPLATE_DATE.strftime(call[1]), tokenizer.chat_template
    )
    conversations = [build_answer_messages(question) for question in load_questions(dataset)[:100]]
    print(f"Same prompt tokens: {count_equal_prompts(weights, tokenizer, conversations)} of {len(conversations)}")
    sequences = [
        tokenizer.apply_chat_template(messages, **TEMPLATE_OPTIONS) for messages in conversations[: int(question_count)]
    ]
    reference_logits = compute_reference_logits(checkpoint, sequences)
    gc.collect()
    print_comparison(reference_logits, compute_engine_logits(weights, sequences), sequences)


if __name__ == "__main__":
    main(*sys.argv[1:])
