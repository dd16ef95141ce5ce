"""The check for silent truncation of a long prompt."""

from claimcut.doctor.probes import Finding, Prober
from claimcut.solvers import prompts
from claimcut.solvers.client import is_embedded
from claimcut.solvers.passages import Passage

# Each word is one token, so that the number of words is a tight lower bound on what the server must count.
FILLER = "The tide comes in and the boats go out to sea while we wait on the shore for the rain to stop."
CODES = {"red": "4817", "blue": "9352"}
CONTEXT_REMEDY = "Raise the server's context (Ollama: OLLAMA_CONTEXT_LENGTH; llama.cpp: -c; vLLM: --max-model-len)."


async def check_truncation(prober: Prober, tokens: int) -> Finding:
    if is_embedded(prober.model):
        return Finding("ok", "the embedded model never truncates a prompt")
    # Ollama drops the start of a prompt and OpenRouter the middle, so each position has a code.
    half = " ".join([FILLER] * (tokens // (2 * len(FILLER.split()) + 2) + 1))
    passages = [Passage(n, "", f"The {color} code is {code}. {half}") for n, (color, code) in enumerate(CODES.items())]
    question = "What are the red code and the blue code?"
    probe = await prober.ask(prompts.short_answer(question, passages), prompts.ANSWER_SCHEMA)

    prompt, failure, input_tokens = (
        f"a prompt of about {tokens:,} tokens",
        probe.reply.failure,
        probe.usage.input_tokens,
    )
    if failure == "overflow" and input_tokens:
        return Finding("fail", f"{prompt} was truncated without an error", CONTEXT_REMEDY)
    if failure in ("overflow", "failed"):
        return Finding("warn", f"{prompt} was refused; a run counts those as '{failure}'", CONTEXT_REMEDY)
    if all(code in probe.reply.text for code in CODES.values()):
        return Finding("ok", f"{prompt} was read in full")
    if input_tokens:
        return Finding(
            "warn",
            f"{prompt} was counted in full, but the model missed a fact in it",
            "A weak model does better on short prompts: --solver claimcut/orchestrator -S context=routes.",
        )
    return Finding(
        "fail", f"the model missed a fact in {prompt}, and no token count rules out truncation", CONTEXT_REMEDY
    )
