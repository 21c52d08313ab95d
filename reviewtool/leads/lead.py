"""A lead, and the shortening of what its summary quotes."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import sha256

from reviewtool.diff.change import Side

_ITEMS_SHOWN = 3
# What a list of each rule's leads is headed, from the most likely to be objected to.
RULE_TITLES: dict[str, str] = {
    "dependency": "Dependencies",
    "security": "Security",
    "permissions": "Permissions",
    "migration": "Migrations",
    "format": "Stored and sent data",
    "edited-move": "Edits in moved code",
    "test-deleted": "Deleted tests",
    "test-skipped": "Skipped tests",
    "assertion-removed": "Removed assertions",
    "assertion-changed": "Changed assertions",
    "error-swallowed": "Swallowed errors",
    "module-deleted": "Deleted modules",
    "export": "Exports",
    "side-effect": "Network, programs and files",
    "route": "Routes",
    "concurrency": "Locks, threads and tasks",
    "default": "Changed defaults",
    "constant": "Changed constants",
    "limit": "Limits and new defaults",
    "option": "Options",
    "signature": "Changed signatures",
    "condition": "Conditions",
    "behaviour": "Changed behaviour",
    "untested": "Untested changes",
    "ci": "CI changes",
    "check-silenced": "Silenced checks",
}


@dataclass(frozen=True)
class Lead:
    rule: str
    file: str
    line: int | None  # None when it is about the whole file
    side: Side
    summary: str  # plain text, on one line
    subject: str = field(default="", compare=False)  # tells it from its rule's others in the file
    sorts: tuple[str, ...] = field(default=(), compare=False)  # of each finding, if its rule says
    parts: tuple["Lead", ...] = field(default=(), compare=False)  # if it is folded across files

    @property
    def key(self) -> str:
        """Unique in a change. Records name a lead by it, so it never rests on wording or lines."""
        digest = sha256(self.subject.encode("utf-8", "replace")).hexdigest()[:12]
        return f"{self.rule}:{self.file}:{digest}" if self.subject else f"{self.rule}:{self.file}"


def shortened(text: str, length: int = 48) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else f"{text[: length - 1]}…"


def listed(items: Iterable[str], length: int = 44) -> str:
    distinct = list(dict.fromkeys(items))
    shown = distinct[:_ITEMS_SHOWN]
    while len(shown) > 1 and len(", ".join(shown)) > length:
        shown.pop()
    rest = len(distinct) - len(shown)
    return ", ".join(shown) + (f" and {rest:,} more" if rest else "")
