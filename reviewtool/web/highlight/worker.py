"""The processes that run Pygments. This is run as a script, and imports nothing of reviewtool.

It forks a child for each socket that it is sent. A child reads marshalled requests from its socket,
and answers each with batches of styled lines and then None.
A styled line has one character for each piece, whose code is `length * 8 + class`.
"""

import marshal
import os
import signal
import socket
import sys
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache
from itertools import islice
from typing import Any

CLASSES = ("", "k", "s", "c", "n", "f", "t", "a")
# If lexing this many lines takes more CPU seconds than this, the rest of the file stays plain.
_BATCH_LINES, _BATCH_SECONDS = 50, 1.0
_OPEN_FILES = 4
# These lexers are compiled before any child is forked. They are common, and the slowest to compile.
_PRELOADED = ("python", "typescript")

_CLASS_OF_TOKEN = {
    "Comment": "c",
    "Comment.Preproc": "k",
    "Comment.PreprocFile": "s",
    "Generic.Heading": "k",
    "Generic.Subheading": "k",
    "Keyword": "k",
    "Keyword.Constant": "n",
    "Keyword.Type": "t",
    "Literal.Date": "n",
    "Literal.Number": "n",
    "Literal.String": "s",
    "Name.Attribute": "a",
    "Name.Builtin": "t",
    "Name.Class": "t",
    "Name.Constant": "n",
    "Name.Decorator": "a",
    "Name.Entity": "n",
    "Name.Exception": "t",
    "Name.Function": "f",
    "Name.Tag": "a",
    "Operator.Word": "k",
}


def fork_on_demand() -> None:
    """Forks for each socket sent to stdin. Only the child returns, with that socket as stdio."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # the system then reaps the children
    orders = socket.socket(fileno=os.dup(0))
    while descriptors := socket.recv_fds(orders, 1, 1)[1]:
        if os.fork() == 0:
            orders.close()
            os.dup2(descriptors[0], 0)
            os.dup2(descriptors[0], 1)
            return
        os.close(descriptors[0])
    sys.exit()


def serve() -> None:
    open_files: dict[str, tuple[Iterator[str], int]] = {}
    while True:
        try:
            key, language, name, stretches, start, stop = marshal.load(sys.stdin.buffer)
        except EOFError:
            return
        lines, done = open_files.pop(key, (None, 0))
        if lines is None or done > start:
            lines, done = _styled(_lexer(language, name), stretches), 0
        while done < stop:
            _die_after(_BATCH_SECONDS)
            batch = list(islice(lines, min(_BATCH_LINES, stop - done)))
            if not batch:
                break
            _send(batch[max(0, start - done) :])
            done += len(batch)
        else:
            open_files[key] = lines, done
        _die_after(0)
        _send(None)
        if len(open_files) > _OPEN_FILES:
            del open_files[next(iter(open_files))]


def _send(message: list[str] | None) -> None:
    sys.stdout.buffer.write(marshal.dumps(message))
    sys.stdout.buffer.flush()


def _die_after(seconds: float) -> None:
    """Has the kernel kill this process after `seconds` of CPU time, or cancels that for 0.

    A signal works even inside a slow regex. CPU time is used so that a busy machine does not make a
    normal file time out.
    """
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_PROF, seconds)


def _lexer(language: str | None, name: str) -> Any:
    from pygments.lexers import get_all_lexers, get_lexer_by_name

    # Pygments' own lookup by file name is slow, since it compiles every pattern and loads plugins.
    for _, aliases, patterns, _ in get_all_lexers(plugins=False):
        fits = language in aliases if language else any(_matches(name, p) for p in patterns)
        if aliases and fits:
            return get_lexer_by_name(aliases[0])
    return None


def _matches(name: str, pattern: str) -> bool:
    if "[" in pattern or "*" in pattern[1:]:
        return fnmatchcase(name, pattern)
    return name.endswith(pattern[1:]) if pattern.startswith("*") else name == pattern


def _styled(lexer: Any, stretches: list[str]) -> Iterator[str]:
    for source in stretches if lexer else ():
        remaining = source.count("\n")
        try:
            for line in _styled_stretch(lexer, source):
                remaining -= 1
                yield line
        except Exception:  # if a lexer crashes, the remaining lines stay plain
            pass
        yield from [""] * remaining


def _styled_stretch(lexer: Any, source: str) -> Iterator[str]:
    pieces: list[int] = []
    offset = 0
    # Unlike get_tokens, this does not strip blank lines, expand tabs or drop a byte order mark.
    for _, token, value in lexer.get_tokens_unprocessed(source):
        if not source.startswith(value, offset):
            return
        offset += len(value)
        style = _style(token, source.startswith("(", offset))
        for index, part in enumerate(value.split("\n")):
            if index:
                yield "".join(map(chr, pieces))
                pieces = []
            if pieces and pieces[-1] % len(CLASSES) == style:
                pieces[-1] += len(part) * len(CLASSES)
            elif part:
                pieces.append(len(part) * len(CLASSES) + style)


@cache
def _style(token: tuple[str, ...], is_called: bool) -> int:
    if is_called and token in (("Name",), ("Name", "Other")):
        return CLASSES.index("f")
    names = (".".join(token[:size]) for size in range(len(token), 0, -1))
    return CLASSES.index(next((_CLASS_OF_TOKEN[n] for n in names if n in _CLASS_OF_TOKEN), ""))


if __name__ == "__main__":
    sys.path.append(sys.argv[1])
    for preloaded in _PRELOADED:
        _lexer(preloaded, "")
    fork_on_demand()
    serve()
