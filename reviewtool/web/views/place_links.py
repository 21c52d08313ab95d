"""A link to some lines: into the diff if their file is in the change, and else into a peek."""

from dataclasses import dataclass

from reviewtool.diff.change import Change, Side
from reviewtool.web.dom_ids import file_id, line_id
from reviewtool.web.urls import url


@dataclass(frozen=True)
class PlaceLink:
    label: str
    attributes: dict[str, str]  # of its <a>


def place_link(change: Change, path: str, side: Side, line: int | None) -> PlaceLink:
    label = f"{path.rpartition('/')[2]}:{line}" if line else path
    if path in change.by_path:
        action = {"href": f"#{line_id(path, side, line)}", "data-jump": file_id(path)}
    else:
        action = {"href": "#", "data-sheet": url("peek", path=path, line=line)}
    return PlaceLink(label, {**action, "title": path})
