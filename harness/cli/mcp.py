import click


@click.command("mcp")
def command() -> None:
    """Serve the argument graph as MCP tools on stdio."""
    from claimcut.graph_server.server import create_server

    create_server().run("stdio")
