"""The names that released documentation shows, and the direction of imports."""

import ast
import inspect
import pkgutil
from graphlib import TopologicalSorter
from importlib import import_module
from importlib.resources import files

import pytest
from inspect_ai.solver import solver
from scripted import scripted
from solving import says, solve

from claimcut import solvers
from claimcut.solvers import prompts
from claimcut.solvers.outcome import Outcome
from claimcut.solvers.problem import as_solver
from claimcut.solvers.short import ask_short

PYTHON_NAMES = {
    "claimcut": "ask verify_claim",
    "claimcut.errors": "InputError",
    "claimcut.data": "load_questions read_task to_sample read_rows read_text user_path content_hash data_hash "
    "Question Row",
    "claimcut.generator": "generate",
    "claimcut.graph_server": "GraphStore sentence_spans find_quote answer_key rival_answers",
    "claimcut.graph_server:GraphStore": "add_documents assert_graph surviving_claims support_width critical_links "
    "disputed_nodes check_structure merge_duplicates mark_refuted preview_correction apply_correction export_graph "
    "drop_graph",
    "claimcut.solvers": "orchestrator single_shot best_route self_consistency self_correction closed_book "
    "verification single_verdict",
}
MODEL_OPTIONS = "--model --model-base-url --model-role --n --k --budget-calls --temp --context --reply --json --html"
COMMAND_OPTIONS = {
    "ask": f"{MODEL_OPTIONS} --log-dir --task",
    "verify": f"{MODEL_OPTIONS} --log-dir",
    "bench": "--model --model-base-url --solver --dataset --limit --cache --log-dir --match-budget --shard --dry-run",
    "compare": "--score --shared --json",
    "record": "--out --name --force --append --revision --hardware",
    "gate": "--baseline --summary --max-drop --max-cost-rise --max-failure-rise --max-wrong-verified-rise",
    "screen": "--models --dataset --dry-run --min-grounded --max-cost --use",
    "leaderboard": "--out",
    "doctor": "--model --prompt-tokens",
    "mcp": "",
}
SCORE_KEYS = (
    "em f1 evidence_f1 abstained calls cost tokens truncated unreadable overflow failed verified verified_correct "
    "survived support_width run_support disjoint_paths vote_share probability"
)


@pytest.mark.parametrize(("owner", "names"), PYTHON_NAMES.items())
def test_python_names_exist(owner, names):
    assert [name for name in names.split() if not hasattr(pkgutil.resolve_name(owner), name)] == []


@pytest.mark.parametrize(("name", "options"), COMMAND_OPTIONS.items())
def test_command_options_exist(name, options):
    command = import_module(f"claimcut.cli.{name}").command
    assert set(options.split()) <= {option for parameter in command.params for option in parameter.opts}


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("orchestrator", "n k budget_calls temp context reply checks requestion"),
        ("verification", "n k budget_calls temp context reply"),
        ("self_consistency", "n temp context early_stop budget_tokens"),
    ],
)
def test_solver_settings_keep_names_and_order(name, settings):
    assert " ".join(inspect.signature(getattr(solvers, name)).parameters).startswith(settings)


def test_documented_custom_solver_runs_and_has_all_score_keys():
    @solver
    def first_three():
        async def answer(problem, caller):
            messages = prompts.short_answer(problem.question, problem.documents[:3])
            yield Outcome.of(await ask_short(caller, messages, "run1"))

        return as_solver(answer)

    _, scores = solve(first_three(), scripted(says("Oslo")))
    assert scores["em"] == 1 and set(SCORE_KEYS.split()) <= scores.keys()


@pytest.fixture(scope="module")
def imports():
    """For each module, the project's modules that it imports anywhere, including inside functions."""
    paths = {}
    for package in ("claimcut", "claimcut.solvers", "claimcut.scorers", "claimcut.graph_server"):
        for path in files(package).rglob("*.py"):
            paths[".".join([package, *path.relative_to(files(package)).with_suffix("").parts])] = path
    result = {}
    for name, path in paths.items():
        targets = result[name.removesuffix(".__init__")] = set()
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                source = ".".join(filter(None, [name.rsplit(".", node.level)[0] if node.level else "", node.module]))
                targets |= {f"{source}.{a.name}" if f"{source}.{a.name}" in paths else source for a in node.names}
    return {name: targets & result.keys() for name, targets in result.items()}


def test_imports_have_no_cycle(imports):
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports) > 100


def test_english_rules_are_imported_only_by_reasoner_factory(imports):
    importers = {name for name, targets in imports.items() if any("english_rules" in target for target in targets)}
    assert {name for name in importers if "english_rules" not in name} == {"claimcut.solvers.reasoning"}
