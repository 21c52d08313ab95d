"""Resolves the command line's options to the commits or files to review, or raises BadInput."""

import os
from hashlib import sha256
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from reviewtool.base.errors import BadInput
from reviewtool.sources.diffing.changed_files import list_files
from reviewtool.sources.disk import Disk
from reviewtool.sources.git import Git, literal
from reviewtool.sources.targets.amended import commit_target
from reviewtool.sources.targets.branch_mark import branch_mark
from reviewtool.sources.targets.checkout import Checkout, current_checkout, reflog_mark
from reviewtool.sources.targets.comparison import Comparison, branch_tips, default_branch, unrelated
from reviewtool.sources.targets.shallow import DEEPEN, edge_commits, lacks_parents
from reviewtool.sources.targets.target import Target, TargetOptions

_REMEMBERED_PATHS = 50


def resolve_target(root: Path, start: Path, options: TargetOptions) -> Target:
    paths = _root_paths(root, start, options.paths)
    git = Git(root)
    if options.plain:
        from reviewtool.sources.plain.target import plain_target

        return plain_target(root, start, options.plain, _branch_if_any(git))
    if options.patch is not None:
        return _patch(git, options.patch, options.patch_name, paths)
    now = current_checkout(git)
    target = Target("uncommitted", branch=now.branch, head=now.head, paths=paths)
    if options.pr is not None:
        from reviewtool.sources.github.commits import pull_request_target
        from reviewtool.sources.github.gh import find_pull_request

        target = pull_request_target(git, target, find_pull_request(root, options.pr))
    elif options.commit is not None:
        head = _commit(git, options.commit)
        if lacks_parents(git, head):
            raise BadInput(
                f"The parent of {head[:7]} is not in this shallow clone, so what the commit "
                f"changed cannot be told. {DEEPEN}, or `git fetch --deepen 1`."
            )
        target = commit_target(git, target, head)
    elif options.rev and ".." in options.rev and not options.rev.startswith(":/"):
        target = _range(git, target, options.rev, now)
    elif options.staged:
        target = replace(target, kind="staged", reflog_mark=reflog_mark(git))
        staged = uncommitted_paths(git, target, now.head)
        target = replace(target, uncommitted_paths=tuple(staged[:_REMEMBERED_PATHS]))
    else:
        target = replace(target, untracked=options.untracked, reflog_mark=reflog_mark(git))
        target = _work_tree(git, target, options)
    _check_paths(git, target)
    return replace(target, branch_mark=branch_mark(git, target.reviewed_branch))


def uncommitted_paths(git: Git, target: Target, head: str | None) -> list[str]:
    side: Literal["index", "work-tree"] = "index" if target.kind == "staged" else "work-tree"
    comparison = Comparison(head or git.object_id("tree"), head, side, "", "")
    with list_files(git, comparison, target.paths, untracked=target.untracked) as listing:
        return [*(entry.path for entry in listing.entries), *listing.deferred]


def _work_tree(git: Git, target: Target, options: TargetOptions) -> Target:
    head = target.head
    if options.rev is not None:
        other = _commit(git, options.rev)
        if head is None or git.merge_base(other, head) is None:
            raise unrelated(git, options.rev, "HEAD")
        ref = _ref(git, options.rev)
        return replace(target, kind="rev", label=options.rev, base=other, base_ref=ref)
    if options.is_default and head and target.branch:
        name = default_branch(git, target.branch)
        if name and (base := git.merge_base(head, *branch_tips(git, name))):
            return replace(target, kind="branch", label=name, base=base, base_ref=name)
    edited = uncommitted_paths(git, target, head)
    if options.is_default and head and not edited and not lacks_parents(git, head):
        return replace(target, base=git.commit(f"{head}^"))
    return replace(target, base=head, uncommitted_paths=tuple(edited[:_REMEMBERED_PATHS]))


def _range(git: Git, target: Target, typed: str, now: Checkout) -> Target:
    dots = "..." if "..." in typed else ".."
    left, right = (name or "HEAD" for name in typed.split(dots, 1))
    if typed == dots:
        raise BadInput(f"{typed} names no revision. Write a range as A..B, or paths after `--`.")
    base, head = _commit(git, left), _commit(git, right)
    if dots == "..." and git.merge_base(base, head) is None:
        raise unrelated(git, left, right)
    own = f"refs/heads/{now.branch}" if now.branch and right in ("HEAD", "@") else None
    return replace(
        target,
        kind="range",
        label=typed,
        base=base,
        head=head,
        base_ref=_ref(git, left),
        head_ref=own or _ref(git, right),
        merge_base=dots == "...",
    )


def _patch(git: Git, data: bytes, name: str | None, paths: tuple[str, ...]) -> Target:
    from reviewtool.diff.patch.reader import parse_patch
    from reviewtool.sources.patch_source import sections_within

    name = None if name in (None, "", "-", "<stdin>") else name
    patch = parse_patch(data, name or "The patch")
    for path in paths:
        if not sections_within(patch, [path]):
            raise BadInput(f"The patch changes nothing in {path}. Check the spelling.")
    branch = _branch_if_any(git)
    return Target(
        "patch",
        label=Path(name).name if name else "patch",
        branch=branch,
        branch_mark=branch_mark(git, branch),
        paths=paths,
        origin=sha256(data).hexdigest(),
    )


def _branch_if_any(git: Git) -> str | None:
    ref = git.ask("symbolic-ref", "-q", "HEAD") if (git.root / ".git").exists() else None
    return ref and ref.removeprefix("refs/heads/")


def _commit(git: Git, name: str) -> str:
    if commit := git.commit(name):
        return commit
    way_out = "Check the spelling, or fetch it."
    if edge_commits(git):
        way_out += f" This clone is shallow. {DEEPEN} for the rest of its history."
    if name and Disk(git.root).exists(name):
        way_out = (
            f"To review only that path, put it after `--`: reviewtool serve -- {name}\n"
            f"To read it whole: reviewtool serve --plain {name}"
        )
    raise BadInput(f"{name!r:.100} is not a branch, tag or commit of this repository. {way_out}")


def _ref(git: Git, name: str) -> str | None:
    """The full ref of a branch or tag. None for a name like HEAD~2, which must stay fixed."""
    ref = None if name in ("HEAD", "@") else git.ask("rev-parse", "--symbolic-full-name", name)
    return ref if ref and ref.startswith("refs/") else None


def _root_paths(root: Path, start: Path, typed: tuple[str, ...]) -> tuple[str, ...]:
    paths = set()
    for name in typed:
        if "\0" in name:
            raise BadInput(f"{name!r:.100} is not a path.")
        path = Path(os.path.normpath(start.resolve() / name))
        # An absolute path may reach the root through a symlink.
        top = next((up for up in [*path.parents[::-1], path] if up.resolve() == root), None)
        if top is None:
            raise BadInput(f"{name} is outside {root}. Name a path inside it.")
        paths.add(path.relative_to(top).as_posix())
    return () if "." in paths else tuple(sorted(paths))


def _check_paths(git: Git, target: Target) -> None:
    """Refuses a path that does not exist, since a typo would otherwise show as "no changes"."""
    for path in target.paths:
        commits = [commit for commit in (target.base, target.head) if commit]
        if not Disk(git.root).exists(path) and not any(
            git.ask("ls-tree", commit, "--", *literal([path])) for commit in commits
        ):
            raise BadInput(
                f"There is no {path} here or in the commits compared. "
                "Check the spelling; paths are taken literally, without patterns."
            )
