"""Builds a prompt from instruction files, the reply's schema and the untrusted material."""

import json
from collections.abc import Iterable, Mapping
from hashlib import sha256
from pathlib import Path

from reviewtool.llm.backends.backend import Prompt
from reviewtool.records.thread import Message
from reviewtool.review.output.item_json import Json

_INSTRUCTIONS = Path(__file__).parent / "instructions"


def build_prompt(pages: Iterable[str], schema: Json, material: Mapping[str, str]) -> Prompt:
    """Build a prompt from the files `pages` in instructions/, and each text in `material`."""
    texts = [(_INSTRUCTIONS / f"{page}.md").read_text("utf-8") for page in [*pages, "ground-rules"]]
    instructions = "\n".join([*texts, json.dumps(schema, separators=(",", ":"))])
    sections = [section(name, text) for name, text in material.items() if text]
    return Prompt(instructions, "\n\n".join(sections), schema)


def section(name: str, text: str) -> str:
    # The tag includes a hash of the text, so that the text cannot contain its own closing tag.
    tag = f"{name} {sha256(text.encode(errors='replace')).hexdigest()[:8]}"
    return f"<{tag}>\n{text.rstrip()}\n</{tag}>"


def transcript(thread: Iterable[Message]) -> str:
    return "\n\n".join(f"{message.author}: {message.body}" for message in thread)[-12_000:]
