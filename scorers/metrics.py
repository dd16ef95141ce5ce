"""Metrics over scores whose values are dicts of numbers. NaN in a value means "not known for this question"."""

import math
from statistics import fmean
from typing import cast

from inspect_ai.scorer import Metric, SampleScore, metric

from claimcut.scorers.usage import FAILURES


@metric
def accuracy_interval(key: str) -> Metric:
    """The mean of a binary key, with Wilson's 95% interval. Clustered questions widen it."""

    def compute_metric(scores: list[SampleScore]) -> dict[str, float]:
        return compute_interval(scores, key)

    return compute_metric


@metric
def means(keys: list[str]) -> Metric:
    """The mean of each key over the questions where it is known."""

    def compute_metric(scores: list[SampleScore]) -> dict[str, float]:
        return {key: fmean(values) for key in keys if (values := get_known_values(scores, key))}

    return compute_metric


@metric(name="spending")  # Logs store this name, and inspect resolves it to recompute their metrics.
def usage_metrics(key: str) -> Metric:
    """Tokens and calls for each question, correct answers (by `key`) per token and dollar, and failures by kind."""

    def compute_metric(scores: list[SampleScore]) -> dict[str, float]:
        if not scores:
            return {}
        correct, tokens, costs = (
            sum(get_known_values(scores, key)),
            sum(get_known_values(scores, "tokens")),
            get_known_values(scores, "cost"),
        )
        result = {name: fmean(values) for name in ("tokens", "calls") if (values := get_known_values(scores, name))}
        if tokens and len(get_known_values(scores, "tokens")) == len(scores):
            result["correct_per_million_tokens"] = 1e6 * correct / tokens
            cached = sum(get_known_values(scores, "cached_tokens"))
            result |= {"cached_share": cached / tokens} if cached else {}
        if len(costs) == len(scores) and any(costs):
            result |= {"cost": sum(costs), "correct_per_dollar": correct / sum(costs)}
        return result | {kind: sum(get_known_values(scores, kind)) for kind in FAILURES}

    return compute_metric


@metric
def verified_share() -> Metric:
    """The share of answers marked verified, and their accuracy."""

    def compute_metric(scores: list[SampleScore]) -> dict[str, float]:
        verified = get_known_values(scores, "verified")
        result = {"verified": fmean(verified)} if verified else {}
        if sum(verified):
            result["verified_accuracy"] = sum(get_known_values(scores, "verified_correct")) / sum(verified)
        return result

    return compute_metric


def compute_interval(scores: list[SampleScore], key: str) -> dict[str, float]:
    from claimcut.stats import estimate_rate  # imported lazily, to keep NumPy out of inspect's startup

    if not (scored := [score for score in scores if get_known_values([score], key)]):
        return {}
    clusters = [(score.sample_metadata or {}).get("cluster") or (index,) for index, score in enumerate(scored)]
    estimate = estimate_rate(get_known_values(scored, key), clusters)
    return {key: estimate.value, f"{key}_low": estimate.interval[0], f"{key}_high": estimate.interval[1]}


def get_known_values(scores: list[SampleScore], key: str) -> list[float]:
    values = (cast(float | None, score.score.as_dict().get(key)) for score in scores)
    return [value for value in values if value is not None and not math.isnan(value)]
