"""Judges of whether documents entail a sentence. They share nothing with the writer's own checks."""

import logging
from collections.abc import Awaitable, Callable, Sequence
from functools import cache, partial
from importlib.util import find_spec
from threading import Lock
from typing import Any

import anyio
from inspect_ai.model import Model

from claimcut.errors import InputError
from claimcut.hub_client import configure_hub_client
from claimcut.scorers.judge import get_grader
from claimcut.solvers.client import Caller
from claimcut.solvers.evidence.verdicts import REASONED_VERDICT, TRUE
from claimcut.solvers.passages import Passage
from claimcut.solvers.sample_usage import GRADER_ROLE

NLI_MODEL = "cross-encoder/nli-deberta-v3-base"
NLI_REVISION = "6c749ce3425cd33b46d187e45b92bbf96ee12ec7"
MAX_NLI_TOKENS = 512
WINDOW_OVERLAP_TOKENS = 96
MAX_HYPOTHESIS_CHARACTERS = 800
_NLI_LOCK = Lock()


class UnjudgedError(RuntimeError):
    """The grader gave no usable verdict, so the scores are unknown."""


def has_nli_extra() -> bool:
    return bool(find_spec("transformers") and find_spec("torch"))


def select_judge(name: str) -> str:
    """Resolve `auto` to `grader`, `nli` or `none`, whichever is available first."""
    if name == "auto":
        name = "grader" if get_grader() else "nli" if has_nli_extra() else "none"
        if name == "none":
            _warn_of_missing_judge()
    return name


@cache
def _warn_of_missing_judge() -> None:
    logging.getLogger(__name__).warning("Citations are not judged. Install claimcut[nli], or name a grader model.")


def create_judge(name: str) -> Callable[[Sequence[Passage], str], Awaitable[bool]] | None:
    if name != "grader":
        return _ask_nli_model if name == "nli" else None
    if not (grader := get_grader()):
        raise InputError("judge=grader needs a model. Add: --model-role grader=MODEL")
    return partial(_ask_grader, grader)


def check_entailment(documents: Sequence[Passage], sentence: str) -> bool:
    """Return whether the NLI model finds that the documents together, or one of their sentences, entail `sentence`.

    The model was trained on single sentences. Given a whole passage, it often rejects a sentence copied from it.
    """

    def format_premise(passage: Passage) -> str:
        return f"{passage.title}: {passage.text}" if passage.title else passage.text

    parts = [format_premise(part) for document in documents for part in document.sentences]
    premises = dict.fromkeys(["\n".join(map(format_premise, documents)), *parts])
    return any(classify_pair(premise, sentence[:MAX_HYPOTHESIS_CHARACTERS]) for premise in premises)


def classify_pair(premise: str, hypothesis: str) -> bool:
    """Return whether entailment is the likeliest label. A long premise is read in overlapping windows."""
    with _NLI_LOCK:
        tokenizer, model = _load_nli_model()
        options = {"max_length": MAX_NLI_TOKENS, "stride": WINDOW_OVERLAP_TOKENS, "return_overflowing_tokens": True}
        inputs = tokenizer(premise, hypothesis, truncation="only_first", padding=True, return_tensors="pt", **options)
        logits = model(input_ids=inputs["input_ids"], attention_mask=inputs["attention_mask"]).logits
    return model.config.label2id["entailment"] in logits.argmax(-1).tolist()


@cache
def _load_nli_model() -> tuple[Any, Any]:
    configure_hub_client()
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    model = AutoModelForSequenceClassification.from_pretrained(NLI_MODEL, revision=NLI_REVISION)
    return AutoTokenizer.from_pretrained(NLI_MODEL, revision=NLI_REVISION), model.eval().requires_grad_(False)


async def _ask_nli_model(documents: Sequence[Passage], sentence: str) -> bool:
    return await anyio.to_thread.run_sync(check_entailment, documents, sentence)


async def _ask_grader(grader: Model, documents: Sequence[Passage], sentence: str) -> bool:
    verdict = await REASONED_VERDICT.request_verdict(
        Caller(verifier=grader), GRADER_ROLE, sentence, documents, "verifier"
    )
    if verdict.failure:
        raise UnjudgedError(f"The grader returned no judgment: {verdict.failure}.")
    return verdict.text == TRUE
