"""Selection of a screened model, and storing it as the default."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf
from pathlib import Path

from dotenv import dotenv_values, find_dotenv, set_key

from claimcut.connect import get_base_url_variable
from claimcut.reports.pairing import pair_runs
from claimcut.reports.ranking import rank_runs
from claimcut.screening.candidates import Candidate
from claimcut.screening.runner import ScreenResult

_URL_CREDENTIALS = re.compile(r"//[^/\s]*@")
REQUIRED_METRICS = ("grounded", "answerable_grounded")
RULE = (
    "A model is good enough if it is grounded on at least {:.0%} of all items, and of those whose documents hold "
    "the answer, on which abstaining is wrong. Among those that no other such model beats in a paired test, the "
    "cheapest is recommended, or the most grounded if a cost is unknown."
)


@dataclass(frozen=True)
class Recommendation:
    """`tied_ids` names the models that do not differ significantly from `model`."""

    rule: str
    model: Candidate | None = None
    tied_ids: list[str] = field(default_factory=list)


def recommend_model(results: Sequence[ScreenResult], min_grounded: float) -> Recommendation:
    passed = [r for r in results if all(r.metrics.get(key, -inf) >= min_grounded for key in REQUIRED_METRICS)]
    runs = {result.candidate.id: result.run for result in passed if result.run}
    if not runs:
        return Recommendation(RULE.format(min_grounded))
    ranking = rank_runs(pair_runs(list(runs.values()), names=list(runs)))
    leaders = [entry for entry in ranking.entries if not entry.beaten_by]
    if all(entry.cost is not None for entry in leaders):
        leaders.sort(key=lambda entry: entry.cost or 0)
    best = next(result.candidate for result in passed if result.candidate.id == leaders[0].name)
    return Recommendation(RULE.format(min_grounded), best, [entry.name for entry in leaders[1:]])


def set_default_model(candidate: Candidate) -> list[str]:
    """Write `candidate` to the `.env` file in use, and return lines that describe each change.

    The file may be in a parent directory, because a new one here would shadow it and its keys. A replaced value is
    kept in the file, under its name with the prefix `PREVIOUS_`.
    """
    path = Path(find_dotenv(usecwd=True) or ".env").absolute()
    settings, previous_values = {"INSPECT_EVAL_MODEL": candidate.id}, dotenv_values(path, interpolate=False)
    if candidate.base_url:
        # The provider's own variable: inspect's general one would send every other provider's key there too.
        settings[get_base_url_variable(candidate.id)] = candidate.base_url
    changes = []
    for name, value in settings.items():
        change = f"{path}: {name}={value}"
        if (previous := previous_values.get(name)) and previous != value:
            set_key(path, f"PREVIOUS_{name}", previous, follow_symlinks=True)
            change += f" (was {previous}, kept as PREVIOUS_{name})"
        set_key(path, name, value, follow_symlinks=True)
        changes.append(_URL_CREDENTIALS.sub("//[credentials]@", change))
    return changes
