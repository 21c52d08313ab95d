"""Parses XML as a stream of events, since a large report's tree would use too much memory."""

from collections.abc import Iterator
from typing import IO, Literal
from xml.parsers import expat

XmlEvent = tuple[Literal["start", "end", "text"], str, dict[str, str]]


def xml_events(file: IO[bytes]) -> Iterator[XmlEvent]:
    """Yields (kind, tag or text, attributes). Raises ValueError if the XML is malformed."""
    events: list[XmlEvent] = []
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = lambda tag, attributes: events.append(("start", tag, attributes))
    parser.EndElementHandler = lambda tag: events.append(("end", tag, {}))
    parser.CharacterDataHandler = lambda text: events.append(("text", text, {}))
    parser.EntityDeclHandler = _refuse_entity
    while True:
        chunk = file.read(1 << 16)
        try:
            parser.Parse(chunk, not chunk)
        except expat.ExpatError as error:
            raise ValueError(str(error)) from None
        yield from events
        events.clear()
        if not chunk:
            return


def _refuse_entity(*_declaration: object) -> None:
    raise ValueError("it declares an entity")  # XML entities can expand without bound
