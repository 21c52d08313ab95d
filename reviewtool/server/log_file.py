"""Sets up the server's log file, which is private, limited in size, and has secrets redacted."""

import logging
import os
import re
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler
from pathlib import Path

from reviewtool.base.text import printable
from reviewtool.server.token import stored_token
from reviewtool.store.durable import explained

LOG_NAME = "server.log"
LOG_BYTES = 500_000
_ENTRY_CHARS = 20_000
_IN_AN_ADDRESS = r"(?:(?<=token=)|(?<=pair=)|(?<=ticket=)|(?<=/s/))[^\s&'\"/]+"


class _Redacting(logging.Formatter):
    def __init__(self, folder: Path) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")
        self._folder = folder
        self._token: str | None = None

    def format(self, record: logging.LogRecord) -> str:
        # The log is opened before the link is issued, and stays open if the folder is moved.
        self._token = stored_token(self._folder) or self._token
        secrets = "|".join(filter(None, (self._token, _IN_AN_ADDRESS)))
        return printable(re.sub(secrets, "[hidden]", super().format(record)))[:_ENTRY_CHARS]


class _PrivateFile(RotatingFileHandler):
    def _open(self) -> TextIOWrapper:
        flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NOFOLLOW
        return os.fdopen(os.open(self.baseFilename, flags, 0o600), "a", encoding="utf-8")

    def handleError(self, record: logging.LogRecord) -> None:
        """Drops an entry that cannot be written. The base class would print it with its secrets."""


def log_handler(folder: Path) -> logging.Handler:
    with explained(folder / LOG_NAME):
        handler = _PrivateFile(folder / LOG_NAME, maxBytes=LOG_BYTES, backupCount=1)
    handler.setFormatter(_Redacting(folder))
    return handler


def start_logging(folder: Path) -> None:
    logging.basicConfig(handlers=[log_handler(folder)], level=logging.WARNING, force=True)
    logging.getLogger("reviewtool").setLevel(logging.INFO)
    logging.captureWarnings(True)
