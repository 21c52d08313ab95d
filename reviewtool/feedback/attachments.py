"""Collects the files of a bug report. One that cannot be read is listed as an error and skipped."""

import json
import os
import secrets
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import product
from typing import Any

from msgspec import Struct, field
from pydantic import BaseModel

from reviewtool.base import limits
from reviewtool.base.config import load_config
from reviewtool.base.credentials import environment_secrets
from reviewtool.base.errors import BadInput
from reviewtool.base.user_folder import data_folder
from reviewtool.feedback import tallies
from reviewtool.feedback.installation import build_facts
from reviewtool.feedback.redaction import Redactor
from reviewtool.feedback.report import Attachment, Build, Calls, Cover, Report, Summary
from reviewtool.feedback.review_files import head_and_tail, parse_records, read_text
from reviewtool.records.fields import now
from reviewtool.review.review import Review
from reviewtool.store.folders import META_NAME
from reviewtool.store.model_calls import CallLog, ModelCall

_LOG_CHARS = 100_000
_MOST_CALLS = 1_000
_CALL_TEXTS = ("at", "id", "item", "need", "backend", "model")
_RECORDS = {
    META_NAME: "What the review compares: its branch, commits and paths",
    "quiz.jsonl": "The quiz questions, with their keys and the code that they quote",
    "quiz-answers.jsonl": "Your answers",
    "suggestions.jsonl": "Suggested edits, with the code before and after",
    "comments.jsonl": "Your comments and requests",
    "replies.jsonl": "Your replies",
    "verdicts.jsonl": "What you accepted, rejected or approved",
    "marks.jsonl": "What you viewed, resolved or took again",
    "agent-comments.jsonl": "The agent's comments",
    "agent-replies.jsonl": "The agent's replies",
    "agent-marks.jsonl": "What the agent saw, handled and graded",
}


class _Collected(Struct):
    problems: list[str]
    secrets: set[str] = field(default_factory=environment_secrets)
    counts: dict[str, dict[str, int]] = {}
    calls: list[ModelCall] = []
    log: str = ""
    records: dict[str, list[Any]] = {}

    @contextmanager
    def trying(self, what: str) -> Iterator[None]:
        try:
            yield
        # Catch every error, since a report must work even when the review is broken.
        except Exception as error:
            self.problems.append(f"Could not read {what}: {type(error).__name__}: {error}")

    def count(self, sections: Iterable[tallies.NamedCounts]) -> None:
        for name, counts in sections:
            if +counts:
                self.counts[name] = dict(sorted((+counts).items()))


def gather(
    review: Review | None, words: str, browser: str | None = None, problems: Iterable[str] = ()
) -> Report:
    """Build a redacted bug report from the user's description (`words`) and the review's logs."""
    if len(words) > limits.PROSE_CHARS:
        raise BadInput(f"The description is over {limits.PROSE_CHARS:,} characters. Shorten it.")
    found, build = _Collected(list(problems)), build_facts(browser)
    with found.trying("config.toml"):
        agents = load_config().agents.values()
        found.secrets |= {os.environ.get(each.key_env or "", "").strip() for each in agents}
    if review:
        _read_review(review, found)
    calls = [call.model_dump() for call in found.calls]
    sources = [words, build, calls, found.problems, found.log, found.records]
    redactor = Redactor(found.secrets, sources, review.root if review else None)
    cover = Cover(
        created_at=now(),
        words=redactor.content(words),
        build=Build.model_validate(_diagnostics(build, build, redactor)),
        problems=tuple(redactor.diagnostic(each)[:2_000] for each in found.problems),
    )
    about = "Your words, and the versions of reviewtool, Python, git and the system"
    first = Attachment("report.json", about + " and browser" * bool(browser), _json(cover))
    name = (
        f"reviewtool-report-{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{secrets.token_hex(3)}"
    )
    return Report(name, int(time.time()), (first, *_attachments(found, redactor)))


def _read_review(review: Review, found: _Collected) -> None:
    folder = review.store.folder
    with found.trying("the token"):
        found.secrets.add(read_text(folder / "token").strip())
    with found.trying("the change"):
        found.count(tallies.of_change(review))
    with found.trying("the review"):
        found.count(tallies.of_records(review))
    with found.trying("the model calls"):
        found.calls = CallLog(review.store).calls()[-_MOST_CALLS:]
        found.count(tallies.of_calls(found.calls))
    for log in product((data_folder() / "server", folder), ("server.log.1", "server.log")):
        with found.trying(log[1]):
            found.log += read_text(log[0] / log[1])
    for path in [review.store.places.trusted / META_NAME, *(log.path for log in review.store.logs)]:
        with found.trying(path.name):
            if records := parse_records(read_text(path), whole=path.name == META_NAME):
                found.records[path.name] = [_without_user_words(each) for each in records]


def _without_user_words(record: Any) -> Any:
    """Remove a log entry's `asked` field, which quotes the user's private prompts to an agent."""
    if isinstance(record, dict):
        return {name: value for name, value in record.items() if name != "asked"}
    return record.partition('"asked"')[0] if isinstance(record, str) else record


def _attachments(found: _Collected, redactor: Redactor) -> Iterator[Attachment]:
    if found.counts:
        about = "Counts of files, lines, annotations and outcomes, with no content"
        yield Attachment("summary.json", about, _json(Summary(found.counts)))
    if found.calls:
        calls = [_diagnostics(call.model_dump(), _CALL_TEXTS, redactor) for call in found.calls]
        about = "Each model call's back end, time, outcome and tokens; no prompt or reply"
        yield Attachment("model-calls.json", about, _json(Calls.model_validate(calls)))
    if found.log.strip():
        log = redactor.diagnostic(found.log)
        if len(log) > _LOG_CHARS:
            log = "[... earlier lines are left out ...]\n" + log[-_LOG_CHARS:]
        yield Attachment("server.log", "The end of the server's log, without paths or URLs", log)
    for name, records in found.records.items():
        lines = [
            each if isinstance(each, str) else json.dumps(each) for each in redactor.record(records)
        ]
        text = head_and_tail("\n".join(lines) + "\n")
        yield Attachment(f"records/{name}", _RECORDS.get(name, "Records of the review"), text)


def _diagnostics(
    values: dict[str, Any], names: Iterable[str], redactor: Redactor
) -> dict[str, Any]:
    return values | {name: redactor.diagnostic(values[name]) for name in names if values[name]}


def _json(model: BaseModel) -> str:
    return model.model_dump_json(indent=2) + "\n"
