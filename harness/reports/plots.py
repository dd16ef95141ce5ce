"""The leaderboard's plots, as SVG whose text stays selectable text."""

import warnings
from collections.abc import Callable, Sequence
from io import StringIO
from itertools import cycle
from typing import TYPE_CHECKING, Any, NamedTuple

from claimcut.rendering.formats import format_dollars, format_number, replace_control_characters
from claimcut.reports.provenance import compute_digest
from claimcut.reports.ranking import Entry, is_pareto_optimal

if TYPE_CHECKING:
    from matplotlib.axes import Axes

COLORS = ("#0b62c4", "#c44e00", "#0a7d55", "#a8339c", "#8a6d00", "#c42847", "#08798f", "#6650c8")
MARKERS = "osD^vP*X<>ph"
MAX_LABEL_CHARACTERS = 32
STYLE: Any = {"svg.fonttype": "none", "text.parse_math": False, "font.size": 9.5, "grid.color": "#e4e8ec"}

type Legend = list[tuple[str, dict[str, Any]]]


class Plot(NamedTuple):
    title: str
    caption: str
    svg: str


def render_cost_plot(entries: Sequence[Entry]) -> Plot | None:
    """Plot score against dollars if all `entries` have a price, and else tokens. Return None if neither is known."""
    has_prices = all(entry.cost for entry in entries)
    entries = [entry for entry in entries if has_prices or entry.tokens]
    if not entries:
        return None
    spends = [((entry.cost if has_prices else entry.tokens) or 0) / entry.n for entry in entries]
    styles, legend = _assign_styles(entries)
    question_count = max(entry.n for entry in entries)
    points = [(spend, one.accuracy) for spend, one in zip(spends, entries, strict=True) if one.n == question_count]
    format_spend = format_dollars if has_prices else format_number

    def draw(axes: Axes) -> None:
        from matplotlib.ticker import LogLocator, NullLocator

        for entry, spend, style in zip(entries, spends, styles, strict=True):
            axes.plot([spend, spend], entry.interval, color=style["color"], linewidth=1, alpha=0.45)
            fill = style["color"] if entry.n == question_count else "white"
            axes.plot(spend, entry.accuracy, **style, markerfacecolor=fill, zorder=3)
        frontier = sorted(point for point in points if is_pareto_optimal(point, points))
        axes.plot(*zip(*frontier, strict=True), "--", color="gray", linewidth=1)
        axes.set(xscale="log", xlabel=f"{'Dollars' if has_prices else 'Tokens'} per question (log scale)")
        axes.set_ylabel(replace_control_characters(f"Score ({entries[0].score})"))
        low, high = axes.get_xlim()
        axes.set_xlim(low / 1.3, high * 1.3)
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high / low < 100 else (1,)))
        axes.xaxis.set_minor_locator(NullLocator())
        axes.xaxis.set_major_formatter(lambda value, _: format_spend(value))

    caption = "Bars are 95% intervals. The dashed line joins the runs on the frontier."
    if any(entry.n < question_count for entry in entries):
        caption += f" A hollow mark is a run on fewer than the {question_count:,} questions."
    if not has_prices and len({entry.model for entry in entries}) > 1:
        caption += " Tokens of small and large models count alike."
    return Plot("Accuracy against cost", caption, _render_svg(draw, legend, entries))


def render_risk_plot(entries: Sequence[Entry]) -> Plot | None:
    """Plot the risk-coverage curve of each entry that reports a status, or return None if none does."""
    entries = [entry for entry in entries if entry.verified]
    if not entries:
        return None
    styles, legend = _assign_styles(entries)

    def draw(axes: Axes) -> None:
        for entry, style in zip(entries, styles, strict=True):
            axes.plot(*zip(*entry.risk_coverage, strict=True), color=style["color"], linewidth=1.2, alpha=0.7)
            if coverage := entry.verified and entry.verified.coverage:
                point = min(entry.risk_coverage, key=lambda point: abs(point[0] - coverage))
                axes.plot(*point, **style, gid="verified-threshold")
        axes.set(xlim=(0, 1.02), xlabel="Questions answered", ylabel="Wrong among those")
        axes.xaxis.set_major_formatter(lambda value, _: f"{value:.0%}")

    caption = "The best supported answers come first. A mark shows where the verified ones end."
    return Plot("Risk against coverage", caption, _render_svg(draw, legend, entries))


def _assign_styles(entries: Sequence[Entry]) -> tuple[list[dict[str, Any]], Legend]:
    """Return a style per entry and the legend. The marker shows the solver; the color, the model if they differ."""
    markers = dict(zip(dict.fromkeys(entry.solver for entry in entries), cycle(MARKERS)))
    models = dict(zip(dict.fromkeys(entry.model for entry in entries), cycle(COLORS)))
    if len(models) == 1:
        colors = dict(zip(markers, cycle(COLORS)))
        by_solver = {solver: {"marker": markers[solver], "color": colors[solver]} for solver in markers}
        return [by_solver[entry.solver] for entry in entries], list(by_solver.items())
    legend: Legend = [(solver, {"marker": marker, "color": "#444"}) for solver, marker in markers.items()]
    legend += [(model, {"color": color, "linestyle": "-", "linewidth": 5}) for model, color in models.items()]
    return [{"marker": markers[entry.solver], "color": models[entry.model]} for entry in entries], legend


def _render_svg(draw: Callable[[Axes], None], legend: Legend, entries: Sequence[Entry]) -> str:
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

    labels = [replace_control_characters(label) for label, _ in legend]
    column_count = 1 if max(map(len, labels)) > MAX_LABEL_CHARACTERS else 2
    # The salt makes element ids reproducible, and distinct between the plots of one page.
    salt = compute_digest([draw.__qualname__, [(entry.source, entry.accuracy) for entry in entries]])
    with rc_context(STYLE | {"svg.hashsalt": salt}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser draws the text with its own fonts
        figure = Figure(figsize=(5.2, 3.3))
        axes = figure.add_subplot()
        draw(axes)
        axes.grid()
        axes.spines[["top", "right"]].set_visible(False)
        axes.yaxis.set_major_formatter(lambda value, _: f"{round(100 * value, 1):zg}%")
        handles = [Line2D([], [], **{"linestyle": "", **style}) for _, style in legend]
        axes.legend(handles, labels, loc="upper center", bbox_to_anchor=(0.5, -0.17), ncols=column_count, frameon=False)
        output = StringIO()
        figure.savefig(
            output, format="svg", bbox_inches="tight", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"])
        )
    svg = output.getvalue()
    return svg[svg.index("<svg") :]
