"""Offers reviewtool's agent commands as Model Context Protocol (MCP) tools."""
