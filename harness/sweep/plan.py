"""A sweep's configuration, validated before any model call."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from inspect import signature, unwrap
from pathlib import Path
from typing import Any, NamedTuple, Self

import yaml
from inspect_ai import Task, task_with
from inspect_ai.model import GenerateConfig
from inspect_ai.solver import Solver

from claimcut import _registry, solvers
from claimcut.errors import InputError
from claimcut.report import report_writer
from claimcut.reports.labels import format_setting_value

DEFAULT_SOLVERS = {
    "multihop": ("single_shot", "self_consistency", "orchestrator"),
    "verify": ("single_verdict", "verification"),
    "screen": ("screen_call",),
    "stream": ("orchestrator", "memory_orchestrator"),
    "report": ("single_cited_call", "report_writer"),
}
SOLVERS = {name: getattr(solvers, name) for name in solvers.__all__} | {"report_writer": report_writer}


@dataclass(frozen=True)
class SolverSpec:
    """A solver with its settings."""

    name: str
    explicit_settings: dict[str, Any]

    @classmethod
    def parse(cls, text: str) -> Self:
        """Parse `NAME` or `NAME:key=value,key=value`."""
        name, _, settings = text.removeprefix("claimcut/").partition(":")
        if name not in SOLVERS:
            raise InputError(f"Unknown solver {name!r}. Choose from {', '.join(SOLVERS)}.")
        spec = cls(name, parse_settings(settings.split(",") if settings else []))
        if unknown := spec.explicit_settings.keys() - spec.defaults.keys():
            raise InputError(f"{name} has no setting {min(unknown)!r}. It has: {', '.join(spec.defaults) or 'none'}.")
        try:
            spec.build()
        except ValueError as error:
            raise InputError(str(error)) from error
        return spec

    @property
    def defaults(self) -> dict[str, Any]:
        return {key: one.default for key, one in signature(SOLVERS[self.name]).parameters.items()}

    @property
    def settings(self) -> dict[str, Any]:
        return self.defaults | self.explicit_settings

    def build(self) -> Solver:
        solver: Solver = SOLVERS[self.name](**self.explicit_settings)
        return solver

    def __str__(self) -> str:
        return " ".join(
            [self.name, *(f"{key}={format_setting_value(value)}" for key, value in self.explicit_settings.items())]
        )


class Shard(NamedTuple):
    number: int
    total: int

    @classmethod
    def parse(cls, text: str) -> Shard:
        match = re.fullmatch(r"(\d+)/(\d+)", text)
        if not match or not 1 <= int(match[1]) <= int(match[2]):
            raise InputError(f"--shard {text} is not I/N with I from 1 to N. The first of four is 1/4.")
        return cls(int(match[1]), int(match[2]))

    def get_range(self, question_count: int) -> tuple[int, int]:
        return (self.number - 1) * question_count // self.total, self.number * question_count // self.total


@dataclass(frozen=True)
class Sweep:
    """With `match_budget`, self-consistency spends on each question what the first orchestrator spent on it."""

    models: list[str]
    solver_specs: list[SolverSpec]
    datasets: list[str]  # empty for the task's default
    log_dir: Path
    task_name: str = "multihop"
    task_args: dict[str, Any] = field(default_factory=dict)
    limit: int | None = None
    epochs: int = 1
    match_budget: bool = False
    shard: Shard = field(default=Shard(1, 1))
    config: GenerateConfig = field(default_factory=GenerateConfig)
    base_url: str | None = None
    model_args: dict[str, Any] = field(default_factory=dict)
    prices: Path | None = None

    def __post_init__(self) -> None:
        if not self.solver_specs:
            raise InputError(f"--task {self.task_name} has no default solvers. Give at least one --solver.")
        if "dataset" in self.task_args:
            raise InputError("-T dataset: give datasets with --dataset.")
        solver_specs = [repr((spec.name, spec.settings)) for spec in self.solver_specs]
        for option, values in (("--model", self.models), ("--solver", solver_specs), ("--dataset", self.datasets)):
            if len(set(values)) < len(values):
                raise InputError(f"The same {option} is given twice. Remove one.")
        if self.match_budget and not {"orchestrator", "self_consistency"} <= {spec.name for spec in self.solver_specs}:
            raise InputError("--match-budget needs both --solver self_consistency and --solver orchestrator.")
        if any(
            self.get_budget_reference(one) and one.explicit_settings.keys() & {"n", "budget_tokens"}
            for one in self.solver_specs
        ):
            raise InputError("--match-budget decides how many samples self_consistency takes. Remove its n or budget.")

    def get_budget_reference(self, spec: SolverSpec) -> SolverSpec | None:
        """Return the solver whose token usage sets the budget of `spec`, if any."""
        if not self.match_budget or spec.name != "self_consistency":
            return None
        return next(other for other in self.solver_specs if other.name == "orchestrator")


def get_task_factory(name: str) -> Callable[..., Task]:
    """Return one of claimcut's tasks without its `@task` decorator.

    The decorator would add the dataset's path and the working directory to the task's identity in inspect, and those
    differ between the machines that run shards.
    """
    factories = {key: getattr(getattr(_registry, key), key, None) for key in _registry.__all__}
    if not callable(factory := factories.get(name)):
        names = [key for key, value in factories.items() if callable(value)]
        raise InputError(f"Unknown task {name!r}. Choose from {', '.join(names)}.")
    undecorated_factory: Callable[..., Task] = unwrap(factory)
    return undecorated_factory


def load_tasks(sweep: Sweep) -> list[Task]:
    """Return one task per dataset, truncated to the limit. The data is read once for all arms."""
    create_task = partial(get_task_factory(sweep.task_name), **sweep.task_args)
    tasks = [create_task(dataset=dataset) for dataset in sweep.datasets] or [create_task()]
    tasks = [task_with(task, name=f"claimcut/{sweep.task_name}", dataset=task.dataset[: sweep.limit]) for task in tasks]
    for task in tasks:
        if len(task.dataset) < sweep.shard.total:
            raise InputError(f"{task.dataset.name} has only {len(task.dataset)} questions. Use fewer shards.")
    return tasks


def parse_settings(pairs: Iterable[str]) -> dict[str, Any]:
    """Parse `key=value` pairs with YAML values, as inspect parses `-S` and `-M`."""
    settings = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"The setting {pair!r} has no value. Write it as key=value.")
        try:
            settings[key.strip()] = yaml.safe_load(value)
        except yaml.YAMLError as error:
            raise InputError(f"The value of {key!r} is not valid YAML. Put it in quotes.") from error
    return settings
