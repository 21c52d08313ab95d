"""The operations on a code review, shared by the command line, the web page and the MCP server."""
