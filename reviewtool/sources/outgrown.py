"""Tells when the reviewed work has been committed and new work needs a new review."""

from reviewtool.sources.git import Git, literal, split_z, status_of
from reviewtool.sources.resolver import uncommitted_paths
from reviewtool.sources.targets.checkout import Checkout, lineage_of
from reviewtool.sources.targets.pinned_base import own_commits
from reviewtool.sources.targets.target import Target


def is_outgrown(git: Git, target: Target, now: Checkout) -> bool:
    """Whether the reviewed edits were committed and more edits followed, needing a new review."""
    if target.kind not in ("uncommitted", "staged") or now.head in (None, target.head):
        return False
    if target.branch not in (None, now.branch) and git.commit(f"refs/heads/{target.branch}"):
        return False  # another branch is checked out, and the same review may continue on it
    commits = _commits_since_opening(git, target, now)
    edited = set(uncommitted_paths(git, target, now.head))
    waiting = set(target.uncommitted_paths)
    for place, (second, paths) in enumerate(commits, 1):
        waiting -= paths
        later = edited.union(*(paths for _, paths in commits[place:]))
        if (
            later
            and waiting.isdisjoint(later)
            and all(_written_since(git, second, p) for p in later)
        ):
            return True
    return False


def _commits_since_opening(git: Git, target: Target, now: Checkout) -> list[tuple[int, set[str]]]:
    """The time and paths of each local commit since the review was opened, oldest first."""
    own, _ = own_commits(git, target, lineage_of(git, target, now).branches)
    known = [f"^{target.head}"] if git.commit(target.head) else []
    options = ("-z", "-500", "--reverse", "--no-merges", "--name-only", "--no-renames")
    # Start each commit's header with a slash, to distinguish it from the file paths after it.
    command = ("log", *options, "--format=/%H %ct", "HEAD", *known, "--", *literal(target.paths))
    commits: list[tuple[int, set[str]]] = []
    paths: set[str] = set()
    for field in split_z(git.run(*command)):
        if field.startswith("/"):
            id, second = field[1:].split()
            paths = set()
            if id in own:
                commits.append((int(second), paths))
        else:
            paths.add(field.removeprefix("\n"))
    return commits


def _written_since(git: Git, second: int, path: str) -> bool:
    status = status_of(git, path)
    return status is None or status.st_mtime >= second
