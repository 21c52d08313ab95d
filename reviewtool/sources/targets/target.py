"""What a review is of: as asked for, and as stored."""

from dataclasses import dataclass, fields
from typing import Annotated, Any, Literal

from msgspec import Meta, ValidationError, convert

from reviewtool.base.errors import BadInput, ReviewError

Kind = Literal["branch", "uncommitted", "rev", "staged", "range", "commit", "pr", "patch", "plain"]
# It is handed to git, so it must not be able to pass for an option.
CommitId = Annotated[str, Meta(pattern=r"^[0-9a-f]+\Z")]
ReflogMark = tuple[int, ...]  # a move's second, and its place in that second; or nothing


@dataclass(frozen=True)
class TargetOptions:
    rev: str | None = None  # REV, A..B or A...B
    uncommitted: bool = False
    staged: bool = False
    commit: str | None = None
    pr: str | None = None  # "" for the branch's own
    patch: bytes | None = None
    patch_name: str | None = None
    plain: tuple[str, ...] = ()  # as typed
    paths: tuple[str, ...] = ()  # as typed, relative to the start folder
    untracked: bool = True

    def __post_init__(self) -> None:
        if len(chosen := self._chosen()) > 1:
            raise BadInput(f"{' and '.join(chosen)} each say what to review. Give only one.")
        if self.plain and (self.paths or not self.untracked):
            raise BadInput(
                "A file or folder that is reviewed whole takes neither paths after `--` nor "
                "--no-untracked. Name each path with --plain."
            )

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
            "--plain": bool(self.plain),
        }
        return [name for name, is_given in given.items() if is_given]


@dataclass(frozen=True)
class Target:
    """Stored in review.json, so a field keeps its name and meaning in every later release."""

    kind: Kind
    label: str = ""  # as typed or named, for people
    description: str = ""  # of a pull request
    branch: str | None = None  # checked out on opening; None if HEAD was detached
    base: CommitId | None = None  # on opening; None for the empty tree
    head: CommitId | None = None  # on opening; None before the first commit
    base_ref: str | None = None  # followed as it moves; for "branch", the default branch's name
    head_ref: str | None = None
    merge_base: bool = False  # compare from where the two sides parted
    paths: tuple[str, ...] = ()  # from the root; for "plain", absolute if outside it
    untracked: bool = True
    origin: str | None = None  # a pull request's URL, or a patch's digest
    uncommitted_paths: tuple[str, ...] = ()  # the first of those on opening
    reflog_mark: ReflogMark = ()  # HEAD's latest move on opening
    branch_mark: str | None = None  # tells `reviewed_branch` from a later one of its name
    head_ref_was: str | None = None  # when GitHub named `head`; "" if there was no such ref
    ended: str = ""  # of a pull request that is no longer open: "merged" or "closed"
    started_in: str = "."  # from the root; a plain review names its files from there
    typed_paths: tuple[str, ...] = ()  # a plain review's paths as they were given

    def __post_init__(self) -> None:
        if len(self.reflog_mark) not in (0, 2):
            raise ValueError("`reflog_mark` must hold two numbers")

    @property
    def reviewed_branch(self) -> str | None:
        """The one that a range ends on, or else the one checked out on opening."""
        ref = self.head_ref or ""
        return ref.removeprefix("refs/heads/") if ref.startswith("refs/heads/") else self.branch

    @property
    def needs_git(self) -> bool:
        return self.kind not in ("patch", "plain")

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


def stored_target(meta: dict[str, Any]) -> Target:
    """From a review's `review.json`. Fields that a later release added are passed over."""
    try:
        return convert(meta.get("target", {}), Target)
    except ValidationError as error:
        raise ReviewError(
            f"The target in review.json is damaged, or from a newer reviewtool: {error}. "
            "Upgrade, or start again with `reviewtool --fresh`."
        ) from None
