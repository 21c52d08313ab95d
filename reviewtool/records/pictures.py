"""The Markdown for a stored picture: `![Caption](picture:DIGEST)`, with an optional box."""

import re
from collections.abc import Iterator

from msgspec import Struct
from pydantic import ValidationError

from reviewtool.anchors.anchor import Area

KINDS = "PNG, JPEG, GIF or WebP"
_SIGNATURES = {
    "png": rb"\x89PNG\r\n\x1a\n",
    "jpeg": rb"\xff\xd8\xff",
    "gif": rb"GIF8[79]a",
    "webp": rb"(?s)RIFF....WEBP",
}
_PERCENT = r"\d{1,3}(?:\.\d{1,2})?"
# Matches a stored picture's Markdown, with an optional highlighted box as #xywh=percent:X,Y,W,H.
PICTURE = re.compile(
    r"!\[(?P<caption>[^\[\]\n]{0,500})\]\(picture:(?P<digest>[0-9a-f]{64})"
    rf"(?:#xywh=percent:(?P<box>{_PERCENT}(?:,{_PERCENT}){{3}}))?\)"
)


class Picture(Struct, frozen=True):
    caption: str
    digest: str  # the SHA-256 hash under which the image is stored
    area: Area | None = None

    @classmethod
    def of(cls, match: re.Match[str]) -> "Picture":
        box = [round(float(each) / 100, 4) for each in re.findall(_PERCENT, match["box"] or "")]
        try:
            area = Area.model_validate(dict(zip("xywh", box, strict=True))) if box else None
        except ValidationError:
            area = None
        return cls(match["caption"], match["digest"], area)

    def __str__(self) -> str:
        sides = self.area.model_dump().values() if self.area else ()
        box = ",".join(f"{round(100 * each, 2):g}" for each in sides)
        return f"![{self.caption}](picture:{self.digest}{box and f'#xywh=percent:{box}'})"


def pictures_in(prose: str) -> Iterator[Picture]:
    return map(Picture.of, PICTURE.finditer(prose))


def with_pictures_named(prose: str) -> str:
    return PICTURE.sub(lambda match: f"(picture: {match['caption'] or 'no caption'})", prose)


def picture_format(data: bytes) -> str | None:
    """Return "png", "jpeg", "gif" or "webp", or None. SVG is left out: it can hold scripts."""
    return next((name for name, start in _SIGNATURES.items() if re.match(start, data)), None)
