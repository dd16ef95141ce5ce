"""Checks of replies, usage and price."""

from claimcut.doctor.probes import Finding, Probe, Prober
from claimcut.solvers import prompts
from claimcut.solvers.client import is_embedded
from claimcut.solvers.client.endpoint import get_endpoint
from claimcut.solvers.client.errors import RequestFeature
from claimcut.solvers.client.prices import PRICES_VARIABLE, get_price
from claimcut.solvers.parsing import REMEDIES, read_answer, read_object
from claimcut.solvers.passages import Passage

QUESTION = prompts.short_answer("Where was Kari Lund born?", [Passage(0, "Kari Lund", "Kari Lund was born in Oslo.")])
DIVERSITY_PROMPT = 'Invent a sentence of eight unrelated words. Reply as JSON: {"answer": "..."}'
SCHEMA_PROMPT = "Say hello."
PROBE_SCHEMA = prompts.build_object_schema(greeting_code=prompts.build_enum_schema("kestrel-41"))
SAMPLE_COUNT = 6
TEMPERATURE = 0.8


async def check_reachability(prober: Prober) -> Finding:
    failure = (await prober.ask(QUESTION, prompts.ANSWER_SCHEMA)).reply.failure
    if failure in ("failed", "overflow"):
        return Finding("fail", f"a short question ended as '{failure}'", "Check the server's own log.")
    return Finding("ok", "the model replies")


async def check_thinking(prober: Prober) -> Finding:
    """Compare the first call with the same one without a schema."""
    first, unconstrained = prober.probes[0], await prober.ask(QUESTION)
    if failure := read_answer(first.reply).failure:
        remedy = REMEDIES[failure] if failure == "truncated" else "Check the server's chat template and parser."
        return Finding("fail", f"the reply to a one-line question was {failure}", remedy)
    if _has_thinking(unconstrained) and not _has_thinking(first):
        return Finding(
            "warn",
            "the model thinks, but not under a schema, and most of a run's calls carry one",
            "Turn on the server's reasoning parser (vLLM: --reasoning-parser), or compare each arm's reasoning_tokens.",
        )
    if _has_thinking(first):
        return Finding("ok", f"{first.usage.reasoning_tokens} tokens of thinking, separated from the answer")
    return Finding("ok", "none seen" if first.usage.tokens else "the answer can be read; any thinking goes uncounted")


async def check_schema(prober: Prober) -> Finding:
    """The expected reply appears only in the schema, not in the prompt."""
    reply = (await prober.ask(SCHEMA_PROMPT, PROBE_SCHEMA)).reply
    if read_object(reply) == {"greeting_code": "kestrel-41"}:
        return Finding("ok", "followed")
    remedy = "Runs work without it. For fewer unreadable replies, use a server with structured output."
    if get_endpoint(prober.model).has_refused(RequestFeature.SCHEMA):
        return Finding("warn", "refused, so calls continue without one", remedy)
    return Finding("warn", f"not followed: {reply.failure}" if reply.failure else "accepted but ignored", remedy)


async def check_diversity(prober: Prober) -> Finding:
    texts: list[str] = []
    for _ in range(SAMPLE_COUNT):
        reply = (await prober.ask(DIVERSITY_PROMPT, prompts.ANSWER_SCHEMA, TEMPERATURE)).reply
        texts += [] if reply.failure else [reply.text]
        if len(set(texts)) > 1:
            return Finding("ok", f"samples differ at temperature {TEMPERATURE}")
    if len(texts) < SAMPLE_COUNT // 2:
        return Finding(
            "warn", f"not known: {len(texts)} of {SAMPLE_COUNT} samples were finished", REMEDIES["truncated"]
        )
    return Finding(
        "fail",
        f"{len(texts)} samples with different seeds were identical, so their agreement would mean nothing",
        "Turn off any fixed seed, forced temperature or response cache in the server or its proxy.",
    )


async def check_features(prober: Prober) -> Finding:
    """Report the request features, other than the schema, that the server refused in the earlier checks."""
    endpoint = get_endpoint(prober.model)
    refused = [feature for feature in RequestFeature if endpoint.has_refused(feature)]
    if names := ", ".join(feature for feature in refused if feature is not RequestFeature.SCHEMA):
        return Finding("warn", f"refused, so calls continue without: {names}", "Do not set these options in a run.")
    has_logprobs = any(probe.reply.logprobs for probe in prober.probes)
    return Finding("ok", f"none refused; replies come {'with' if has_logprobs else 'without'} log-probabilities")


async def check_usage(prober: Prober) -> Finding:
    if all(probe.usage.tokens is not None for probe in prober.probes):
        return Finding("ok", "reported")
    return Finding(
        "warn",
        "not reported, so tokens are unknown and a run cannot see a truncated prompt",
        "Turn on usage in the server or its proxy.",
    )


async def check_price(prober: Prober) -> Finding:
    if all(probe.usage.cost is not None for probe in prober.probes if probe.usage.tokens != 0):
        price = get_price(prober.model)
        basis = f"${price.input:g} in and ${price.output:g} out for a million tokens" if price else None
        return Finding("ok", basis or "billed by the provider")
    if is_embedded(prober.model):
        return Finding("ok", "none, since the model runs on this machine")
    return Finding("warn", "unknown, so runs report no cost", f"State it in a JSON file named by {PRICES_VARIABLE}.")


def _has_thinking(probe: Probe) -> bool:
    return bool(probe.usage.reasoning_tokens)
