"""Holds the manual to the product."""

import asyncio
import inspect
import json
import os
import re
from pathlib import Path

from click.testing import CliRunner

from reviewtool.base import limits
from reviewtool.cli.group import AGENT_COMMANDS, REVIEWER_COMMANDS, reviewtool
from reviewtool.mcp_server.server import build_server
from reviewtool.review.agent import replies
from reviewtool.review.agent.quiz import submit_quiz
from reviewtool.review.agent.submissions import submit_comments, submit_suggestions
from reviewtool.review.agent.tour import submit_tour
from tests.support.payments import written
from tests.support.scene import MemoryReview, Scene

DOCS = Path(__file__).parents[2] / "docs"


def help_block(*command):
    printed = CliRunner().invoke(reviewtool, [*command, "--help"], terminal_width=98)
    assert printed.exit_code == 0
    return f"```text\n{printed.output}```\n"


def mcp_tools():
    rows = (
        f"| `{tool.name}` | `{'`, `'.join(tool.input_schema['properties'])}` |\n"
        for tool in asyncio.run(build_server(Path(), None).list_tools())
    )
    return "## MCP tools\n\n| Tool | Arguments |\n|---|---|\n" + "".join(rows)


def limit_lists():
    """Each group in limits.py has a comment, and so has each limit."""
    source = inspect.getsource(limits)
    assert re.findall(r"(?m)^(\w+) = \S+  # ", source) == list(filter(str.isupper, vars(limits)))
    text = re.sub(r"(?m)^# (.+)", r"\1\n", source.partition('"""\n')[2])
    return "## Limits\n" + re.sub(
        r"(?m)^\w+ = (\S+)  # ", lambda limit: f"- {int(limit[1]):,} ", text
    )


def test_the_reference_is_a_golden_copy_of_the_real_help_tools_and_limits():
    page = DOCS / "commands.md"
    introduction, marker, reference = page.read_text().partition("from the code. -->\n")
    sections = [
        f"### {name}\n\n{help_block(name)}" for name in [*REVIEWER_COMMANDS, *AGENT_COMMANDS]
    ]
    real = "\n".join(["", help_block(), *sections, mcp_tools(), limit_lists()])
    if os.environ.get("UPDATE_GOLDENS"):
        page.write_text(introduction + marker + real)
        reference = real
    assert reference == real, "docs/commands.md is out of date; run `make goldens`"


def test_every_payload_in_the_manual_is_accepted(tmp_path):
    blocks = re.findall(r"```json\n(.*?)```", (DOCS / "payloads.md").read_text(), re.DOTALL)
    quiz, guesses, tour, comment, suggestion, grade = map(json.loads, blocks)
    scene = Scene(MemoryReview(tmp_path))
    submit_quiz(scene.review, quiz, strict=True)
    assert list(guesses) == ["1", "2", "3"]
    submit_tour(scene.review, tour, strict=True)
    submit_comments(scene.review, [comment])
    submit_suggestions(scene.review, [suggestion])
    assert [card.position.grounding for card in scene.placement().cards.values()] == ["ok"] * 4
    scene.quiz(written())
    scene.answer("z2:q1", "It may pass.")
    assert replies.grade(scene.review, "z2:q1", grade)["verdict"] == "partial"
