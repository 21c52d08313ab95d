"""Keeps the MCP server, which runs outside the agent's sandbox, out of the agent's repositories.

An agent can create a repository whose git config names a program, which git would then run.
"""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from reviewtool.base.errors import ReviewError
from reviewtool.base.new_repositories import (
    distrust_repository,
    is_new_repository,
    note_if_no_repository,
)
from reviewtool.review.lookup import Create, find_review
from reviewtool.review.review import Review
from reviewtool.sources.git import Git, repository_root
from reviewtool.store.data_folder import origins_for
from reviewtool.store.origin import origin_of


class RepositoryGuard:
    def __init__(self, start: Path) -> None:
        self._began = time.time()
        self._dated: set[tuple[Path, Path]] = set()
        with suppress(OSError):
            note_if_no_repository(str(start.resolve()))

    def check(self, folder: Path) -> None:
        """Raises ReviewError if `folder` is in a new repository that the user has not opened."""
        if not shutil.which("git") or (root := repository_root(folder)) is None:
            return
        # `git rev-parse` runs no program from the config. A new worktree shares the old config.
        common = root / os.fsdecode(Git(root).run("rev-parse", "--git-common-dir")[:-1])
        is_undated = (root, common) not in self._dated
        is_younger = is_undated and self._is_younger(common) and not _was_served(root)
        if is_younger:
            distrust_repository(str(root))
        if os.path.lexists(root / ".git"):  # a bare repository cannot be trusted, so check it again
            self._dated.add((root, common))
        if is_younger or is_new_repository(str(root)):
            raise ReviewError(
                f"The repository {root} may have been made by an agent, and its git config could "
                "name a program. Ask the user to run `reviewtool serve` there in their terminal."
            )

    def _is_younger(self, git_folder: Path) -> bool:
        """Whether the repository was created after the server started. A ctime cannot be forged."""
        # git rewrites `config` often, but writes `description` only when it creates a repository.
        files = [git_folder / "config", git_folder / "description"]
        return all(file.lstat().st_ctime > self._began for file in files if os.path.lexists(file))


def find_confined(start: Path, review_id: str | None, *, create: Create) -> Review:
    """Finds the review, but refuses it if only its review.json names a path outside its root.

    An agent can write that file, and the user is not asked about a tool call that only reads.
    """
    review = find_review(start, review_id, create=create)
    origin, target, root = review.store.places.origin, review.target, review.root
    is_outside = any(not (root / path).resolve().is_relative_to(root) for path in target.paths)
    if target.kind == "plain" and is_outside and not (origin and origin.served):
        raise ReviewError(
            f"Review {review.id} names a path outside {root}, and has not been opened. "
            "Call `serve` with that path in `plain`."
        )
    return review


def _was_served(root: Path) -> bool:
    """Whether a review of this very repository has been opened, which the user must allow."""
    created = origin_of(root).created
    return any(o.served and o.repository and o.created == created for o in origins_for(root))
