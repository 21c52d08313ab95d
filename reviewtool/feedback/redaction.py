"""The one redaction policy. It learns from every source before it rewrites any."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from reviewtool.base.credentials import MASK, PRIVATE_KEY
from reviewtool.feedback.secret_finder import is_secret_field, secrets_in, without_labelled

_SPREAD_CHARS = 6

_START = r"(?:(?<![\w.~-])|(?<=\\[nrt]))"
_SEGMENT = r"""[^\s"'`<>|,;:()\[\]]"""
# A word that holds a slash continues a path with spaces.
_PATH_REST = rf"{_SEGMENT}+(?: [\w.-]{{1,100}}[/\\]{_SEGMENT}+)*"
_DIAGNOSTIC = [
    (re.compile(r"""\b[a-zA-Z][\w+.-]{0,20}://[^\s"'<>]*[^\s"'<>.,;:)]"""), "[url]"),
    (re.compile(r"[\w.+%-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+"), "[email]"),
    (re.compile(r"""(?<=["'])(?:/|[A-Za-z]:\\)[^"'\n]{1,1000}(?=["'])"""), "[path]"),
    (re.compile(rf"""(?<=["'])~/[^"'\n]{{1,1000}}(?=["'])|{_START}~/{_PATH_REST}"""), "~/[path]"),
    # A route after its method stays.
    (re.compile(rf"{_START}(?<!GET )(?<!POST )(?<![\]/])(?:/|[A-Za-z]:\\){_PATH_REST}"), "[path]"),
]


class Redactor:
    def __init__(
        self, known: Iterable[str], sources: Iterable[Any], root: Path | None = None
    ) -> None:
        """`sources` are texts or parsed JSON. `root` is the repository's."""
        found = {secret for source in sources for secret in secrets_in(source)}
        secrets = {each for each in {*known, *found} if len(each) >= _SPREAD_CHARS}
        self._secrets = _spellings(secrets)
        self._home = _folder_pattern({str(Path.home()), str(Path.home().resolve())} - {"/"})
        # As it reads once the home folder has gone, since either may hold the other.
        self._root = _folder_pattern({self._home.sub("~", str(root or "/"))} - {"/", "~"})

    def content(self, text: str) -> str:
        """For the user's words and the review's records."""
        text = PRIVATE_KEY.sub(MASK, text.encode(errors="replace").decode())
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        return self._home.sub("~", without_labelled(text))

    def diagnostic(self, text: str) -> str:
        # Our own files and the repository's keep their names, or an error would be of no use.
        text = text.replace(str(Path(__file__).parents[1]) + "/", "reviewtool/")
        text = self._root.sub("[repository]", self.content(text))
        for pattern, label in _DIAGNOSTIC:
            text = pattern.sub(label, text)
        return text

    def record(self, value: Any) -> Any:
        """Works on parsed JSON, so that no escape hides a secret and the result is still JSON."""
        if isinstance(value, dict):
            return {
                self.content(name): MASK if is_secret_field(name) else self.record(each)
                for name, each in value.items()
            }
        if isinstance(value, list):
            return [self.record(each) for each in value]
        return self.content(value) if isinstance(value, str) else value


def _folder_pattern(names: Iterable[str]) -> re.Pattern[str]:
    """Matches only at path boundaries."""
    either = "|".join(map(re.escape, _spellings(names))) or "(?!)"
    return re.compile(rf"{_START}(?:{either})(?![\w-]|\.\w)")


def _spellings(texts: Iterable[str]) -> list[str]:
    """As it is, in JSON and in a URL. Longest first, since one may hold another."""
    spelled = {
        each
        for text in texts
        for each in (text, json.dumps(text)[1:-1], quote(text, safe="", errors="replace"))
    }
    return sorted(spelled, key=len, reverse=True)
