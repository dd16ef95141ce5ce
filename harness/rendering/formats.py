"""Numbers and tables as text. Tables are padded Markdown, to read in a terminal and to paste into a pull request."""

import json
import re
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from claimcut.stats import Interval

JSON_VERSION = 1
MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]<>|&~$@]|(?<![^\W_])_|_(?![^\W_])|(?<=:)/|(?<=www)\.")


def format_table(head: Sequence[str], rows: Sequence[Sequence[str]], text_columns: int = 1) -> str:
    """Return a Markdown table whose first `text_columns` are left-aligned. Callers escape untrusted text."""
    from tabulate import tabulate

    alignments = ["left" if index < text_columns else "right" for index in range(len(head))]
    return tabulate(rows, head, tablefmt="pipe", colalign=alignments, disable_numparse=True)


def escape_markdown(text: str) -> str:
    """Return `text` with Markdown syntax escaped and control characters replaced by spaces."""
    return MARKDOWN_SYNTAX.sub(r"\\\g<0>", replace_control_characters(text))


def replace_control_characters(text: str) -> str:
    """Return `text` as one line, with a space for each character that a terminal would not print as it is."""
    return "".join(char if char.isprintable() else " " for char in text)


def format_json(fields: dict[str, Any], indent: int | None = 2) -> str:
    return json.dumps({"version": JSON_VERSION, **fields}, indent=indent)


def render_html(package: str, template: str, /, **fields: Any) -> str:
    """Render a template of `package` with `fields`, escaping every value. It may include this package's files."""
    from jinja2 import Environment, FunctionLoader, StrictUndefined

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.loader = FunctionLoader(lambda name: files(__package__).joinpath(name).read_text("utf-8"))
    return environment.from_string(files(package).joinpath(template).read_text("utf-8")).render(**fields)


def format_percent(share: float | None, interval: Interval | None = None) -> str:
    if share is None:
        return "–"
    return f"{share:.1%}" + (f" ({100 * interval[0]:.1f} to {100 * interval[1]:.1f})" if interval else "")


def format_points(difference: float, interval: Interval | None = None) -> str:
    return f"{100 * difference:+z.1f}" + (
        f" ({format_points(interval[0])} to {format_points(interval[1])})" if interval else ""
    )


def format_p_value(p: float) -> str:
    return f"{p:.1e}" if p < 0.001 else f"{p:.3f}"


def format_number(value: float | None, unknown: str = "unknown") -> str:
    if value is None:
        return unknown
    return f"{value:,.0f}" if abs(value) >= 100 or value == round(value) else f"{value:.3g}"


def format_dollars(value: float | None, unknown: str = "unknown") -> str:
    if value is None:
        return unknown
    return ("-" if value < 0 else "") + (f"${abs(value):,.2f}" if abs(value) >= 0.1 else f"${abs(value):.2g}")


def format_question_count(n: int, clusters: int | None = None, unscored: int = 0) -> str:
    text = "1 question" if n == 1 else f"{n:,} questions"
    if clusters and clusters < n:
        text += f" in {clusters:,} clusters"
    if unscored:
        text += f", leaving out {unscored:,} that the score does not apply to"
    return text


def divide_total(total: float | None, n: int) -> float | None:
    return None if total is None else total / n
