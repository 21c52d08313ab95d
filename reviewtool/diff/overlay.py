"""A wrapper that delegates to another `Contents`, so that a subclass can override a few methods."""

from collections.abc import Sequence

from reviewtool.diff.change import ANY_SUFFIX, Contents, FileDiff, Matches, Side, Suffix, Text


class Overlay(Contents):
    def __init__(self, under: Contents) -> None:
        self._under = under

    @property
    def roots(self) -> Sequence[str]:
        return self._under.roots

    @property
    def reach(self) -> str:
        return self._under.reach

    def text(self, file: FileDiff, side: Side) -> Text | None:
        return self._under.text(file, side)

    def data(self, file: FileDiff, side: Side) -> bytes | None:
        return self._under.data(file, side)

    def exists(self, path: str) -> bool:
        return self._under.exists(path)

    def as_diffed(self, file: FileDiff, side: Side) -> bytes | None:
        return self.data(file, side)

    def working_text(self, path: str) -> Text | None:
        return self._under.working_text(path)

    def peek(self, path: str) -> Text | None:
        return self._under.peek(path)

    def peek_data(self, path: str) -> bytes | None:
        return self._under.peek_data(path)

    def files_called(self, name: str) -> list[str]:
        return self._under.files_called(name)

    def files_naming(self, word: str) -> list[str]:
        return self._under.files_naming(word)

    def search(self, text: str, *, whole_word: bool, among: Suffix = ANY_SUFFIX) -> Matches:
        return self._under.search(text, whole_word=whole_word, among=among)
