"""The command line: argument parsing and printing."""

import sys


def main() -> None:
    # Agents run a hook after every command, so hooks skip click, which is slow to import. Click
    # also exits with status 2 on a usage error, which an agent would read as "blocked".
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"}.intersection(sys.argv):
        from reviewtool.hooks.entry import run

        run(sys.argv[2:])
    else:
        from reviewtool.cli import group

        group.main()
