"""A result as one HTML page, without scripts or external resources."""

from pathlib import Path

from claimcut.documents.discovery import PAGE_SIGNATURE
from claimcut.errors import InputError
from claimcut.rendering.excerpts import build_excerpts
from claimcut.rendering.formats import render_html
from claimcut.rendering.layout import BOX_WIDTH, Layout, compute_layout
from claimcut.rendering.terminal import build_summary, format_headline
from claimcut.rendering.view import ResultView
from claimcut.solvers.transcript import format_claim_status


def write_page(result: ResultView, path: Path) -> None:
    check_destination(path)
    try:
        path.write_text(render_page(result), encoding="utf-8", errors="replace")
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}.") from None


def check_destination(path: Path) -> None:
    """Raise `InputError` unless `path` is new, empty, or a page that `write_page` wrote."""
    if not path.parent.is_dir():
        raise InputError(f"{path}: the directory {path.parent} does not exist.")
    if path.is_file():
        with path.open("rb") as file:
            head = file.read(500)
        if not head or PAGE_SIGNATURE.encode() in head:
            return
    if path.exists():
        raise InputError(f"{path} exists, and is not a page that claimcut wrote. Choose another name.")


def render_page(result: ResultView) -> str:
    chain_ids = [step.id for step in result.chain]
    layout = compute_layout(result.graph, chain_ids) if result.graph else Layout([], [], 0, 0, 0)
    ordered_ids = dict.fromkeys([*chain_ids, *(box.node.id for box in layout.boxes)])
    numbers = {node_id: number for number, node_id in enumerate(ordered_ids, 1)}
    nodes = sorted((box.node for box in layout.boxes), key=lambda node: numbers[node.id])
    excerpts = list(build_excerpts(result, nodes))
    return render_html(
        __package__,
        "page.html.jinja",
        signature=PAGE_SIGNATURE,
        result=result,
        headline=format_headline(result),
        summary=build_summary(result),
        layout=layout,
        box_width=BOX_WIDTH,
        numbers=numbers,
        format_status=format_claim_status,
        excerpts=excerpts,
        unquoted_count=len(result.collection.files) - len({excerpt.file for excerpt in excerpts}),
    )
