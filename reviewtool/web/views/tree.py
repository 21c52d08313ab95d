"""The changed files as folders, with what each holds."""

from collections import Counter
from dataclasses import dataclass

from reviewtool.base.text import counted, printable
from reviewtool.diff.change import FileDiff
from reviewtool.web.board import Board
from reviewtool.web.dom_ids import file_id

# In a longer list most files have no question, and saying so on each would hide those that do.
_FEW_FILES = 15


@dataclass(frozen=True)
class FileLabel:
    id: str
    path: str
    folder: str
    name: str
    status: str
    generated: bool
    added: int
    removed: int


def file_label(file: FileDiff) -> FileLabel:
    folder, _, name = printable(file.path).rpartition("/")
    id, path = file_id(file.path), file.path
    return FileLabel(id, path, folder, name, file.status, file.generated, file.added, file.removed)


@dataclass(frozen=True)
class Entry:
    file: FileLabel
    viewed: bool
    changed_since_viewed: bool
    holds: str


def entry(board: Board, file: FileDiff) -> Entry:
    cards = board.placement.by_file.get(file.path, ())
    kinds = Counter(
        card.item.kind
        for card in cards
        if (card.counts or card.item.kind != "question") and card.item.kind != "request"
    )
    questions = kinds.pop("question", 0)
    holds = [counted(questions, "question")] if questions else []
    holds += [counted(kinds.total(), "note")] if kinds else []
    if board.placement.questions and not holds and len(board.change.files) <= _FEW_FILES:
        holds = ["no question"]
    return Entry(
        file_label(file), board.is_viewed(file), board.changed_since_viewed(file), " · ".join(holds)
    )


@dataclass(frozen=True)
class Folder:
    name: str  # a folder that holds only a folder shares its row: "src/shop"
    folders: list["Folder"]
    entries: list[Entry]

    @property
    def segments(self) -> list[str]:
        return printable(self.name).split("/")

    @property
    def rows(self) -> int:
        return 1 + len(self.entries) + sum(folder.rows for folder in self.folders)


def root_folder(board: Board) -> Folder:
    return _folder("", [(file.path, entry(board, file)) for file in board.change.files])


def _folder(name: str, contents: list[tuple[str, Entry]]) -> Folder:
    inner: dict[str, list[tuple[str, Entry]]] = {}
    entries = []
    for path, each in contents:
        first, _, rest = path.partition("/")
        if rest:
            inner.setdefault(first, []).append((rest, each))
        else:
            entries.append(each)
    if name and len(inner) == 1 and not entries:
        ((only, inside),) = inner.items()
        return _folder(f"{name}/{only}", inside)
    return Folder(name, [_folder(*each) for each in inner.items()], entries)
