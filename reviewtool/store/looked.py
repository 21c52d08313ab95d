"""What has been on the reviewer's screen. It is no log, so writing it wakes nobody."""

import json
from dataclasses import asdict, dataclass, field

from reviewtool.store.durable import read_file, replace_file
from reviewtool.store.store import Store

_NAME = "looked.json"


@dataclass(frozen=True)
class Looked:
    files: dict[str, str] = field(default_factory=dict)  # the version, by path
    leads: dict[str, str] = field(default_factory=dict)  # the summary, by key


def read_looked(store: Store) -> Looked:
    """If the file is missing or damaged, nothing has been seen."""
    try:
        stored = json.loads(read_file(store.folder / _NAME) or b"{}")
        return Looked({**stored["files"]}, {**stored["leads"]})
    except (ValueError, KeyError, TypeError, RecursionError):
        return Looked()


def add_looked(store: Store, more: Looked) -> None:
    with store.lock():
        before = read_looked(store)
        after = Looked(before.files | more.files, before.leads | more.leads)
        if after != before:
            replace_file(store.folder / _NAME, json.dumps(asdict(after)).encode(), durable=False)
