"""A leaderboard as Markdown, as JSON and as one page that needs no script or network."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import NamedTuple

from claimcut.rendering.formats import escape_markdown, format_json, format_table, render_html
from claimcut.reports.leaderboard import Board, Leaderboard, list_main_entries
from claimcut.reports.leaderboard_tables import (
    Cell,
    Table,
    build_kind_table,
    build_overview_tables,
    build_ranking_table,
)
from claimcut.reports.plots import Plot, render_cost_plot, render_risk_plot

PLOT_FILE_NAME = "leaderboard-plot.svg"
LEGEND = (
    "A set's heading gives its score and number of questions. "
    "Runs are ranked by score among those on the same questions; a longer run that is marked (cut) is scored on those "
    "questions alone. A gap marked (n.s.) is not significant in a paired test, after Holm's correction over all pairs. "
    "Ranges are 95% intervals. Tokens and calls are for each question. A run is on the frontier when no other is both "
    "as cheap and as accurate. Code is the digest of the source, or else the git commit."
)


class Section(NamedTuple):
    title: str
    table: Table
    is_collapsed: bool


def format_leaderboard_json(leaderboard: Leaderboard) -> str:
    return format_json(asdict(leaderboard))


def format_overview_markdown(boards: Sequence[Board]) -> str:
    return "\n\n".join(map(_format_table_markdown, build_overview_tables(boards)))


def render_overview_plot(leaderboard: Leaderboard) -> Plot | None:
    """Plot accuracy against cost for the first board, which has the most runs."""
    board = leaderboard.boards[0]
    plot = render_cost_plot(list_main_entries(board))
    return plot and plot._replace(title=f"{plot.title} on {board.name}")


def format_leaderboard_markdown(leaderboard: Leaderboard, plot: Plot | None = None) -> str:
    """Return the Markdown. With `plot`, it links to `PLOT_FILE_NAME`, which the caller writes."""
    overview, *other_overviews = map(_format_table_markdown, build_overview_tables(leaderboard.boards))
    blocks = ["# Leaderboard", overview]
    if plot:
        title = escape_markdown(plot.title)
        blocks += [f"![{title}]({PLOT_FILE_NAME})", f"{title}. {plot.caption}"]
    blocks += [*other_overviews, LEGEND]
    for board in leaderboard.boards:
        blocks.append(f"## {escape_markdown(board.name)}")
        for title, table, is_collapsed in _list_sections(board):
            if is_collapsed:
                blocks += [f"<details><summary>{title}</summary>", _format_table_markdown(table), "</details>"]
            else:
                blocks += filter(None, [title and f"### {title}", _format_table_markdown(table)])
    if leaderboard.left_out:
        blocks += ["## Left out", "\n".join(f"- {escape_markdown(reason)}" for reason in leaderboard.left_out)]
    return "\n\n".join(blocks)


def format_leaderboard_html(leaderboard: Leaderboard, plot: Plot | None = None) -> str:
    """Return the page. `plot` follows the opening table."""
    return render_html(
        __package__,
        "leaderboard.html.jinja",
        leaderboard=leaderboard,
        overviews=build_overview_tables(leaderboard.boards),
        board_numbers={board.name: number for number, board in enumerate(leaderboard.boards, 1)},
        overview_plot=plot,
        legend=LEGEND,
        list_sections=_list_sections,
        render_plots=lambda board: _render_board_plots(
            board, has_cost_plot=bool(plot) and board is leaderboard.boards[0]
        ),
    )


def _list_sections(board: Board) -> list[Section]:
    sections = [Section("", build_ranking_table([board, *board.subsets]), is_collapsed=False)]
    if kind_table := build_kind_table(board):
        sections.append(Section("By kind of question", kind_table, is_collapsed=False))
    for title, rankings in (
        ("Ablations and other runs of the same solvers", board.ablations),
        ("Earlier task versions, whose scores are not comparable", board.earlier_versions),
    ):
        if rankings:
            sections.append(Section(title, build_ranking_table(rankings), is_collapsed=True))
    return sections


def _render_board_plots(board: Board, has_cost_plot: bool) -> list[Plot]:
    entries = list_main_entries(board)
    return list(
        filter(
            None, [None if has_cost_plot or len(entries) == 1 else render_cost_plot(entries), render_risk_plot(entries)]
        )
    )


def _format_table_markdown(table: Table) -> str:
    def format_cell(cell: Cell) -> str:
        return escape_markdown(f"{cell.text} {cell.detail}".strip())

    blocks = []
    for group in table.groups:
        head = ["Rank", "Model", "Solver", *map(format_cell, table.head)]
        rows = [
            [str(row.rank), escape_markdown(row.model), escape_markdown(row.solver), *map(format_cell, row.cells)]
            for row in group.rows
        ]
        start = 0 if group.rows[0].rank else 1
        blocks += [escape_markdown(group.caption), format_table(head[start:], [row[start:] for row in rows], 3 - start)]
    return "\n\n".join(filter(None, [*blocks, table.note]))
