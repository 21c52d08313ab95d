"""Opens reviews and sums up changes, for the tests of sources."""

from reviewtool.review.lookup import open_review
from reviewtool.sources.targets.target import TargetOptions
from tests.support.repo import Repo

TEN = "".join(f"line {number}\n" for number in range(1, 11))


def opened(repo, **options):
    return open_review(repo.root, TargetOptions(**options)).review


def change_of(repo, **options):
    return opened(repo, **options).change()


def paths(change):
    return [file.path for file in change.files]


def edits(file):
    signs = {"added": "+", "removed": "-"}
    lines = (line for hunk in file.hunks for line in hunk.lines)
    return [signs[line.kind] + line.text for line in lines if line.kind in signs]


def with_colleague(repo):
    """Pushes to a new remote, and returns another clone of it."""
    remote, other = repo.root.parent / "remote.git", repo.root.parent / "colleague"
    repo.git("init", "-q", "--bare", str(remote))
    repo.git("remote", "add", "origin", str(remote))
    repo.git("push", "-qu", "origin", "main")
    repo.git("clone", "-q", str(remote), str(other))
    return Repo(other)


def push(colleague, files):
    colleague.commit(files, "Theirs")
    colleague.git("push", "-q")
