"""The command line: argument parsing and printing."""

import os
import sys

_SHARED_OPTIONS = ("-C", "--review")


def command_first(args: list[str]) -> list[str]:
    """Moves the subcommand ahead of any -C or --review, or inserts `serve` if there is none."""
    start = 0
    while start < len(args) and args[start].startswith(_SHARED_OPTIONS):
        start += 2 if args[start] in _SHARED_OPTIONS else 1
    shared, rest = args[:start], args[start:]
    if rest[:1] in (["--help"], ["-h"], ["--version"]):
        return rest
    if not rest or rest[0].startswith("-"):
        return ["serve", *args]
    return [rest[0], *shared, *rest[1:]]


def _open_closed_streams() -> None:
    """Opens /dev/null on any closed standard stream, so that no file reuses its descriptor."""
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:
            descriptor = os.open(os.devnull, os.O_RDWR)  # gets the lowest free number
            os.set_inheritable(descriptor, True)
            setattr(sys, name, os.fdopen(descriptor, "r" if name == "stdin" else "w"))


def main() -> None:
    _open_closed_streams()
    # Agents run a hook after every command, so hooks skip click, which is slow to import. Click
    # also exits with status 2 on a usage error, which an agent would read as "blocked".
    name, *arguments = command_first(sys.argv[1:])
    if name == "hook" and not {"-h", "--help"}.intersection(arguments):
        from reviewtool.hooks.entry import run

        run(arguments)
    else:
        from reviewtool.cli import group

        group.main()
