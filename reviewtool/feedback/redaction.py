"""Removes secrets and private paths from a problem report.

A secret that is recognised in one place is masked everywhere else that it appears.
"""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from reviewtool.base.credentials import MASK, PRIVATE_KEY
from reviewtool.base.secret_finder import is_secret_field, secrets_in, without_labelled

_SPREAD_CHARS = 6

_START = r"(?:(?<![\w.~-])|(?<=\\[nrt]))"
_SEGMENT = r"""[^\s"'`<>|,;:()\[\]]"""
# Matches the rest of a path after "/" or "C:\". A space counts if a slash follows the next word.
_PATH_REST = rf"{_SEGMENT}+(?: [\w.-]{{1,100}}[/\\]{_SEGMENT}+)*"
_DIAGNOSTIC = [
    (re.compile(r"""\b[a-zA-Z][\w+.-]{0,20}://[^\s"'<>]*[^\s"'<>.,;:)]"""), "[url]"),
    (re.compile(r"[\w.+%-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+"), "[email]"),
    (re.compile(r"""(?<=["'])(?:/|[A-Za-z]:\\)[^"'\n]{1,1000}(?=["'])"""), "[path]"),
    (re.compile(rf"""(?<=["'])~/[^"'\n]{{1,1000}}(?=["'])|{_START}~/{_PATH_REST}"""), "~/[path]"),
    # An absolute path, unless it follows GET or POST and so is a URL's path.
    (re.compile(rf"{_START}(?<!GET )(?<!POST )(?<![\]/])(?:/|[A-Za-z]:\\){_PATH_REST}"), "[path]"),
]


class Redactor:
    def __init__(
        self, known: Iterable[str], sources: Iterable[Any], root: Path | None = None
    ) -> None:
        """Prepare to mask the `known` secrets, and any found in `sources` (text or JSON)."""
        found = {secret for source in sources for secret in secrets_in(source)}
        secrets = {each for each in {*known, *found} if len(each) >= _SPREAD_CHARS}
        self._secrets = _spellings(secrets)
        self._home = _folder_pattern({str(Path.home()), str(Path.home().resolve())} - {"/"})
        # The home folder is replaced by "~" first, so match the repository's path in that form.
        self._root = _folder_pattern({self._home.sub("~", str(root or "/"))} - {"/", "~"})

    def content(self, text: str) -> str:
        """Mask secrets and the home folder, but leave other paths and URLs."""
        text = PRIVATE_KEY.sub(MASK, text.encode(errors="replace").decode())
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        return self._home.sub("~", without_labelled(text))

    def diagnostic(self, text: str) -> str:
        # Make reviewtool's own paths relative, so that they stay readable in tracebacks.
        text = text.replace(str(Path(__file__).parents[1]) + "/", "reviewtool/")
        text = self._root.sub("[repository]", self.content(text))
        for pattern, label in _DIAGNOSTIC:
            text = pattern.sub(label, text)
        return text

    def record(self, value: Any) -> Any:
        """Redact each string in parsed JSON. In unparsed JSON, escapes could hide a secret."""
        if isinstance(value, dict):
            return {
                self.content(name): MASK if is_secret_field(name) else self.record(each)
                for name, each in value.items()
            }
        if isinstance(value, list):
            return [self.record(each) for each in value]
        return self.content(value) if isinstance(value, str) else value


def _folder_pattern(names: Iterable[str]) -> re.Pattern[str]:
    either = "|".join(map(re.escape, _spellings(names))) or "(?!)"
    return re.compile(rf"{_START}(?:{either})(?![\w-]|\.\w)")


def _spellings(texts: Iterable[str]) -> list[str]:
    spelled = {
        each
        for text in texts
        for each in (text, json.dumps(text)[1:-1], quote(text, safe="", errors="replace"))
    }
    return sorted(spelled, key=len, reverse=True)
