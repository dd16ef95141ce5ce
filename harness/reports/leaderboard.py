"""Grouping of runs into one board per question set."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from claimcut.errors import InputError
from claimcut.reports.load import find_runs, load_run
from claimcut.reports.pairing import describe_scoring, is_same_question, pair_runs
from claimcut.reports.provenance import compute_digest
from claimcut.reports.ranking import Entry, Ranking, rank_runs
from claimcut.reports.run import RECORD_EXTENSION, EvaluationRun

type Runs = Sequence[EvaluationRun]


@dataclass(frozen=True)
class Board(Ranking):
    """One question set. Each model and solver has one main run, and `entries` are those on the most questions."""

    name: str
    subsets: list[Ranking]  # the main runs on fewer questions, with the best of `entries` cut to the same
    ablations: list[Ranking]  # the other runs of a model and solver, with its main run
    earlier_versions: list[Ranking]  # the runs of earlier task versions, whose scores are not comparable


@dataclass(frozen=True)
class Leaderboard:
    boards: list[Board]
    left_out: list[str]


def list_main_entries(board: Board) -> list[Entry]:
    """Return the main run of each model and solver, scored on all of its own questions."""
    return [entry for ranking in (board, *board.subsets) for entry in ranking.entries if not entry.cut]


def group_boards_by_task(boards: Iterable[Board]) -> list[list[Board]]:
    return _group_by(boards, lambda board: board.task.removeprefix("claimcut/"))


def build_leaderboard(directory: Path, score: str | None = None) -> Leaderboard:
    """Rank the logs and records in `directory`. A run that is unfinished or lacks the score is listed as left out."""
    runs, left_out = [], []
    for path in find_runs([directory]):
        run = load_run(path) if path.suffix == RECORD_EXTENSION else None  # a corrupt record is an error
        try:
            run = run or load_run(path)
            pair_runs([run], score)
        except InputError as error:
            left_out.append(str(error).replace(str(path), path.name))  # the page may be published
        else:
            runs.append(run)
    if not runs:
        raise InputError(f"{directory} holds no usable run. {left_out[0]}")
    return Leaderboard(build_boards(runs, score), left_out)


def build_boards(runs: Runs, score: str | None = None) -> list[Board]:
    """Return one board per task and dataset, or more where runs differ in their data or score under one name."""
    settings_counts = Counter(map(_get_settings_key, runs))
    runs = sorted(runs, key=lambda run: run.setup.created, reverse=True)
    runs.sort(key=lambda run: _get_main_run_priority(run, settings_counts))
    boards = []
    for set_runs in _group_by(runs, lambda run: (run.setup.task.removeprefix("claimcut/"), run.setup.dataset)):
        latest_version = max(map(_get_version_key, set_runs))
        current_runs = [run for run in set_runs if _get_version_key(run) == latest_version]
        earlier_runs = [run for run in set_runs if _get_version_key(run) != latest_version]
        earlier_rankings = [
            ranking
            for group in _group_comparable(earlier_runs, score)
            for ranking in _rank_by_question_set(group, score)
        ]
        for index, group in enumerate(_group_comparable(current_runs, score)):
            boards.append(_build_board(group, score, [] if index else earlier_rankings))
    boards.sort(key=lambda board: (-len(list_main_entries(board)), -board.n, board.dataset, board.task))
    return _name_boards([board for group in group_boards_by_task(boards) for board in group])


def _get_main_run_priority(run: EvaluationRun, settings_counts: Counter[str]) -> tuple[int, ...]:
    """Prefer default settings, then more questions. Released records do not say which settings were defaults."""
    setup = run.setup
    disabled_count = sum(value is False for value in setup.settings.values())
    return (
        len(setup.explicit_settings or ()),
        setup.explicit_settings is None,
        -len(run.questions),
        len(setup.settings),
        -settings_counts[_get_settings_key(run)],
        disabled_count,
    )


def _build_board(runs: Runs, score: str | None, earlier_versions: list[Ranking]) -> Board:
    """`runs` are comparable, and sorted by `_get_main_run_priority`."""
    variant_groups = _group_by(runs, _get_system)
    main_runs = [variants[0] for variants in variant_groups]
    full_runs = _group_by_question_set(main_runs)[0]
    best_first = sorted(full_runs, key=lambda run: -sum(pair_runs([run], score).arms[0].correct))

    def find_best_runs(run: EvaluationRun) -> Runs:
        return [best_first[0], *[other for other in best_first if other.setup.model == run.setup.model][:1]]

    def find_default_runs(run: EvaluationRun) -> Runs:
        variants = [other for other in runs if _get_system(other) == _get_system(run)]
        return [variants[0], next(other for other in variants if other.setup.code_digest == run.setup.code_digest)]

    ranking, *subsets = _rank_by_question_set(main_runs, score, find_best_runs)
    ablations = _rank_by_question_set([run for group in variant_groups for run in group[1:]], score, find_default_runs)
    name = ranking.dataset.removesuffix("/test")
    return Board(**vars(ranking), name=name, subsets=subsets, ablations=ablations, earlier_versions=earlier_versions)


def _rank_by_question_set(
    runs: Runs, score: str | None, find_references: Callable[[EvaluationRun], Runs] = lambda _: []
) -> list[Ranking]:
    """Rank each group of runs with identical questions, together with their references that cover those questions."""
    rankings = []
    for group in _group_by_question_set(runs):
        references = [other for run in group for other in find_references(run)]
        covering = [other for other in references if group[0].questions.keys() <= other.questions.keys()]
        distinct_runs = {id(run): run for run in [*group, *covering]}
        rankings.append(rank_runs(pair_runs(list(distinct_runs.values()), score, shared=True)))
    return rankings


def _group_comparable(runs: Runs, score: str | None) -> list[list[EvaluationRun]]:
    """Group runs that have the same scoring, and the same question and cluster under each id that they share."""
    groups: list[list[EvaluationRun]] = []
    for same_scoring in _group_by(runs, lambda run: describe_scoring(pair_runs([run], score).arms[0])):
        first_index = len(groups)
        for run in same_scoring:
            group = next(
                (one for one in groups[first_index:] if all(_has_same_data(run, other) for other in one)), None
            )
            if group is None:
                groups.append(group := [])
            group.append(run)
    return groups


def _has_same_data(run: EvaluationRun, other: EvaluationRun) -> bool:
    pairs = [(run.questions[name][0], other.questions[name][0]) for name in run.questions.keys() & other.questions]
    return all(is_same_question(one, two) and one.cluster == two.cluster for one, two in pairs)


def _name_boards(boards: list[Board]) -> list[Board]:
    """Make the names unique, by appending the score and then a number. Tasks but the first board's are named."""
    boards = [
        board
        if (task := board.task.removeprefix("claimcut/")) in (boards[0].task.removeprefix("claimcut/"), board.name)
        else replace(board, name=f"{task}: {board.name}")
        for board in boards
    ]
    suffix_getters: list[Callable[[Board, list[Board]], str]] = [
        lambda board, _: board.score,
        lambda board, group: f"data {[id(other) for other in group].index(id(board)) + 1}",
    ]
    for get_suffix in suffix_getters:
        names: dict[int, str] = {}
        for group in _group_by(boards, lambda board: board.name):
            if len({get_suffix(board, group) for board in group}) > 1:
                names |= {id(board): f"{board.name}, {get_suffix(board, group)}" for board in group}
        boards = [replace(board, name=names.get(id(board), board.name)) for board in boards]
    return boards


def _group_by_question_set(runs: Runs) -> list[list[EvaluationRun]]:
    groups = _group_by(runs, lambda run: frozenset(run.questions))
    return sorted(groups, key=lambda group: (-len(group[0].questions), -len(group)))


def _group_by[Item](items: Iterable[Item], get_key: Callable[[Item], Hashable]) -> list[list[Item]]:
    groups: dict[Hashable, list[Item]] = {}
    for item in items:
        groups.setdefault(get_key(item), []).append(item)
    return list(groups.values())


def _get_system(run: EvaluationRun) -> tuple[str, str]:
    return run.setup.model, run.setup.solver


def _get_settings_key(run: EvaluationRun) -> str:
    return compute_digest([run.setup.solver, run.setup.settings])


def _get_version_key(run: EvaluationRun) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", str(run.setup.task_version))))
