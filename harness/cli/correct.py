import click


@click.command()
@click.argument("old")
@click.argument("new")
@click.argument("files", nargs=-1, required=True)
@click.option("--memory", metavar="FILE", required=True, help="The memory that keeps the correction.")
@click.option("--author", metavar="NAME", required=True, help="Shown wherever an answer cites the correction.")
@click.option("--title", metavar="TEXT", help="Consider only the passages with this heading or file name.")
@click.option("--all", "everywhere", is_flag=True, help="Supersede every copy of the sentence.")
@click.option("--yes", "-y", is_flag=True, help="Apply it after the preview, without asking.")
def command(
    old: str, new: str, files: tuple[str, ...], memory: str, author: str, title: str | None, everywhere: bool, yes: bool
) -> None:
    """Supersede a wrong sentence of FILES for all later questions with this memory.

    OLD is the sentence, or words that occur in only one. NEW replaces them. FILES are not changed. The stored answers
    that lose their last support are shown first.
    """
    from claimcut.memory import apply_correction, preview_correction
    from claimcut.memory.display import format_preview

    preview = preview_correction(old, new, files, memory=memory, author=author, title=title, everywhere=everywhere)
    click.echo(f"{format_preview(preview)}\n")
    if not yes:
        click.confirm("Apply this correction?", abort=True)
    apply_correction(preview)
    click.echo("Applied.")
