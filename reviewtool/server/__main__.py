"""The server's entry point. `client.py` runs it with the control socket as standard input."""

from reviewtool.server.main import main

main()
