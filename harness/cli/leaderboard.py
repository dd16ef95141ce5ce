from pathlib import Path

import click

from claimcut.cli._reports import echo_text, handle_errors, score_option


@click.command()
@click.argument("directory", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path))
@score_option
@click.option("--out", metavar="DIR", type=Path, help="Where the files go. [default: beside the runs]")
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of Markdown.")
@handle_errors()
def command(directory: Path, score: str | None, out: Path | None, as_json: bool) -> None:
    """Rank the inspect logs and records in DIR.

    Writes leaderboard.md with its leaderboard-plot.svg, leaderboard.json and leaderboard.html.
    """
    from claimcut.atomic_write import write_files_atomically
    from claimcut.reports import (
        build_leaderboard,
        format_leaderboard_html,
        format_leaderboard_json,
        format_leaderboard_markdown,
    )
    from claimcut.reports.leaderboard_text import PLOT_FILE_NAME, render_overview_plot

    leaderboard = build_leaderboard(directory, score)
    plot = render_overview_plot(leaderboard)
    texts = {
        "leaderboard.md": format_leaderboard_markdown(leaderboard, plot),
        "leaderboard.json": format_leaderboard_json(leaderboard),
        "leaderboard.html": format_leaderboard_html(leaderboard, plot),
    }
    if plot:
        texts[PLOT_FILE_NAME] = plot.svg.rstrip()
    output_directory = out or directory
    write_files_atomically({output_directory / name: f"{text}\n".encode() for name, text in texts.items()})
    click.echo(texts["leaderboard.json" if as_json else "leaderboard.md"])
    echo_text(f"\nWrote {', '.join(texts)} to {output_directory}", err=True)
