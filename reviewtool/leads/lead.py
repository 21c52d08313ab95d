"""Defines `Lead`, a warning about a risky edit, and merges similar warnings into one."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256

from reviewtool.base.text import counted
from reviewtool.diff.change import Side

_ITEMS_SHOWN = 3
# Same-titled warnings are merged, but those of these kinds only if there are more than _FEW.
_KEPT_APART = ("secret", "permissions", "security", "constant", "limit")
_FEW = 3


@dataclass(frozen=True)
class Lead:
    rule: str
    file: str
    line: int | None  # None if the warning is about the whole file
    side: Side
    summary: str  # the warning in one line, in the form "Heading: name"
    # Distinguishes this warning from others by the same rule in the same file.
    subject: str = field(default="", compare=False)
    note: str = field(default="", compare=False)  # the explanation that is shown in the diff
    # The risky code that was found. If it changes, a dismissed warning is shown again.
    evidence: str = field(default="", compare=False)
    # The message that the warning's "Fix this" button sends to the agent.
    fix: str = field(default="", compare=False)
    # The similar warnings that were merged into this one, if any.
    parts: tuple["Lead", ...] = field(default=(), compare=False)

    @property
    def place(self) -> str:
        line = f":{self.line}{' (old)' if self.side == 'old' else ''}" if self.line else ""
        return f"{self.file}{line}"

    @property
    def key(self) -> str:
        """The warning's id: unique in the change, and stable when the flagged value is edited."""
        digest = _digest(self.subject)
        return f"{self.rule}:{self.file}:{digest}" if self.subject else f"{self.rule}:{self.file}"

    @cached_property
    def digest(self) -> str:
        """A hash of the flagged code's text, which does not depend on its line number."""
        found = [part.digest for part in self.parts] or [
            self.evidence or self.subject + self.summary
        ]
        return _digest("\n".join((self.rule, self.file, *found)))

    @property
    def findings(self) -> tuple["Lead", ...]:
        return self.parts or (self,)

    def is_among(self, dismissed: Collection[str]) -> bool:
        """Whether the reviewer dismissed this warning or, if it is a merged one, all its parts."""
        if self.parts or not dismissed:
            return bool(dismissed) and all(part.is_among(dismissed) for part in self.parts)
        whole_file = replace(self, subject=" ".join([*self.subject.split(" ")[:2], ""]))
        return any(name in dismissed for name in (self.digest, self.key, whole_file.key))


def fold(findings: Sequence[Lead]) -> list[Lead]:
    """Replace each group of same-titled warnings with one, except small groups of some kinds."""
    groups: defaultdict[object, list[Lead]] = defaultdict(list)
    for each in findings:
        groups[_heading(each)].append(each)
    leads = []
    for each in findings:
        parts = groups[_heading(each)]
        if each.rule == "edited-move" or len(parts) <= (_FEW if each.rule in _KEPT_APART else 1):
            leads.append(each)
        elif each is parts[0]:
            leads.append(_folded(parts))
    return leads


def _heading(lead: Lead) -> tuple[str, str]:
    return lead.rule, lead.summary.partition(": ")[0]


def _folded(parts: list[Lead]) -> Lead:
    """Merge warnings. Quote only the first, as others may be in files kept secret from LLMs."""
    first, files = parts[0], len({part.file for part in parts})
    more = f"{len(parts) - 1:,} more in {counted(files, 'file') if files > 1 else 'this file'}"
    return replace(
        first,
        summary=f"{first.summary}, and {more}",
        note=f"{first.note or first.summary} And {more}.",
        parts=tuple(parts),
    )


def _digest(text: str) -> str:
    return sha256(text.encode("utf-8", "replace")).hexdigest()[:12]


def shortened(text: str, length: int = 48) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else f"{text[: length - 1]}…"


def listed(items: Iterable[str], length: int = 30) -> str:
    distinct = list(dict.fromkeys(items))
    shown = distinct[:_ITEMS_SHOWN]
    while len(shown) > 1 and len(", ".join(shown)) > length:
        shown.pop()
    rest = len(distinct) - len(shown)
    return ", ".join(shown) + (f" and {rest:,} more" if rest else "")
