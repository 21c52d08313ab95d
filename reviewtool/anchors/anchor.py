"""Where a comment points: as submitted (`Anchor`), as verified (`Stamp`) and now (`Position`)."""

from typing import Annotated, Any, Literal, Self

from msgspec import Struct
from pydantic import Field, ValidationInfo, field_validator, model_validator
from pydantic.json_schema import SkipJsonSchema

from reviewtool.base import limits
from reviewtool.base.fields import AnySpelling, AtMost, Integer, Model
from reviewtool.diff.change import Side

Kind = Literal["line", "text", "file", "area", "region"]
Grounding = Literal["ok", "ungrounded", "absent"]
Freshness = Literal["current", "moved", "outdated"]

EditState = Literal["original", "proposed", "neither"]

Path = Annotated[str, Field(min_length=1), AtMost(limits.PATH_CHARS)]
LineNumber = Annotated[Integer, Field(ge=1), AtMost(limits.LINE_NUMBER)]
Column = Annotated[Integer, Field(ge=0), AtMost(limits.LINE_NUMBER)]
Quote = Annotated[str, AtMost(limits.PROSE_CHARS)]
PageText = Annotated[str, AtMost(limits.PATH_CHARS)]
_ROUNDING = 1e-3


class Area(Model):
    """A box, in fractions of the image or page."""

    x: float = Field(ge=0, le=1)
    y: float = Field(ge=0, le=1)
    w: float = Field(gt=0, le=1)
    h: float = Field(gt=0, le=1)

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if max(self.x + self.w, self.y + self.h) > 1 + _ROUNDING:
            raise ValueError("reaches past the edge: x + w and y + h must be at most 1")
        return self


class Viewport(Model):
    """In CSS pixels."""

    width: Annotated[Integer, Field(ge=1), AtMost(100_000)]
    height: Annotated[Integer, Field(ge=1), AtMost(100_000)]


class Landmarks(Model):
    """Details of the HTML element that a comment is on, used to find it again after edits."""

    tag: Annotated[str, AtMost(limits.ID_CHARS)]
    before: PageText | None = None  # the page's text just before the element; None if ambiguous
    after: PageText | None = None
    twins: Column  # how many other HTML elements on the page have the same tag and text
    part: Area | None = None  # the part of the HTML element that the reviewer drew a box on


def _checked(description: str) -> Any:
    return Field(default=None, validate_default=True, description=description)


class Anchor(Model):
    """The place in the change that a comment or question is about, as submitted.

    Rules across fields are field validators, so that all problems are reported at once. Each sees
    only the fields above it, so the order of the fields matters.
    """

    kind: Annotated[Kind, AnySpelling] = "line"
    side: Annotated[Side, AnySpelling] = "new"
    quote: Quote | None = Field(default=None, description="Any part of the cited lines")
    from_line: LineNumber | None = _checked("The first cited line, counted from 1")
    to_line: LineNumber | None = _checked("The last cited line; from_line if left out")
    from_col: Column | None = _checked("For kind text: the first character, counted from 0")
    to_col: Column | None = _checked("For kind text: the character after the last")
    file: Path | None = _checked("Path from the repository root; null for the whole change")
    area: Area | None = _checked("For kinds area and region")
    url: PageText | None = Field(default=None, description="For kind region")
    selector: PageText | None = Field(default=None, description="For kind region: CSS")
    text: PageText | None = Field(default=None, description="For kind region: the element's text")
    viewport: Viewport | None = Field(default=None, description="For kind region")
    landmarks: SkipJsonSchema[Landmarks | None] = None

    @field_validator("text")
    @classmethod
    def _text_of_a_region(cls, text: str | None, info: ValidationInfo) -> str | None:
        if text is not None and info.data.get("kind", "region") != "region":
            raise ValueError("is only for kind region; did you mean body?")
        return text

    @field_validator("quote")
    @classmethod
    def _blank_is_none(cls, quote: str | None) -> str | None:
        return quote if quote and quote.strip() else None

    @field_validator("from_line")
    @classmethod
    def _line_or_quote(cls, line: int | None, info: ValidationInfo) -> int | None:
        if line is None and _cites_lines(info) and cls._lacks_quote(info):
            raise ValueError(
                'give from_line or a quote, or set "kind": "file" if it is about no lines'
            )
        return line

    @classmethod
    def _lacks_quote(cls, info: ValidationInfo) -> bool:
        return info.data.get("quote", "") is None

    @field_validator("to_line")
    @classmethod
    def _ordered_lines(cls, last: int | None, info: ValidationInfo) -> int | None:
        first: int | None = info.data.get("from_line")
        if last is None:
            return first
        if first is None and "from_line" in info.data and _cites_lines(info):
            raise ValueError("needs a from_line")
        if first is not None and last < first:
            raise ValueError(f"{last} comes before from_line {first}")
        return last

    @field_validator("to_col")
    @classmethod
    def _ordered_columns(cls, last: int | None, info: ValidationInfo) -> int | None:
        data = info.data
        if data.get("kind") != "text" or "from_col" not in data:
            return last
        first = data["from_col"]
        if (first is None) != (last is None):
            raise ValueError("give both from_col and to_col, or neither")
        if last is not None and data.get("from_line") == data.get("to_line") and last <= first:
            raise ValueError(f"{last} must be greater than from_col {first}")
        return last

    @field_validator("file")
    @classmethod
    def _file_if_cited(cls, file: str | None, info: ValidationInfo) -> str | None:
        cited = _cites_lines(info) and (info.data.get("from_line") or info.data.get("quote"))
        if file is None and (cited or info.data.get("kind") == "area"):
            raise ValueError("name the file that it cites")
        return file

    @field_validator("area")
    @classmethod
    def _area_if_boxed(cls, area: Area | None, info: ValidationInfo) -> Area | None:
        if area is None and info.data.get("kind") == "area":
            raise ValueError("kind area needs {x, y, w, h} as fractions of the image")
        return area

    def anchor_fields(self) -> dict[str, Any]:
        return self.model_dump(include=set(Anchor.model_fields))


def _cites_lines(info: ValidationInfo) -> bool:
    return info.data.get("kind") in ("line", "text")


class Stamp(Model):
    """The stored result of checking, on submission, that the place which a comment cites exists."""

    grounding: Grounding
    reason: str | None = None  # why the cited place could not be found, as a sentence
    repaired: bool = False
    kind: Kind = "line"
    file: str | None = None
    base_file: str | None = None  # the cited file's path before the change; None if it is new
    side: Side = "new"
    from_line: int | None = None
    to_line: int | None = None
    from_col: int | None = None
    to_col: int | None = None
    area: Area | None = None
    url: str | None = None
    selector: str | None = None
    text: str | None = None
    viewport: Viewport | None = None
    landmarks: Landmarks | None = None
    snapshot: str | None = None  # the SHA-256 of the stored copy of the cited file
    peeked: bool = False  # True if the cited file is not part of the change under review

    @model_validator(mode="after")
    def _placed_if_ok(self) -> Self:
        place = self.area if self.kind == "area" else self.from_line and self.to_line
        if self.grounding == "ok" and not (self.file and place):
            raise ValueError("an ok stamp needs a file, and lines or an area; leave the stamp out")
        return self


class Position(Struct, frozen=True):
    """A comment's current place in the code, or its original line numbers if its lines are gone."""

    stamp: Stamp
    freshness: Freshness = "current"
    file: str | None = None
    from_line: int | None = None
    to_line: int | None = None
    code: tuple[str, ...] = ()  # the text of the cited lines
    # For a suggested edit: whether the file now has the original text, the proposed or neither.
    edit: EditState | None = None
    outdated_by: str | None = None  # for a quiz question, names related code that was since edited

    @property
    def grounding(self) -> Grounding:
        return self.stamp.grounding

    @property
    def side(self) -> Side:
        return self.stamp.side

    @property
    def is_inline(self) -> bool:
        """Whether the comment can be shown at its lines or image area in the current diff."""
        return self.grounding == "ok" and self.freshness != "outdated" and self.stamp.kind != "file"
