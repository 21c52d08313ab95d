"""Reads reviews to summarise them for the inbox, in a child process since a review may be huge."""

from pathlib import Path

from msgspec.structs import replace

from reviewtool.base.errors import ReviewError
from reviewtool.base.text import counted, printable
from reviewtool.inbox.summary import CodeSummary, Summary, fingerprint_of
from reviewtool.review.agent.shown import was_verdict_shown
from reviewtool.review.output.runs import overall
from reviewtool.review.pull_request.saved import read_saved
from reviewtool.review.pull_request.threads import unread_posts
from reviewtool.review.replaced import Lifetime, latest, lifetime_of
from reviewtool.review.review import Review
from reviewtool.review.rounds.spans import (
    changed_since_verdict,
    committed_as_approved,
    is_next_work,
)
from reviewtool.review.runs.evidence import Evidence
from reviewtool.review.runs.removal import delete_with_runs
from reviewtool.review.state.state import State
from reviewtool.review.waiting import Wait, Waiting, waiting
from reviewtool.sources.targets.identity import title_of
from reviewtool.store import data_folder
from reviewtool.store.catalogue import store_at
from reviewtool.store.folders import store_folder
from reviewtool.store.owned_logs import ReviewerLog

_NAME_CHARS = 200


def summarise(folders: list[Path]) -> list[Summary]:
    return list(map(_summary, folders))


def outline(data: Path, problem: str | None = None) -> Summary:
    id, origin = data_folder.id_of(data), data_folder.read_origin(data)
    root = Path(origin.root) if origin else data
    copy = str(store_folder(root) / "reviews" / id)
    return Summary(
        data=str(data),
        copy=copy,
        lifetime=Lifetime(str(root), id),
        fingerprint=fingerprint_of(str(data), copy, str(root)),
        title=_short(id),
        repository=_short(Path(origin.main_worktree).name.removesuffix(".git")) if origin else "",
        problem=problem and printable(problem),
    )


def read_code(data: Path, probe: str) -> CodeSummary:
    review = _review(data)
    state, change = review.state(), review.change()
    changed = [] if change.is_lost else changed_since_verdict(review, state, change) or []
    given = state.rounds[-1].given
    has_moved_on = bool(given and given.uncommitted and given.commit != change.head)
    committed = committed_as_approved(review, state, change) if changed else None
    is_changed = bool(changed) and not is_next_work(review, state, change, committed)
    runs = overall(Evidence(review, change))
    return CodeSummary(
        _verdict_seq(state),
        probe,
        change.added,
        change.removed,
        tests=runs.text if runs else "",
        grade=runs.grade if runs else "",
        is_changed=is_changed,
        is_head_approved=is_changed and committed is not None,
        is_committed=has_moved_on and not changed,
    )


def delete(data: Path) -> None:
    delete_with_runs(_review(data).store)


def _review(data: Path) -> Review:
    if (store := store_at(data)) is None:
        raise ReviewError(f"{data} does not say which worktree it is of. Remove that folder.")
    return Review(store.places.root, store)


def _summary(data: Path) -> Summary:
    # Fingerprint the log files before reading them, so that a concurrent write is noticed later.
    summary = outline(data)
    try:
        return _filled(summary, _review(data))
    except (ReviewError, OSError) as error:
        return replace(summary, problem=printable(str(error)))


def _filled(summary: Summary, review: Review) -> Summary:
    store, target, state = review.store, review.target, review.state()
    meta, origin = store.read_meta(), store.places.origin
    subject = _short(title_of(target, store.places.trusted))
    lifetime = lifetime_of(store)
    own = [log.read().last_seq for log in store.logs if isinstance(log, ReviewerLog)]
    unread = dict(unread_posts(read_saved(store), state))
    return replace(
        summary,
        title=_short(state.tour.title) if state.tour and state.tour.title else subject,
        subject=subject,
        lifetime=lifetime,
        updated_at=max(lifetime.written_at, latest(post.at for post in unread.values())),
        is_gone=review.is_gone,
        is_sample=bool(meta.get("sample")),
        is_offered=bool(state.items or state.tour or max(own) or (origin and origin.served)),
        verdict_seq=_verdict_seq(state),
        reviewer_seq=max(own),
        is_approved=state.verdict == "approved",
        order=None if was_verdict_shown(review) else state.then,
        from_logs=_with_threads(waiting(state), list(unread)),
        if_changed=_with_threads(waiting(state, is_changed=True), list(unread)),
        follows_checkout=target.follows_checkout or target.kind == "commit",
        head_ref=target.head_ref,
        plain_paths=target.paths if target.kind == "plain" else (),
    )


def _with_threads(found: Waiting, arrivals: list[int]) -> Waiting:
    if not arrivals:
        return found
    wait = Wait("thread", max(arrivals), f"{counted(len(arrivals), 'new comment')} on GitHub")
    return replace(found, for_reviewer=(*found.for_reviewer[:1], wait, *found.for_reviewer[1:]))


def _verdict_seq(state: State) -> int:
    given = state.rounds[-1].given
    return given.seq if given and state.verdict else -1


def _short(name: str) -> str:
    return printable(" ".join(name[:_NAME_CHARS].split()))
