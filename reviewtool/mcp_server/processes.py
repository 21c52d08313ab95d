"""Runs `reviewtool serve` and `reviewtool stop` for the MCP tools of those names."""

import subprocess
import sys
from pathlib import Path

from reviewtool.base.errors import ReviewError
from reviewtool.review.lookup import find_review
from reviewtool.review.output.item_json import Json

_COMMAND_SECONDS = 120


def start_server(start: Path, options: list[str]) -> Json:
    done = _run(start, "serve", "--background", "--no-open", *options)
    lines = dict(line.partition(" ")[::2] for line in done.stdout.splitlines())
    return {
        "review": Path(lines["STORE"]).name,
        "url": lines["READY"],
        "store": lines["STORE"],
        "notes": done.stderr.strip(),
    }


def stop_server(start: Path, review_id: str | None) -> Json:
    found = find_review(start, review_id, create="never")
    done = _run(start, "stop", f"--review={found.id}")
    return {"review": found.id, "notes": (done.stdout + done.stderr).strip()}


def _run(start: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    # -P stops Python from importing a `reviewtool` folder that is in the reviewed repository.
    command = [sys.executable, "-P", "-m", "reviewtool", *arguments]
    try:
        done = subprocess.run(
            command,
            cwd=start,
            # the child must not read our stdin, which carries MCP messages
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_COMMAND_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise ReviewError(
            f"`reviewtool {arguments[0]}` took over {_COMMAND_SECONDS} s. Run it in a terminal."
        ) from None
    if done.returncode:
        raise ReviewError(done.stderr.strip())
    return done
