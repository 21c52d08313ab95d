from msgspec import Struct

from reviewtool.documents.comparison import DocumentComparison
from reviewtool.documents.sections import sections
from reviewtool.web.dom_ids import line_id


class OutlineLink(Struct, frozen=True):
    title: str
    depth: int
    target: str
    changed: bool


def outline_links(comparison: DocumentComparison, path: str) -> list[OutlineLink]:
    found = sections(comparison)
    top = min((section.level for section in found), default=1)
    is_new = not comparison.drafts["old"].blocks
    return [
        OutlineLink(
            title=section.title or "Untitled",
            depth=section.level - top,
            target=line_id(path, "new", section.line),
            changed=section.changed and not is_new,
        )
        for section in found
    ]
