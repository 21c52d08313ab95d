"""What a review is of: as asked for, and as stored."""

from dataclasses import dataclass, fields
from typing import Any, Literal, get_args

from reviewtool.base.errors import BadInput, ReviewError

Kind = Literal["branch", "uncommitted", "rev", "staged", "range", "commit", "pr", "patch"]


@dataclass(frozen=True)
class TargetOptions:
    rev: str | None = None  # REV, A..B or A...B
    uncommitted: bool = False
    staged: bool = False
    commit: str | None = None
    pr: str | None = None  # "" for the branch's own
    patch: bytes | None = None
    patch_name: str | None = None
    paths: tuple[str, ...] = ()  # as typed, relative to the start folder
    untracked: bool = True

    def __post_init__(self) -> None:
        if len(chosen := self._chosen()) > 1:
            raise BadInput(f"{' and '.join(chosen)} each say what to review. Give only one.")

    @property
    def is_default(self) -> bool:
        return not self._chosen()

    def _chosen(self) -> list[str]:
        given = {
            "A revision": self.rev is not None,
            "--uncommitted": self.uncommitted,
            "--staged": self.staged,
            "--commit": self.commit is not None,
            "--pr": self.pr is not None,
            "--patch": self.patch is not None,
        }
        return [name for name, is_given in given.items() if is_given]


@dataclass(frozen=True)
class Target:
    """Stored in review.json, so a field keeps its name and meaning in every later release."""

    kind: Kind
    label: str = ""  # as typed or named, for people
    branch: str | None = None  # checked out on opening; None if HEAD was detached
    base: str | None = None  # on opening; None for the empty tree
    head: str | None = None  # on opening; None before the first commit
    base_ref: str | None = None  # followed as it moves; for "branch", the default branch's name
    head_ref: str | None = None
    merge_base: bool = False  # compare from where the two sides parted
    paths: tuple[str, ...] = ()  # from the root
    untracked: bool = True
    origin: str | None = None  # a pull request's URL, or a patch's digest
    uncommitted_paths: tuple[str, ...] = ()  # the first of those on opening
    reflog_mark: tuple[int, ...] = ()  # HEAD's latest move on opening: its second, its place in it

    @property
    def reads_work_tree(self) -> bool:
        return self.kind in ("branch", "uncommitted", "rev")

    @property
    def follows_checkout(self) -> bool:
        """Whether it is of the branch that is checked out, and not of fixed commits."""
        return self.reads_work_tree or self.kind == "staged"

    def to_json(self) -> dict[str, Any]:
        values = {field.name: (getattr(self, field.name), field.default) for field in fields(self)}
        return {
            name: list(value) if isinstance(value, tuple) else value
            for name, (value, default) in values.items()
            if value != default
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Target":
        if not isinstance(stored, dict) or stored.get("kind") not in get_args(Kind):
            raise _damaged("kind")
        values: dict[str, Any] = {}
        for field in fields(cls):
            if (value := stored.get(field.name)) is not None:
                if not _fits(field.name, field.default, value):
                    raise _damaged(field.name)
                values[field.name] = tuple(value) if isinstance(value, list) else value
        return cls(**values)


def _fits(name: str, default: object, value: object) -> bool:
    if name == "reflog_mark":
        return isinstance(value, list) and [type(part) for part in value] in ([], [int, int])
    if isinstance(default, tuple):
        return isinstance(value, list) and all(isinstance(part, str) for part in value)
    if name in ("base", "head"):
        return isinstance(value, str) and bool(value) and not value.strip("0123456789abcdef")
    return isinstance(value, bool if isinstance(default, bool) else str)


def _damaged(name: str) -> ReviewError:
    return ReviewError(
        f"The target's {name} in review.json is damaged, or from a newer reviewtool. "
        "Upgrade, or start again with `reviewtool --fresh`."
    )
