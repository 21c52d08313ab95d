"""What to review: as given on the command line (`TargetOptions`), and as stored (`Target`)."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, ValidationError, convert, to_builtins

from reviewtool.base.errors import BadInput, ReviewError

TargetKind = Literal[
    "branch", "uncommitted", "rev", "staged", "range", "commit", "pr", "patch", "plain"
]
# Only hex digits are allowed, so that a stored id can never be read by git as an option.
CommitId = Annotated[str, Meta(pattern=r"^[0-9a-f]+\Z")]
ReflogMark = tuple[int, ...]  # (a reflog entry's Unix time, its position within that second)


class TargetOptions(Struct, frozen=True):
    rev: str | None = None  # the revision argument: REV, A..B or A...B
    uncommitted: bool = False
    staged: bool = False
    commit: str | None = None
    pr: str | None = None  # the --pr argument; "" means the current branch's pull request
    patch: bytes | None = None
    patch_name: str | None = None
    plain: tuple[str, ...] = ()  # the --plain paths, as typed
    paths: tuple[str, ...] = ()  # paths to limit the review to, as typed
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


class Target(Struct, frozen=True, omit_defaults=True):
    """Which commits or files a review covers. Saved in review.json, so never rename a field."""

    kind: TargetKind
    label: str = ""  # the displayed name of what is reviewed
    description: str = ""  # a pull request's description
    branch: str | None = None  # the branch when the review was opened; None if detached
    # The commit that the diff started from when the review was opened; None for the empty tree.
    base: CommitId | None = None
    head: CommitId | None = None  # the head commit when the review was opened, if there was one
    # The ref whose current commit the diff starts from. For kind "branch", a name such as "main".
    base_ref: str | None = None
    head_ref: str | None = None
    merge_base: bool = False  # whether to diff from the merge base, as A...B does
    # Limits the review to these paths: relative to the project's root, or absolute if outside it.
    paths: tuple[str, ...] = ()
    untracked: bool = True
    origin: str | None = None  # a pull request's URL, or a patch's digest
    uncommitted_paths: tuple[str, ...] = ()  # up to 50 files uncommitted when the review began
    reflog_mark: ReflogMark = ()  # HEAD's latest reflog entry when the review was opened
    branch_mark: str | None = None  # the branch's first reflog entry, to detect reuse of its name
    # The remote-tracking branch's commit when GitHub was last asked; "" if it had none.
    head_ref_was: str | None = None
    ended: str = ""  # "merged" or "closed", once a pull request is no longer open
    started_in: str = "."  # the folder where --plain was run, relative to the root
    typed_paths: tuple[str, ...] = ()  # the --plain arguments, as the user typed them

    def __post_init__(self) -> None:
        if len(self.reflog_mark) not in (0, 2):
            raise ValueError("`reflog_mark` must hold two numbers")

    @property
    def reviewed_branch(self) -> str | None:
        """Branch B for a review of A..B, or else the branch checked out when it was opened."""
        ref = self.head_ref or ""
        return ref.removeprefix("refs/heads/") if ref.startswith("refs/heads/") else self.branch

    @property
    def needs_git(self) -> bool:
        return self.kind not in ("patch", "plain")

    @property
    def is_partial(self) -> bool:
        """Whether some changed files may be left out of the review."""
        return bool(self.paths) or not self.untracked

    @property
    def reads_work_tree(self) -> bool:
        return self.kind in ("branch", "uncommitted", "rev")

    @property
    def follows_checkout(self) -> bool:
        """Whether the review follows the checked-out branch, as opposed to fixed commits."""
        return self.reads_work_tree or self.kind == "staged"

    def to_json(self) -> dict[str, Any]:
        return dict(to_builtins(self))


def stored_target(meta: dict[str, Any]) -> Target:
    """Parses the "target" field of review.json's content. Unknown fields are ignored."""
    try:
        return convert(meta.get("target", {}), Target)
    except ValidationError as error:
        raise ReviewError(
            f"The target in review.json is damaged, or from a newer reviewtool: {error}. "
            "Upgrade, or start again with `reviewtool --fresh`."
        ) from None
