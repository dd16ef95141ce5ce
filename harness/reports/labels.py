"""Short run labels, built from the fields in which the runs differ."""

from collections import Counter
from collections.abc import Sequence

from claimcut.reports.run import EvaluationRun, Setting, Setup


def label_runs(runs: Sequence[EvaluationRun]) -> list[str]:
    """Return a unique label per run: its model if the models differ, its solver, and the settings that differ."""
    setups = [run.setup for run in runs]
    several_models = len({setup.model for setup in setups}) > 1
    labels = [
        f"{format_model_label(setup, setups)} {format_solver_label(setup, setups)}"
        if several_models
        else format_solver_label(setup, setups)
        for setup in setups
    ]
    counts, seen = Counter(labels), Counter[str]()
    for index, label in enumerate(labels):
        if counts[label] > 1:
            seen[label] += 1
            labels[index] = f"{label} ({seen[label]})"
    return labels


def format_model_label(setup: Setup, all_setups: Sequence[Setup]) -> str:
    """Return the last part of the model's name, or the whole name if another model's last part starts with it."""
    short = setup.model.rpartition("/")[2]
    similar_models = {other.model for other in all_setups if other.model.rpartition("/")[2].startswith(short)}
    return short if similar_models == {setup.model} else setup.model


def format_solver_label(setup: Setup, all_setups: Sequence[Setup], show_explicit: bool = False) -> str:
    """Return the solver with the settings in which its runs differ and, with `show_explicit`, those passed to it."""
    other_setups = [other for other in all_setups if other.solver == setup.solver]

    def is_shown(key: str, value: Setting) -> bool:
        # A setting that other code lacks was added later, and is no choice of the user's.
        differs = any(
            other.settings.get(key) != value
            for other in other_setups
            if key in other.settings or other.code_digest == setup.code_digest
        )
        return differs or (show_explicit and key in (setup.explicit_settings or ()))

    settings = [f"{key}={format_setting_value(value)}" for key, value in setup.settings.items() if is_shown(key, value)]
    return " ".join([setup.solver, *settings])


def format_setting_value(value: Setting) -> str:
    """Return `value` in the syntax of `-S`."""
    return "default" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
