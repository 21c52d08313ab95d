"""Reads the image files that an agent's Markdown refers to.

Only the agent's own commands call this. The server runs outside the agent's sandbox, so it must
never read a file that the agent names.
"""

import re
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import unquote

from reviewtool.base import limits
from reviewtool.base.errors import BadInput
from reviewtool.records.pictures import KINDS, Picture, picture_format

T = TypeVar("T")

_PROSE_FIELDS = ("summary", "body")
# Matches a Markdown image of a local file. Code spans and backslash escapes match too, so that
# image syntax inside them is skipped.
_IMAGE = re.compile(
    r"(?s)(?<!`)(?P<ticks>`++).*?(?<!`)(?P=ticks)(?!`)|\\."
    r"|!\[(?P<caption>(?:[^\[\]\n]|\[[^\[\]\n]{0,100}\]){0,500}+)\]\((?!<?(?:[a-z]+:|//))"
    r"""(?:(?:<(?P<spaced>[^<>\n]{1,4096})>"""
    r"""|(?P<path>(?:\\[()]|[^()"\n]|\([^()"\n]{0,200}\)){1,4096}+))(?: *"[^"\n]{0,500}")?\))?"""
)


def take_pictures(
    payload: T, folders: Sequence[Path], within: Sequence[Path] = ()
) -> tuple[T, list[bytes]]:
    """Returns the payload with each image path replaced by a hash, and the images' bytes.

    A relative path is looked up in `folders`. If `within` is given, files elsewhere are refused.
    """
    found: dict[str, bytes] = {}
    problems: dict[str, str] = {}

    def named(match: re.Match[str]) -> str:
        path = (match["spaced"] or match["path"] or "").strip()
        if not path and match["caption"] is not None:
            problems[match[0]] = f"{match[0]:.200}…: write the path as ![caption](<path>)"
        elif path and path not in found and path not in problems:
            if len(found) == limits.PICTURES:
                raise BadInput(f"Send at most {limits.PICTURES} pictures at once.")
            try:
                found[path] = _read(path, folders, within)
            except (ValueError, RuntimeError, OSError) as error:
                problems[path] = f"{path:.200}: {getattr(error, 'strerror', error)}"
        if not (data := found.get(path)):
            return match[0]
        caption = match["caption"].replace("[", "(").replace("]", ")")
        return str(Picture(caption, sha256(data).hexdigest()))

    def rewritten(value: Any, is_prose: bool) -> Any:
        if isinstance(value, dict):
            return {name: rewritten(each, name in _PROSE_FIELDS) for name, each in value.items()}
        if isinstance(value, list):
            return [rewritten(each, False) for each in value]
        is_sound = is_prose and isinstance(value, str) and len(value) <= limits.PROSE_CHARS
        return _IMAGE.sub(named, value) if is_sound and "![" in value else value

    result: T = rewritten(payload, True)
    if problems:
        raise BadInput("A picture was refused, and nothing was stored:", list(problems.values()))
    return result, list(found.values())


def _read(path: str, folders: Sequence[Path], within: Sequence[Path]) -> bytes:
    unescaped = re.sub(r"\\(?=[()])", "", unquote(path))
    spellings = [Path(each).expanduser() for each in (path, unescaped)]
    files = ((folder / each).resolve() for folder in folders for each in spellings)
    if (file := next((each for each in files if each.is_file()), None)) is None:
        raise ValueError("there is no such file")
    if within and not any(file.is_relative_to(each.resolve()) for each in within):
        raise ValueError(f"put it under {' or '.join(map(str, within))}")
    with file.open("rb") as opened:
        data = opened.read(limits.PICTURE_BYTES + 1)
    if picture_format(data) is None:
        raise ValueError(f"it is not a {KINDS} image")
    if len(data) > limits.PICTURE_BYTES:
        raise ValueError(f"it is over {limits.PICTURE_BYTES:,} bytes; make it smaller")
    return data
