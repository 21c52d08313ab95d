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
        """Raises if an agent may have created `folder`'s repository, unless the user opened it."""
        if not shutil.which("git") or (root := repository_root(folder)) is None:
            return
        # Check the age of the .git folder that all worktrees share, since it holds the config.
        # `git rev-parse` is safe on an untrusted repository: it runs no program from that config.
        common = root / os.fsdecode(Git(root).run("rev-parse", "--git-common-dir")[:-1])
        is_undated = (root, common) not in self._dated
        is_younger = is_undated and self._is_younger(common) and not _was_served(root)
        if is_younger:
            distrust_repository(str(root))
        if os.path.lexists(root / ".git"):  # `is_new_repository` misses bare ones, so never cache
            self._dated.add((root, common))
        if is_younger or is_new_repository(str(root)):
            raise ReviewError(
                f"The repository {root} may have been made by an agent, and its git config could "
                "name a program. Ask the user to run `reviewtool serve` there in their terminal."
            )

    def _is_younger(self, git_folder: Path) -> bool:
        """Whether the repository is newer than this server, by ctime, which cannot be backdated."""
        # git rewrites `config` often, but writes `description` only when it creates a repository.
        files = [git_folder / "config", git_folder / "description"]
        return all(file.lstat().st_ctime > self._began for file in files if os.path.lexists(file))


def find_confined(start: Path, review_id: str | None, *, create: Create) -> Review:
    """Finds the review, but raises if it covers paths outside its root and was never opened.

    An agent could list any path in review.json, then read it by a tool that needs no approval.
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
    """Whether the user has opened a review of this repository (not an earlier one at this path)."""
    created = origin_of(root).created
    return any(o.served and o.repository and o.created == created for o in origins_for(root))
