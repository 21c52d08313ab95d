"""Checks that the lines cited by an agent's comment, suggestion or question exist in the code."""

from collections.abc import Iterable, Iterator, Mapping

from msgspec import Struct

from reviewtool.anchors.anchor import Anchor, Stamp
from reviewtool.anchors.elsewhere import ground_anywhere
from reviewtool.anchors.grounding import Grounded, ground
from reviewtool.diff.change import Change
from reviewtool.review.layout.locator import ground_annotation
from reviewtool.review.output.item_json import Json, describe_grounding, describe_stamp


class Claims(Struct, frozen=True):
    own: Grounded
    targets: tuple[Grounded, ...]
    see: tuple[Grounded, ...]

    @classmethod
    def of(cls, item: Anchor, change: Change) -> "Claims":
        return cls(
            ground_annotation(item, change),
            tuple(ground(each.anchor(), change) for each in getattr(item, "target", ())),
            tuple(ground_anywhere(each.anchor(), change) for each in getattr(item, "see", ())),
        )

    @property
    def see_stamps(self) -> tuple[Stamp, ...]:
        return tuple(each.stamp for each in self.see)


def every_grounding(claims: Iterable[Claims]) -> Iterator[Grounded]:
    return (each for claim in claims for each in (claim.own, *claim.targets, *claim.see))


def cited_files(item: Anchor) -> list[str]:
    further = (*getattr(item, "target", ()), *getattr(item, "see", ()))
    return [*([item.file] if item.file else []), *(each.file for each in further)]


def grounding_report(name: str, stamps: Mapping[str, tuple[Stamp, tuple[Stamp, ...]]]) -> Json:
    """Returns JSON saying whether each comment, suggestion or question cites lines that exist."""
    entries = [
        describe_grounding(id, own) | ({"see": list(map(describe_stamp, see))} if see else {})
        for id, (own, see) in stamps.items()
    ]
    further = [{"id": entry["id"], **each} for entry in entries for each in entry.get("see", ())]
    return {name: entries, **({"see": further} if further else {})}
