"""What can be done with a review. The command line, the page and the MCP server all call this."""
