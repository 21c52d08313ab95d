"""Chooses the class that reads a review's diff. Each is imported lazily, for a fast start."""

from pathlib import Path

from reviewtool.sources.source import Source, TargetKeeper
from reviewtool.sources.targets.target import Target


def open_source(root: Path, target: Target, folder: Path, keeper: TargetKeeper) -> Source:
    """Returns the reader for `target`: git, a patch, a pull request or plain files.

    `folder` is where the review is stored.
    """
    if target.kind == "pr":
        from reviewtool.sources.pull_request_source import PullRequestSource

        return PullRequestSource(root, folder, keeper)
    if target.kind == "patch":
        from reviewtool.sources.patch_source import PatchSource

        return PatchSource(root, target, folder)
    if target.kind == "plain":
        from reviewtool.sources.plain.source import PlainSource

        return PlainSource(root, target)
    from reviewtool.sources.git_source import RepositorySource

    return RepositorySource(root, target, folder)
