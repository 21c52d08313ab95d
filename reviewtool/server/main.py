"""Starts the server's main process, which accepts all connections."""

import asyncio
import gc
import logging
import os
import resource
import signal
import socket
import sys
from contextlib import suppress

from reviewtool.server.record import LOCK, server_folder
from reviewtool.store.durable import StoreError
from reviewtool.store.locks import holding

# The open-file limit to request. macOS defaults to 256, and each open review holds two lock files.
_OPEN_FILES = 4096
_ENDING_SECONDS = 10


def main() -> None:
    os.chdir(server_folder())
    gc.disable()  # importing creates no garbage, so collecting would only slow the start
    # Import before forking, so that every worker starts with these modules and shares their memory.
    from reviewtool.web.highlight.pool import lexer_parent

    with suppress(OSError):  # pages still work without syntax highlighting
        lexer_parent()
    # anyio would otherwise import its back end during the first request, in each process.
    import anyio._backends._asyncio  # noqa: F401

    import reviewtool.server.workers.worker  # noqa: F401
    from reviewtool.server.workers.forks import Forks

    gc.freeze()
    gc.enable()
    listener = socket.socket(fileno=os.dup(0))
    with open(os.devnull) as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
    forks = Forks(not_inherited=listener)

    from reviewtool.server.control import take_calls
    from reviewtool.server.front import Front
    from reviewtool.server.log_file import start_logging
    from reviewtool.store import data_folder

    data_folder.make()
    start_logging(server_folder())
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, _OPEN_FILES)), hard))

    async def run() -> None:
        front = Front(forks)
        await front.start()
        await take_calls(front, listener)
        # If the shutdown hangs, SIGALRM kills this process so that the next server can start.
        signal.alarm(_ENDING_SECONDS)
        await front.end()
        logging.shutdown()
        # Exit without Python's clean-up. A client treats its closed connection as proof that this
        # process has ended, so the two must happen together.
        os._exit(0)

    busy = StoreError("The last server has not ended.")
    with holding(server_folder() / LOCK, _ENDING_SECONDS + 5, busy):
        try:
            asyncio.run(run())
        except Exception:
            logging.getLogger(__name__).exception("The server failed")
            sys.exit(1)
