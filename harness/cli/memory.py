import click

from claimcut.errors import InputError


@click.command()
@click.argument("path", metavar="FILE")
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True, help="The records shown of each kind.")
@click.option("--json", "as_json", is_flag=True, help="Print the whole memory as JSON.")
def command(path: str, limit: int, as_json: bool) -> None:
    """Show the records, corrections and procedure graph of a memory."""
    from claimcut.memory import MemoryFile
    from claimcut.memory.display import format_memory

    memory_file = MemoryFile(path)
    if not memory_file.path.exists():
        raise InputError(f"{path}: no such file. `claimcut ask --memory` creates a memory.")
    memory = memory_file.read_memory()
    if as_json:
        click.echo(memory.create_snapshot().model_dump_json(indent=2, ensure_ascii=True))
    else:
        click.echo(format_memory(memory, limit))
