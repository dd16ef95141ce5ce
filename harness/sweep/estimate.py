"""Estimates of a sweep's calls and tokens, without calling a model."""

from math import ceil
from statistics import fmean
from typing import NamedTuple

from inspect_ai import Task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessage

from claimcut.rendering.formats import escape_markdown, format_table
from claimcut.solvers import prompts
from claimcut.solvers.client.token_estimate import BYTES_PER_TOKEN, estimate_tokens
from claimcut.solvers.problem import read_problem
from claimcut.solvers.profiles import get_profile
from claimcut.solvers.retrieval.linked_passages import rank_routes
from claimcut.solvers.settings import Settings
from claimcut.sweep.plan import SolverSpec, Sweep

MAX_MEASURED_QUESTIONS = 20


class PromptSizes(NamedTuple):
    """The tokens of one question's prompt with all documents, with its best route, and with no document."""

    full: int
    route: int
    closed_book: int


def format_estimate(sweep: Sweep, tasks: list[Task]) -> str:
    """Return a Markdown table of the calls and input tokens of each cell of this shard."""
    rows, totals = [], []
    for task in tasks:
        samples = list(task.dataset)[slice(*sweep.shard.get_range(len(task.dataset)))]
        sizes = list(map(_measure_prompts, samples[:: ceil(len(samples) / MAX_MEASURED_QUESTIONS)]))
        for model in sweep.models:
            for spec in sweep.solver_specs:
                call_tokens = fmean(_select_prompt_size(spec, model, size) for size in sizes)
                call_range: tuple[float, ...] = _estimate_call_range(spec)
                if reference := sweep.get_budget_reference(spec):
                    ratio = fmean(_select_prompt_size(reference, model, size) for size in sizes) / call_tokens
                    call_range = tuple(max(1, bound * ratio) for bound in _estimate_call_range(reference))
                min_calls, max_calls = (bound * len(samples) * sweep.epochs for bound in call_range)
                totals.append((min_calls, max_calls, min_calls * call_tokens, max_calls * call_tokens))
                names = map(escape_markdown, (str(task.dataset.name), model, str(spec)))
                rows.append([*names, *_format_ranges(*totals[-1])])
    rows.append(["Total", "", "", *_format_ranges(*map(sum, zip(*totals, strict=True)))])
    return (
        format_table(["Dataset", "Model", "Solver", "Calls", "Input tokens"], rows, text_columns=3)
        + f"\n\nEstimated at {BYTES_PER_TOKEN} bytes a token. Replies, and any thinking, are not included."
    )


def _measure_prompts(sample: Sample) -> PromptSizes:
    def measure(messages: list[ChatMessage]) -> int:
        return estimate_tokens(message.text for message in messages)

    problem = read_problem(str(sample.input), sample.metadata or {})
    question, documents = problem.question, problem.documents
    route = rank_routes(question, problem.get_index())[0] if documents else ()
    return PromptSizes(
        full=measure(prompts.short_answer(question, documents)),
        route=measure(prompts.short_answer(question, route)),
        closed_book=measure(prompts.build_closed_book_prompt(question)),
    )


def _select_prompt_size(spec: SolverSpec, model: str, sizes: PromptSizes) -> int:
    if spec.name == "closed_book":
        return sizes.closed_book
    context = "routes" if spec.name == "best_route" else spec.settings.get("context")
    if context is None and _is_orchestrator(spec):  # an orchestrator's default depends on the model
        profile = get_profile(model)
        context = profile.default_context if sizes.full - sizes.closed_book <= profile.context_tokens else "routes"
    return sizes.route if context == "routes" else sizes.full


def _is_orchestrator(spec: SolverSpec) -> bool:
    return "budget_calls" in spec.settings or spec.name in ("answer_cache", "recent_history")


def _estimate_call_range(spec: SolverSpec) -> tuple[int, int]:
    """Return the minimum and maximum call count for one question."""
    settings = spec.settings
    if _is_orchestrator(spec):
        return 1, settings.get("budget_calls", Settings().budget_calls)
    if spec.name == "self_consistency":
        return settings["n"] // 2 + 1 if settings["early_stop"] else settings["n"], settings["n"]
    return (3, 3) if spec.name == "self_correction" else (1, 1)


def _format_ranges(*bounds: float) -> list[str]:
    calls, tokens = bounds[:2], [float(f"{bound:.2g}") for bound in bounds[2:]]
    return [" to ".join(dict.fromkeys(f"{bound:,.0f}" for bound in pair)) for pair in (calls, tokens)]
