"""A reference to lines of a file, used for "see also" links and a `locate` question's answer."""

from typing import Annotated, Any, Literal

from pydantic import Field, ValidationInfo, field_validator

from reviewtool.anchors.anchor import Anchor, LineNumber, Path, Quote
from reviewtool.base import limits
from reviewtool.base.fields import STORED, AnySpelling, AtMost, Model, when_sent
from reviewtool.diff.change import Side
from reviewtool.records.fields import not_blank


class Citation(Model):
    """Lines of a file, with a quote from them."""

    file: Path
    side: Annotated[Side, AnySpelling] = "new"
    quote: Annotated[Quote, when_sent(not_blank)] = Field(description="Any part of the lines")
    from_line: LineNumber | None = None
    to_line: LineNumber | None = None
    kind: Annotated[Literal["line"], AnySpelling] = "line"

    @field_validator("to_line")
    @classmethod
    def _ordered(cls, last: int | None, info: ValidationInfo) -> int | None:
        first = info.data.get("from_line", 0)
        if last is not None and (first is None or last < first):
            raise ValueError("needs a from_line that is not after it")
        return last

    def anchor(self) -> Anchor:
        return Anchor.model_validate(self.model_dump(), context=STORED)


See = Annotated[
    tuple[Citation, ...],
    AtMost(limits.SEE),
    Field(description="Further places to look, in any tracked file, changed or not"),
]


def as_list(given: Any) -> Any:
    return given if isinstance(given, list | tuple) else [given]


def with_file(citations: Any, file: Any) -> list[Any]:
    """Return the citations as a list, with `file` filled in on each that names no file."""
    return [
        {"file": file, **each} if isinstance(each, dict) and file else each
        for each in as_list(citations)
    ]
