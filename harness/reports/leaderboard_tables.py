"""The leaderboard's tables as unescaped text, for the Markdown and the HTML renderer."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from claimcut.rendering.formats import (
    divide_total,
    format_dollars,
    format_number,
    format_percent,
    format_points,
    format_question_count,
)
from claimcut.reports.labels import format_model_label
from claimcut.reports.leaderboard import Board, group_boards_by_task, list_main_entries
from claimcut.reports.ranking import Entry, Ranking

GROUNDING_SCORES = ("memorized", "abstained", "both", "other")
OTHER_CODE_MARK, EXPLICIT_SETTINGS_MARK = "†", "‡"
MAX_KIND_COLUMNS = 12


class Cell(NamedTuple):
    text: str
    detail: str = ""  # shown in smaller type


class Row(NamedTuple):
    rank: int | None
    model: str
    solver: str
    cells: list[Cell]


class RowGroup(NamedTuple):
    caption: str
    rows: list[Row]


class Table(NamedTuple):
    head: list[Cell]
    groups: list[RowGroup]
    note: str = ""


def build_overview_tables(boards: Sequence[Board]) -> list[Table]:
    """Return the score of each model and solver on each board. Tasks have different solvers, so each has a table."""
    return list(map(_build_overview_table, group_boards_by_task(boards)))


def _build_overview_table(boards: Sequence[Board]) -> Table:
    columns = [{(one.setup.model, one.setup.solver): one for one in list_main_entries(board)} for board in boards]
    setups = [entry.setup for column in columns for entry in column.values()]
    latest_digests = {setup.solver: setup.code_digest for setup in sorted(setups, key=lambda setup: setup.created)}

    def build_cell(entry: Entry | None, board: Board) -> Cell:
        if entry is None:
            return Cell("–")
        text = format_percent(entry.accuracy)
        if entry.setup.code_digest != latest_digests[entry.setup.solver]:
            text += OTHER_CODE_MARK
        if entry.setup.explicit_settings:
            text += EXPLICIT_SETTINGS_MARK
        is_on_all_questions = any(entry is other for other in board.entries)
        return Cell(text, "" if is_on_all_questions else f"(n={entry.n:,})")

    systems = {(setup.model, setup.solver): setup for setup in setups}
    models = list(dict.fromkeys(model for model, _ in systems))
    rows = [
        Row(
            None,
            format_model_label(setup, setups),
            setup.solver,
            [build_cell(column.get(system), board) for column, board in zip(columns, boards, strict=True)],
        )
        for system, setup in sorted(systems.items(), key=lambda item: models.index(item[0][0]))
    ]
    cells = [cell for row in rows for cell in row.cells]
    notes = []
    if any(cell.detail for cell in cells):
        notes.append("A cell with its own n covers only those questions: compare it on the set's board.")
    if any(OTHER_CODE_MARK in cell.text for cell in cells):
        notes.append(f"{OTHER_CODE_MARK} Run with other code than the newest run of that solver.")
    if any(EXPLICIT_SETTINGS_MARK in cell.text for cell in cells):
        notes.append(f"{EXPLICIT_SETTINGS_MARK} Run with explicit solver settings.")
    head = [
        Cell(board.name, f"({board.score}, n={board.n:,}{f' {board.kind}' if board.kind else ''})") for board in boards
    ]
    return Table(head, [RowGroup("", rows)], " ".join(notes))


def build_ranking_table(rankings: Sequence[Ranking]) -> Table:
    """Return one row group per ranking. A column that is empty for every run is omitted."""
    code_versions = {entry.setup.code_version for ranking in rankings for entry in ranking.entries}
    return _build_table(rankings, lambda entry, ranking: _build_cells(entry, ranking, len(code_versions) > 1), True)


def build_kind_table(board: Board) -> Table | None:
    """Return the score of each main run on the commonest kinds of question, or None if there is only one kind."""
    rates = board.entries[0].by_kind
    kinds = sorted(rates, key=lambda kind: -rates[kind].n)[:MAX_KIND_COLUMNS]

    def build_cells(entry: Entry, ranking: Ranking) -> dict[str, Cell]:
        known = {kind: Cell(format_percent(rate.value), f"(n={rate.n:,})") for kind, rate in entry.by_kind.items()}
        return {kind: known.get(kind, Cell("")) for kind in kinds}

    return _build_table([board, *board.subsets], build_cells, False) if kinds else None


def _build_table(
    rankings: Sequence[Ranking], build_cells: Callable[[Entry, Ranking], dict[str, Cell]], has_ranks: bool
) -> Table:
    cells = [[build_cells(entry, ranking) for entry in ranking.entries] for ranking in rankings]
    all_rows = [row for group in cells for row in group]
    names = dict.fromkeys(name for row in all_rows for name in row)
    columns = [name for name in names if any(row.get(name, Cell("")).text for row in all_rows)]
    groups = []
    for ranking, group in zip(rankings, cells, strict=True):
        rows = [
            Row(
                entry.rank if has_ranks else None,
                entry.model,
                entry.solver + (" (cut)" if entry.cut else ""),
                [row[name] if row.get(name, Cell("")).text else Cell("–") for name in columns],
            )
            for entry, row in zip(ranking.entries, group, strict=True)
        ]
        groups.append(RowGroup(_format_scope(ranking), rows))
    return Table(list(map(Cell, columns)), groups)


def _format_scope(ranking: Ranking) -> str:
    task = f"{ranking.task.removeprefix('claimcut/')} version {ranking.entries[0].setup.task_version}"
    kind = f", all {ranking.kind}" if ranking.kind else ""
    return f"{format_question_count(ranking.n, ranking.clusters, ranking.unscored)}{kind}; {ranking.score} of {task}"


def _build_cells(entry: Entry, ranking: Ranking, show_code: bool) -> dict[str, Cell]:
    is_screen, is_fractional = entry.score == "grounded", any(other.fractional for other in ranking.entries)
    score_name = "Grounded" if is_screen else "Score" if is_fractional else "Correct"
    other_scores = GROUNDING_SCORES if is_screen else [key for key in ("em", "f1") if key != entry.score]
    first = ranking.entries[0]
    gap = Cell(format_points(entry.accuracy - first.accuracy), "" if first.name in entry.beaten_by else "(n.s.)")
    verified, recall = entry.verified, entry.unanswerable_declined
    declined = None if is_screen else entry.declined
    cost_per_correct = entry.cost / entry.correct if entry.cost is not None and entry.correct else None
    return {
        score_name: _build_rate_cell(entry.accuracy, entry.interval),
        "Gap to first": gap if entry.rank > 1 else Cell(""),
        **{
            key.upper() if len(key) == 2 else key.capitalize(): _build_rate_cell(entry.means.get(key))
            for key in other_scores
        },
        "Verified": _build_rate_cell(verified.coverage if verified else None),
        f"{score_name} when verified": _build_rate_cell(verified.accuracy, verified.interval) if verified else Cell(""),
        "Declined": _build_rate_cell(declined.coverage if declined else None),
        "Correct when declined": _build_rate_cell(declined.accuracy if declined else None),
        "Declined when unanswerable": _build_rate_cell(recall.value if recall else None),
        "Tokens": Cell(format_number(divide_total(entry.tokens, entry.n))),
        "Calls": Cell(format_number(divide_total(entry.calls, entry.n))),
        "Cost per correct": Cell(format_dollars(cost_per_correct, "")),
        "No answer": Cell(format_number(sum(entry.failures.values()))),
        "Frontier": Cell("yes" if entry.on_frontier else ""),
        "Code": Cell((entry.setup.code_version or "unknown")[:7] if show_code else ""),
    }


def _build_rate_cell(rate: float | None, interval: tuple[float, float] | None = None) -> Cell:
    text, _, detail = format_percent(rate, interval).partition(" ")
    return Cell("" if rate is None else text, detail)
