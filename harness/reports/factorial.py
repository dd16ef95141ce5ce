"""Detection of a 2x2 factorial design among four arms, and its effects."""

from dataclasses import dataclass

from claimcut.reports.labels import format_setting_value
from claimcut.reports.pairing import Pairing
from claimcut.reports.run import Setting
from claimcut.stats import Effect, adjust_holm, estimate_factorial_effects


@dataclass(frozen=True)
class FactorialTerm(Effect):
    name: str
    p_holm: float


def compute_factorial_terms(pairing: Pairing) -> list[FactorialTerm]:
    """Return both main effects and the interaction relative to the first arm, or [] for any other design.

    Settings that always change together are one factor, and its name lists them all.
    """
    setups = [arm.run.setup for arm in pairing.arms]
    if len(setups) != 4:
        return []
    choices: list[dict[str, Setting]] = [{"model": one.model, "solver": one.solver} | one.settings for one in setups]

    factors: dict[tuple[bool, ...], list[str]] = {}
    for key in dict.fromkeys(key for choice in choices for key in choice):
        levels = [choice.get(key) for choice in choices]
        changed = tuple(level != levels[0] for level in levels)
        if not any(changed):
            continue
        if len(set(levels)) != 2 or sum(changed) != 2:
            return []
        factors.setdefault(changed, []).append(
            f"{key}: {format_setting_value(levels[0])} → {format_setting_value(levels[changed.index(True)])}"
        )
    if len(factors) != 2:
        return []

    cells = dict(zip(zip(*factors, strict=True), (arm.correct for arm in pairing.arms), strict=True))
    effects = estimate_factorial_effects(
        cells[False, False], cells[True, False], cells[False, True], cells[True, True], pairing.clusters
    )
    names = [*(", ".join(changes) for changes in factors.values()), "interaction"]
    adjusted = adjust_holm([effect.p_value for effect in effects])
    return [
        FactorialTerm(**vars(one), name=name, p_holm=p) for one, name, p in zip(effects, names, adjusted, strict=True)
    ]
