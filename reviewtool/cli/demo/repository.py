"""Makes the repositories and reviews of the demo."""

import os
import subprocess
from pathlib import Path

from reviewtool.base.errors import ReviewError
from reviewtool.review.lookup import open_review
from reviewtool.review.review import Review
from reviewtool.sources.targets.target import TargetOptions


def start_repository(root: Path, message: str, branch: str) -> None:
    """Commits what is in `root` on main, and switches to a new branch."""
    git(root, "init", "--template=", "--initial-branch=main")
    with (root / ".git" / "config").open("a") as config:
        config.write("[user]\nname = Sample\nemail = sample@example.invalid\n")
        config.write(f"[core]\nexcludesFile = {os.devnull}\nattributesFile = {os.devnull}\n")
    git(root, "add", ".")
    git(root, "commit", f"--message={message}")
    git(root, "switch", "--create", branch)


def open_sample(root: Path, options: TargetOptions) -> Review:
    """Opens a review marked as a sample, which labels its page and turns off notifications."""
    review = open_review(root, options).review
    review.store.update_meta(sample=True)
    return review


def git(root: Path, *args: str) -> None:
    # Ignore the user's git config, whose hooks or commit signing could make these commands fail.
    env = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    try:
        done = subprocess.run(["git", *args], cwd=root, env=env, capture_output=True, text=True)
    except FileNotFoundError:
        raise ReviewError("git is not on PATH. Install git and try again.") from None
    if done.returncode:
        raise ReviewError(f"git could not make the sample: {done.stderr.strip()}")
