"""Parses a Jupyter notebook into blocks, each with the line number of its text in the JSON."""

import json
import re
from base64 import b64encode
from collections.abc import Callable, Iterator
from hashlib import sha256
from typing import Any

from msgspec.structs import replace

from reviewtool.base import limits
from reviewtool.documents import Unrenderable
from reviewtool.documents.blocks import Block, CodeListing, Kind

_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_TEXTS = ("text", "text/plain", "traceback")
_BOOKKEEPING = ("execution_count", "id", "output_type")
_MOST_LINES = 500  # the most lines that are shown of one cell output
_MOST_CHARS = 1_000  # the most characters that are shown of one line of a cell output


class _String(str):
    line: int


class Notebook:
    """A parsed notebook. Its methods raise Unrenderable if the JSON is not a valid notebook."""

    def __init__(self, lines: tuple[str, ...]) -> None:
        self.bookkeeping: list[object] = []  # fields that are not displayed, such as cell ids
        numbers = (n for n, line in enumerate(lines, 1) for _ in _STRING.finditer(line))
        try:
            self._fields = _placed(json.loads("\n".join(lines), object_pairs_hook=_unique), numbers)
        except (ValueError, RecursionError):
            raise Unrenderable("it is not valid JSON") from None

    def blocks(self, markdown: Callable[[tuple[str, ...]], list[Block]]) -> Iterator[Block]:
        match self._fields:
            case {"cells": list(cells), **others}:
                for cell in cells:
                    yield from self._cell(cell, markdown)
                yield from self._details("metadata", others)
            case _:
                raise Unrenderable("it has no list of cells")

    def _cell(
        self, cell: object, markdown: Callable[[tuple[str, ...]], list[Block]]
    ) -> Iterator[Block]:
        match cell:
            case {"cell_type": _String() as kind, "source": source, **others} if _is_text(source):
                numbered = [(n, _shortened(text, limits.BLOCK_CHARS)) for n, text in _lines(source)]
            case _:
                raise Unrenderable("a cell has no type or no source")
        numbers, lines = [n for n, _ in numbered], [text for _, text in numbered]
        if kind == "markdown":
            for block in markdown(tuple(lines)):
                yield replace(block, first=numbers[block.first - 1], last=numbers[block.last - 1])
        else:
            listing = CodeListing(self._language() if kind == "code" else "", lines)
            first = numbers[0] if isinstance(source, str) and lines else _line_of(cell, "source")
            yield Block("fence", first, first, str(kind), listing=listing)
            for place, (n, text) in enumerate(numbered):
                yield Block("code", n, n, text, listing=listing, place=place, source=text)
        outputs = others.get("outputs")
        if isinstance(outputs, list) and all(isinstance(each, dict) for each in outputs):
            del others["outputs"]
            for output in outputs:
                yield from self._details("output", output)
        yield from self._details("metadata", others)

    def _language(self) -> str:
        match self._fields.get("metadata"):
            case {"language_info": {"name": str(name)}} | {"kernelspec": {"language": str(name)}}:
                return name.lower()
        return "python"

    def _details(self, kind: Kind, fields: dict[Any, Any]) -> Iterator[Block]:
        for name, value in fields.items():
            at = name.line
            if name in _BOOKKEEPING or (name, value) == ("name", "stdout"):
                self.bookkeeping.append(value)
            elif name in ("data", "metadata") and isinstance(value, dict):
                yield from self._details(kind, value)
            elif name.startswith("image/") and _is_text(value):
                data = "".join(value)
                data = b64encode(data.encode()).decode() if "svg" in name else "".join(data.split())
                text = f"{name}, {len(data) * 3 // 4:,} bytes ({_digest(data)})"
                yield Block(kind, at, at, text, pictures=(f"data:{name};base64,{data}",))
            elif name in _TEXTS and _is_text(value):
                lines = _lines(value, joiner="\n" if name == "traceback" else "")
                if len(lines) > _MOST_LINES:
                    lines[_MOST_LINES:] = [(lines[_MOST_LINES][0], _summary("".join(value)))]
                for n, text in lines:
                    yield Block(kind, n, n, _shortened(_COLOUR.sub("", text), _MOST_CHARS))
            else:
                text = "".join(value) if _is_text(value) and "/" in name else value
                written = f"{name}: {json.dumps(text, ensure_ascii=False)}"
                yield Block(kind, at, at, _shortened(written, _MOST_CHARS))


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        raise Unrenderable("a key stands twice in one object, and one would hide the other")
    return fields


def _placed(value: Any, numbers: Iterator[int]) -> Any:
    """Copy parsed JSON, tagging each string with its source line, taken from `numbers`."""
    if isinstance(value, dict):
        return {_placed(key, numbers): _placed(each, numbers) for key, each in value.items()}
    if isinstance(value, list):
        return [_placed(each, numbers) for each in value]
    if isinstance(value, str):
        value = _String(value.encode(errors="replace").decode())
        value.line = next(numbers)
    return value


def _line_of(fields: Any, name: str) -> int:
    return int(next(key.line for key in fields if key == name))


def _is_text(value: object) -> bool:
    return all(isinstance(each, str) for each in (value if isinstance(value, list) else [value]))


def _lines(value: _String | list[_String], joiner: str = "") -> list[tuple[int, str]]:
    """Split notebook text into lines, each with the JSON line on which it starts."""
    pieces = [value] if isinstance(value, str) else value
    numbers: list[int] = []
    is_open = False
    for piece in pieces:
        if text := piece + joiner:
            numbers += [piece.line] * (text.count("\n", 0, -1) + (not is_open))
            is_open = not text.endswith("\n")
    lines = joiner.join(pieces).replace("\r\n", "\n").split("\n")
    return list(zip(numbers, lines, strict=False))


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:60]} {_summary(text)}"


def _summary(text: str) -> str:
    return f"… {len(text):,} characters in all ({_digest(text)}), which Source shows"


def _digest(text: str) -> str:
    """A short hash, shown so that a change in truncated text or an image is still visible."""
    return sha256(text.encode()).hexdigest()[:12]
