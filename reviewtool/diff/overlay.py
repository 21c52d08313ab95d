"""A wrapper that delegates to another `Contents`, so that a subclass can override a few methods."""

from typing import Any

from reviewtool.diff.change import Contents, FileDiff, Side


class Overlay:
    def __init__(self, under: Contents) -> None:
        self._under = under

    def __getattr__(self, name: str) -> Any:
        return getattr(self._under, name)

    def as_diffed(self, file: FileDiff, side: Side) -> bytes | None:
        data: bytes | None = self.data(file, side)
        return data
