"""Stores the browsers that are signed in to all reviews (paired), and issues one-time codes."""

import secrets
import time
from contextlib import suppress
from hashlib import sha256
from typing import NamedTuple

from msgspec import DecodeError, Struct, json
from msgspec.structs import replace

from reviewtool.inbox.host import Browser
from reviewtool.server.record import server_folder
from reviewtool.store.durable import StoreError, read_file, replace_file

CODE_SECONDS = 600
_FILE = "browsers.json"
_SEEN_SECONDS = 600  # "last seen" is updated at most this often, since each update writes the file
# Names to look for in a User-Agent header. The first match wins, since an iPhone also says "Mac"
# and Edge also says "Chrome".
_DEVICES = ("iPhone", "iPad", "Android", "Windows", "Mac", "Linux")
_PROGRAMS = {"Edg": "Edge", "Firefox": "Firefox", "FxiOS": "Firefox", "CriOS": "Chrome"}
_PROGRAMS |= {"Chrome": "Chrome", "Safari": "Safari"}


class Session(NamedTuple):
    """A browser's two secrets: `name`, which is part of its URLs, and the value of its `cookie`.

    Browsers send cookies to every port of a host. So the cookie is limited to paths under `name`,
    which a server on another port cannot guess.
    """

    name: str
    cookie: str

    @classmethod
    def for_link(cls, token: str) -> "Session":
        return cls(sha256(f"path {token}".encode(errors="replace")).hexdigest()[:24], token)

    @property
    def digest(self) -> str:
        return sha256(f"{self.name} {self.cookie}".encode(errors="replace")).hexdigest()


class _Pairings(Struct):
    by_digest: dict[str, Browser] = {}  # keyed by session hash, since an agent can read the file


class Browsers:
    def __init__(self) -> None:
        self._codes: dict[str, tuple[float, str | None]] = {}
        self._path = server_folder() / _FILE
        self._is_damaged = False
        try:
            self._paired = json.decode(read_file(self._path) or b"{}", type=_Pairings).by_digest
        except (DecodeError, StoreError):
            self._paired, self._is_damaged = {}, True

    @property
    def is_any_paired(self) -> bool:
        """Whether any browser is signed in. True if the saved list is corrupt, to fail closed."""
        return bool(self._paired) or self._is_damaged

    def all(self) -> list[Browser]:
        return list(self._paired.values())

    def new_code(self, key: str | None = None) -> str:
        """Issues a one-time code that signs a browser in to the review with id `key`, or to all."""
        now = time.time()
        self._codes = {code: held for code, held in self._codes.items() if held[0] > now}
        code = secrets.token_hex(16)
        self._codes[code] = now + CODE_SECONDS, key
        return code

    def redeem(self, code: str) -> tuple[bool, str | None]:
        """Uses up a code. Returns whether it was valid, and the key of its review, if any."""
        until, key = self._codes.pop(code, (0, None))
        return until > time.time(), key

    def pair(self, user_agent: str) -> Session:
        session, now = Session(secrets.token_hex(12), secrets.token_hex(20)), time.time()
        browser = Browser(secrets.token_hex(6), _name_of(user_agent), now, now)
        self._save({**self._paired, session.digest: browser})
        return session

    def find(self, session: Session) -> Browser | None:
        browser = self._paired.get(session.digest)
        if browser and time.time() - browser.seen_at > _SEEN_SECONDS:
            self._paired[session.digest] = replace(browser, seen_at=time.time())
            with suppress(StoreError):
                self._save(self._paired)
        return browser

    def remove(self, id: str) -> None:
        self._paired = {digest: each for digest, each in self._paired.items() if each.id != id}
        self._save(self._paired)

    def _save(self, paired: dict[str, Browser]) -> None:
        replace_file(self._path, json.encode(_Pairings(paired)))
        self._paired, self._is_damaged = paired, False


def _name_of(user_agent: str) -> str:
    program = next((name for mark, name in _PROGRAMS.items() if mark in user_agent), "A browser")
    device = next((name for name in _DEVICES if name in user_agent), None)
    return f"{program} on {device}" if device else program
