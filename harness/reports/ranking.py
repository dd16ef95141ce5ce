"""Ranking of runs on the same questions."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from claimcut.rendering.formats import divide_total
from claimcut.reports.labels import format_model_label, format_solver_label
from claimcut.reports.pairing import Arm, Pairing
from claimcut.reports.summary import Summary, summarize_arm
from claimcut.stats import ALPHA, adjust_holm, compute_risk_coverage, estimate_effect

STATUS_ORDER = {"verified": 2, "contested": 1}
CONFIDENCE_SCORES = ("confidence", "probability", "run_support", "vote_share")


@dataclass(frozen=True)
class Entry(Summary):
    rank: int  # 1 plus the number of entries with a higher score
    model: str
    solver: str
    beaten_by: list[str]  # the entries that are significantly better, after Holm's correction over all pairs
    spend: float | None  # for each question, in the ranking's `spend_unit`
    on_frontier: bool
    risk_coverage: Sequence[tuple[float, float]]
    cut: bool  # whether the run has further questions, which this ranking leaves out


@dataclass(frozen=True)
class Ranking:
    dataset: str
    task: str
    score: str
    n: int
    clusters: int
    unscored: int
    spend_unit: str
    entries: list[Entry]
    kind: str | None  # if all questions have the same


def rank_runs(pairing: Pairing) -> Ranking:
    """Order the arms by score. Only equal scores share a rank; `beaten_by` says which differences are significant."""
    summaries = [summarize_arm(arm, pairing.clusters) for arm in pairing.arms]
    setups = [summary.setup for summary in summaries]
    has_prices = all(summary.cost for summary in summaries)
    spends = [divide_total(summary.cost if has_prices else summary.tokens, summary.n) for summary in summaries]
    scores = [round(summary.accuracy, 9) for summary in summaries]
    points = [(spend, score) for spend, score in zip(spends, scores, strict=True) if spend is not None]
    winners = _find_significant_winners(pairing)

    entries = [
        Entry(
            **vars(summary),
            rank=1 + sum(other > score for other in scores),
            model=format_model_label(summary.setup, setups),
            solver=format_solver_label(summary.setup, setups, show_explicit=True),
            beaten_by=winners[arm.name],
            spend=spend,
            on_frontier=spend is not None and is_pareto_optimal((spend, score), points),
            risk_coverage=_compute_risk_curve(arm) if summary.verified else [],
            cut=len(arm.run.questions) > summary.n + pairing.unscored,
        )
        for arm, summary, spend, score in zip(pairing.arms, summaries, spends, scores, strict=True)
    ]
    entries.sort(key=lambda entry: (entry.rank, entry.spend or 0, entry.name))
    kind, *other_kinds = {epochs[0].kind for epochs in pairing.arms[0].epochs}
    return Ranking(
        dataset=setups[0].dataset,
        task=setups[0].task,
        score=summaries[0].score,
        n=len(pairing.ids),
        clusters=len(set(pairing.clusters)),
        unscored=pairing.unscored,
        spend_unit="dollars" if has_prices else "tokens",
        entries=entries,
        kind=None if other_kinds else kind,
    )


def _find_significant_winners(pairing: Pairing) -> dict[str, list[str]]:
    pairs = list(combinations(pairing.arms, 2))
    effects = [estimate_effect(np.subtract(one.correct, other.correct), pairing.clusters) for one, other in pairs]
    winners: dict[str, list[str]] = {arm.name: [] for arm in pairing.arms}
    for pair, effect, p_value in zip(pairs, effects, adjust_holm([one.p_value for one in effects]), strict=True):
        if p_value < ALPHA:
            winner, loser = pair if effect.difference > 0 else reversed(pair)
            winners[loser.name].append(winner.name)
    return winners


def is_pareto_optimal(point: tuple[float, float], points: list[tuple[float, float]]) -> bool:
    """Return whether no other (spend, score) point is both as cheap and as accurate as `point`."""
    return not any(other != point and other[0] <= point[0] and other[1] >= point[1] for other in points)


def _compute_risk_curve(arm: Arm) -> Sequence[tuple[float, float]]:
    """Order the answers by status and then by each of `CONFIDENCE_SCORES`."""
    outcomes = [outcome for group in arm.epochs for outcome in group]
    confidences = [
        (STATUS_ORDER.get(one.status or "", 0), *(one.scores.get(key, 0) for key in CONFIDENCE_SCORES))
        for one in outcomes
    ]
    return compute_risk_coverage(confidences, [one.scores.get(arm.score, 0) for one in outcomes])
