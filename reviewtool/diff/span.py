"""What was edited between two states of a change, less what a rebase brought in from its base."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from reviewtool.base.cache import Cache
from reviewtool.diff.change import SPAN_MARK, Change, FileDiff, Side, Status, Text
from reviewtool.diff.compare import compare
from reviewtool.diff.merge import rebased
from reviewtool.diff.overlay import Overlay
from reviewtool.diff.patch.file_diffs import tree_order, version_of

FROM_BASE = "base"  # ends the version of a file that the earlier change did not hold
NOT_KEPT = "Its earlier text was not kept, so this is its whole change"
_LATER_NOT_KEPT = "It changed, but its text at that time was not kept"
_LEFT = "It is no longer part of the change"
_UNSEEN = "Only its mode, line ends or encoding changed"

# By version. A tuple of none is a file that did not change.
_compared: Cache[str, tuple[FileDiff, ...]] = Cache(
    200_000, lambda files: 10 + sum(file.added + file.removed for file in files)
)


def between(
    earlier: Change, later: Change, comparison: str = "", *, owns_base: bool = False
) -> Change:
    """The new side of each file is `later`'s, so its lines keep their numbers.

    With `owns_base` the work's own commits move the base, so what comes from there is shown.
    """
    edited = (step for step in _steps(earlier, later) if not step.is_plainly_same)
    steps = {step.path: replace(step, owns_base=owns_base) for step in edited}
    files = [file for step in steps.values() for file in step.as_files()]
    contents = _SpanContents(later, {file.path: steps[file.path] for file in files})
    return Change(tuple(sorted(files, key=tree_order)), contents, later.title, comparison)


@dataclass(frozen=True)
class _Step:
    """One file, which at least one of the two changes holds or names as a rename's source."""

    earlier: Change
    later: Change
    then: FileDiff | None
    now: FileDiff | None
    path: str
    owns_base: bool = False

    @property
    def is_plainly_same(self) -> bool:
        then, now = self.then, self.now
        if then and then.ids and not now and not self.is_renamed:  # as when it was merged
            return then.ids.new == self.later.contents.base_id(self.path)
        if not (then and now) or self.is_renamed:
            return False
        same_id = bool(then.ids and now.ids and then.ids.new == now.ids.new)
        return same_id or then.own_version == now.own_version

    @property
    def is_renamed(self) -> bool:
        """Not by the base, in which case neither change would call it a rename."""
        then, now = self.then, self.now
        is_bases = then and now and then.status == now.status == "modified"
        return bool(then and then.path != self.path and not is_bases)

    @property
    def same_base(self) -> bool:
        then, now = self.then, self.now
        is_same = then and now and then.ids and now.ids and then.ids.old == now.ids.old
        return self.owns_base or bool(is_same)

    def as_files(self) -> tuple[FileDiff, ...]:
        then, now = self.then, self.now
        if then is None and now and now.path == self.path:
            return (replace(now, version=f"{now.version}{SPAN_MARK}{FROM_BASE}"),)
        if then is None:
            return (self._under_old_name(),)
        if now is None:  # no version stands for a file outside the change
            today = self.text("new") or self.data("new")
            return self._compare(SPAN_MARK + version_of(then.version, self.path, today))
        version = f"{now.version}{SPAN_MARK}{version_of(then.version, then.path, self.owns_base)}"
        return _compared.get_or_make(f"{version} {self.path}", lambda: self._compare(version))

    def text(self, side: Side) -> Text | None:
        then, now, later = self.then, self.now, self.later
        if side == "new":
            return later.text(now, "new") if now else later.contents.peek(self.path)
        seen = then and self.earlier.text(then, "new")
        if seen and self.same_base:
            return seen
        base = later.text(now, "old") if now else self.text("new")
        if not (then and seen):
            return base if then is None or self._was_lost() else None
        first = self.earlier.text(then, "old")
        if first and base and first.complete and base.complete:
            return Text(rebased(first.lines, seen.lines, base.lines))
        return seen

    def data(self, side: Side) -> bytes | None:
        if side == "old" and self.then:
            return self.earlier.contents.data(self.then, "new")
        contents = self.later.contents
        return contents.data(self.now, side) if self.now else contents.peek_data(self.path)

    def _under_old_name(self) -> FileDiff:
        """The source of `now`, which has gone, or with no `now` a source that is back."""
        text = self.text("old" if self.now else "new")
        lines = text.lines if text else ()
        old, new = (lines, ()) if self.now else ((), lines)
        return FileDiff(
            self.path,
            "deleted" if self.now else "added",
            SPAN_MARK + version_of(self.path, old, new),
            added=len(new),
            removed=len(old),
            content="text" if text else "binary",
            load_hunks=lambda: compare(old, new),
        )

    def _was_lost(self) -> bool:
        then = self.then
        is_text = then and then.has_side("new") and then.content == "text"
        return bool(then and is_text and not self.earlier.text(then, "new"))

    def _compare(self, version: str) -> tuple[FileDiff, ...]:
        then, now = self.then, self.now
        assert then
        existed = then.has_side("new")
        exists = now.has_side("new") if now else self.later.contents.exists(self.path)
        old, new = self.text("old") if existed else None, self.text("new") if exists else None
        notes = [NOT_KEPT] if self._was_lost() else []
        has_lines = (old or notes or not existed) and (new or not exists)
        hunks = compare(old.lines if old else (), new.lines if new else ()) if has_lines else []
        status: Status = "modified" if existed == exists else "added" if exists else "deleted"
        status = "renamed" if existed and exists and self.is_renamed else status
        if status == "modified" and not hunks:
            if not existed or self._is_alike(has_lines=bool(has_lines) and not notes):
                return ()
            notes += [_UNSEEN] if has_lines and not notes else []
        if now and exists and new is None and now.content == "text":
            notes = [_LATER_NOT_KEPT]
        kinds = [line.kind for hunk in hunks for line in hunk.lines]
        file = replace(
            now or then,
            path=self.path,
            status=status,
            version=version,
            added=kinds.count("added"),
            removed=kinds.count("removed"),
            old_path=then.path if status == "renamed" else None,
            notes=(*notes, *([_LEFT] if exists and not now else [])),
            missing=("old",) if then.image_type and self.data("old") is None else (),
            is_whole=False,
            load_hunks=lambda: hunks,
        )
        return (file,)

    def _is_alike(self, *, has_lines: bool) -> bool:
        """Given that no line is known to differ."""
        then, now = self.then, self.now
        if then and now and then.ids and now.ids:
            is_bases = all(ids.old.startswith(f"{ids.mode} ") for ids in (then.ids, now.ids))
            return has_lines and not self.same_base and (is_bases or then.ids.mode == now.ids.mode)
        base = None if now else self.later.contents.base_id(self.path)
        if then and then.ids and base and not base.startswith(f"{then.ids.mode} "):
            return False
        if now and now.is_whole:  # its version is of its bytes
            return False
        if now:  # known by its size and time, and with no lines if it is binary
            has_lines = has_lines and bool((text := self.text("new")) and text.lines)
        return has_lines or (self.data("old") or b"") == self.data("new")


def _steps(earlier: Change, later: Change) -> Iterator[_Step]:
    gone = {file.path: file for file in earlier.files if file.path not in later.by_path}
    # A file that was renamed meanwhile still has its name in the base, or else its content.
    by_origin = {origin: file for file in gone.values() if (origin := _origin(file))}
    # One that the base has renamed still has its old side.
    by_old_side = {
        file.ids.old: file
        for file in gone.values()
        if file.status == "modified" and file.ids and not later.contents.exists(file.path)
    }
    moved_away = {file.old_path for file in earlier.files if file.status == "renamed"}
    for now in later.files:
        then = earlier.by_path.get(now.path)
        if then is None and now.status == "deleted" and now.path in moved_away:
            continue
        if then is None:
            old_side = now.ids.old if now.ids and now.status == "modified" else ""
            former = by_origin.get(_origin(now)) or by_old_side.get(old_side)
            then = gone.pop(former.path, None) if former else None
        yield _Step(earlier, later, then, now, now.path)
        # Git lists the source of a rename under no name of its own, and goes by likeness alone.
        if then and now.status == "renamed" and (source := now.old_path):
            if not (source in moved_away or source in earlier.by_path or source in later.by_path):
                yield _Step(earlier, later, None, now, source)
        elif then and now.status == "added" and (source := then.old_path) in moved_away:
            is_listed = source in earlier.by_path or source in later.by_path
            if source and not is_listed and later.contents.exists(source):
                yield _Step(earlier, later, None, None, source)
    for then in gone.values():
        is_undone = then.status == "renamed" and not later.contents.exists(then.path)
        path = (is_undone and then.old_path) or then.path
        yield _Step(earlier, later, then, None, then.path if path in later.by_path else path)


def _origin(file: FileDiff) -> str:
    if file.status in ("added", "copied"):
        return f"content {file.ids.new}" if file.ids else ""
    return f"path {file.old_path or file.path}"


class _SpanContents(Overlay):
    def __init__(self, later: Change, steps: dict[str, _Step]) -> None:
        super().__init__(later.contents)
        self.later, self.steps = later, steps

    def text(self, file: FileDiff, side: Side) -> Text | None:
        return self._step(file).text(side) if file.has_side(side) else None

    def data(self, file: FileDiff, side: Side) -> bytes | None:
        return self._step(file).data(side) if file.can_show(side) else None

    def _step(self, file: FileDiff) -> _Step:
        same = self.later.by_path.get(file.path)
        return self.steps.get(file.path) or _Step(self.later, self.later, same, same, file.path)
