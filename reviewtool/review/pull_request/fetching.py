"""Fetches a review's pull request from GitHub, and saves the result."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress

from msgspec.structs import replace

from reviewtool.base.errors import ReviewError
from reviewtool.diff.change import UNKNOWN_LINE, Text
from reviewtool.review.pull_request.attempts import settle
from reviewtool.review.pull_request.saved import Fetched, ThreadPlace, editing, read_saved
from reviewtool.review.review import Review
from reviewtool.sources.git import Git
from reviewtool.sources.github import reading
from reviewtool.sources.github.commits import fetch_commits, fetch_if_possible
from reviewtool.sources.github.finding import pull_request_of
from reviewtool.sources.github.gh import NoPullRequest, PullRequest
from reviewtool.sources.github.reading import Thread, hunk_lines
from reviewtool.sources.history import CommitReader
from reviewtool.store.durable import StoreError, add_file, explained
from reviewtool.store.folders import THREAD_SNAPSHOTS
from reviewtool.store.locks import holding

_WAIT_SECONDS = 120


def may_have_one(review: Review) -> bool:
    """Whether the review may have a pull request: it was opened from one, or has a git remote."""
    target = review.target
    return target.kind == "pr" or (target.needs_git and bool(Git(review.root).ask("remote")))


def one_at_a_time(review: Review) -> AbstractContextManager[None]:
    """A lock to hold around GitHub calls, so that an old response never replaces a newer one."""
    busy = StoreError("GitHub is still being asked about this review. Try again in a moment.")
    return holding(review.store.places.trusted / "github.lock", _WAIT_SECONDS, busy)


def poll(review: Review) -> bool:
    """Fetches the pull request, and returns whether it is open. Errors are saved, not raised."""
    with suppress(ReviewError):
        if not review.is_gone and may_have_one(review):
            with one_at_a_time(review):
                fetch(review)
    fetched = read_saved(review.store).fetched
    return bool(fetched and not fetched.pull_request.ended)


def fetch(review: Review) -> Fetched:
    """Fetches and saves the pull request. The caller must hold the `one_at_a_time` lock."""
    try:
        fetched = _ask(review, read_saved(review.store).fetched)
    except ReviewError as error:
        with editing(review.store) as saved:
            has_none = isinstance(error, NoPullRequest) or saved.fetched is None
            last = None if has_none else saved.fetched
            saved.fetched = last and replace(last, problem=str(error))
        raise
    with editing(review.store) as saved:
        saved.fetched = fetched
        settle(saved, fetched)
    return fetched


def _ask(review: Review, before: Fetched | None) -> Fetched:
    root, git = review.root, Git(review.root)
    found = pull_request_of(root, review.target, before.pull_request.url if before else "")
    conversation = reading.conversation(root, found)
    base, places, checks = "", {}, tuple[reading.Check, ...]()
    if before and before.base and _commits_of(before.pull_request) == _commits_of(found):
        base, places, checks = before.base, dict(before.places), before.checks
    with suppress(ReviewError):  # if the fetch fails, threads are located by GitHub's diff excerpts
        base = base or fetch_commits(git, found)[1]
    with suppress(ReviewError):
        checks = reading.checks(root, found)
    unplaced = [each for each in conversation.threads if each.id not in places]
    places |= _ThreadLocator(review, found, base).place_all(unplaced)

    # Number new posts in order of arrival, to track which are unread. The user's own posts, and
    # those older than the review, get 0, which means already read.
    began = str(review.store.read_meta().get("created_at"))
    known, last = (before.arrivals, before.last_arrival) if before else ({}, 0)
    arrivals = {}
    posts = (post for thread in conversation.threads for post in thread.posts)
    for post in sorted(posts, key=lambda each: each.at):
        if post.id in known or post.is_own or (before is None and post.at < began):
            arrivals[post.id] = known.get(post.id, 0)
        else:
            arrivals[post.id] = last = last + 1
    return Fetched(found, conversation, base, places, arrivals, last, checks)


def _commits_of(pull_request: PullRequest) -> tuple[str, ...]:
    return pull_request.url, pull_request.head, pull_request.base, pull_request.base_branch


class _ThreadLocator:
    """Finds each GitHub thread's lines, and saves that version of the file to track later edits."""

    def __init__(self, review: Review, pull_request: PullRequest, base: str) -> None:
        self._git = Git(review.root)
        self._history = CommitReader(self._git)
        self._folder = review.store.places.trusted / THREAD_SNAPSHOTS
        self._pull_request = pull_request
        self._base = base

    def place_all(self, threads: list[Thread]) -> dict[str, ThreadPlace]:
        by_commit: dict[str, list[Thread]] = defaultdict(list)
        for thread in threads:
            if thread.lines or thread.original_lines:
                is_current = thread.lines and self._base
                commit = self._pull_request.head if is_current else thread.original_commit
                by_commit[commit].append(thread)
        if self._base:  # fetch the threads' commits by id, as a force-push leaves them on no branch
            fetch_if_possible(self._git, self._pull_request, list(by_commit))
        return {id: place for each in by_commit.items() for id, place in self._place(*each)}

    def _place(self, commit: str, threads: list[Thread]) -> Iterator[tuple[str, ThreadPlace]]:
        head, history = self._pull_request.head, self._history
        is_there = self._base and self._git.commit(commit)
        base = (is_there and self._git.merge_base(commit, self._base)) or ""
        former = {new: old for old, new in history.renames(base, commit).items()} if base else {}
        paths = {each.path or "" for each in threads}
        texts = {
            "new": history.texts(commit, paths) if base else {},
            "old": history.texts(base, {former.get(each, each) for each in paths}) if base else {},
        }
        for thread in threads:
            path = thread.path or ""
            old_path = former.get(path, path)
            text = texts[thread.side].get(old_path if thread.side == "old" else path)
            lines = (commit == head and text and thread.lines) or thread.original_lines
            if lines and (text := text or _text_in_hunk(thread)) and lines[1] <= len(text.lines):
                self._keep(text)
                base_file = old_path if old_path in texts["old"] else None
                yield thread.id, ThreadPlace(text.digest, *lines, base_file)

    def _keep(self, text: Text) -> None:
        if not (path := self._folder / text.digest).exists():
            with explained(path):  # no `parents=True`: it would recreate a deleted review
                self._folder.mkdir(mode=0o700, exist_ok=True)
            add_file(path, text.encode(), durable=False)


def _text_in_hunk(thread: Thread) -> Text:
    shown = hunk_lines(thread.hunk, thread.side)
    numbers = range(1, max(shown, default=0) + 1)
    lines = tuple(shown[n].text if n in shown else UNKNOWN_LINE for n in numbers)
    return Text(lines, complete=False)
