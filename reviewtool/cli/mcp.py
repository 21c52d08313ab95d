"""`mcp`: the agent's commands over the Model Context Protocol."""

from pathlib import Path

import click

from reviewtool.base.errors import ReviewError
from reviewtool.cli.shared import review_options


@click.command()
@review_options
def mcp(start: Path, review_id: str | None) -> None:
    """Serve the agent's commands over MCP, on stdio.

    Your agent starts this. It needs the mcp extra.

    \b
    Example:
      claude mcp add reviewtool -- reviewtool mcp
    """
    try:
        from reviewtool.mcp_server.server import build_server
    except ImportError as error:
        if (error.name or "").partition(".")[0] not in ("mcp", "mcp_types", "anyio"):
            raise
        raise ReviewError(
            "`reviewtool mcp` needs version 2 of the MCP SDK, which is an optional extra. Install "
            "reviewtool again from its checkout with `pip install '.[mcp]'`, or add "
            "'mcp>=2.4,<3' to the Python environment that reviewtool runs in."
        ) from None
    build_server(start.resolve(), review_id).run("stdio")
