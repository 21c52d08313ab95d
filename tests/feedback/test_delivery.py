import json
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from msgspec.structs import replace

from reviewtool.base.errors import BadInput, ReviewError
from reviewtool.feedback import collector_url, deliver, gather
from reviewtool.feedback.delivery import outbox, retry_kept
from reviewtool.feedback.report import (
    Attachment,
    Calls,
    Cover,
    InvalidArchive,
    Summary,
    read_archive,
)
from reviewtool.store.model_calls import CallLog, ModelCall
from tests.support.models import write_config
from tests.support.scene import MemoryReview, Scene


class Collecting(BaseHTTPRequestHandler):
    def do_POST(self):
        archive = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.uploads.append((self.headers["Idempotency-Key"], archive))
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def collector(home):
    with HTTPServer(("127.0.0.1", 0), Collecting) as server:
        server.uploads, server.status = [], 201
        write_config(home, f'[feedback]\ncollector = "http://127.0.0.1:{server.server_port}/in"')
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def test_nothing_is_sent_or_kept_without_a_collector():
    assert collector_url() is None
    with pytest.raises(BadInput, match="No collector is named"):
        deliver(gather(None, "It broke"))
    assert not outbox().exists()


def test_a_failed_upload_is_kept_and_retried(repo, collector):
    collector.status = 503
    failed = repo.run("feedback", "It broke")
    assert failed.returncode == 1
    assert "HTTP 503" in failed.stderr and "feedback --retry" in failed.stderr
    assert [type(each) for each in retry_kept()] == [ReviewError]

    collector.status = 201
    assert repo.run("feedback", "--retry").stdout.startswith("Sent ")
    first, _, last = collector.uploads
    assert first == last
    assert json.loads(read_archive(last[1])["report.json"])["words"] == "It broke"
    assert list(outbox().iterdir()) == []


def test_a_report_is_delivered_once_however_often_its_key_is_retried(collector):
    collector.status = 502
    for _ in range(3):
        with pytest.raises(ReviewError, match="HTTP 502"):
            deliver(gather(None, "It broke"), key="../first")
    assert len(list(outbox().iterdir())) == len(set(collector.uploads)) == 1

    collector.status, collector.uploads = 201, []
    with ThreadPoolExecutor() as pool:
        said = set(pool.map(lambda _: deliver(gather(None, "It broke"), key="../first"), range(3)))
    assert (len(said), len(collector.uploads), list(retry_kept())) == (1, 1, [])
    deliver(gather(None, "It broke"), key="second")
    assert len(dict(collector.uploads)) == 2


def test_a_report_that_the_command_sent_meanwhile_is_not_sent_again(collector):
    collector.status = 502
    with pytest.raises(ReviewError):
        deliver(gather(None, "It broke"), key="first")
    collector.status, collector.uploads = 201, []
    assert list(retry_kept()) == [deliver(gather(None, "It broke"), key="first")]
    assert len(collector.uploads) == 1


def test_output_saves_the_report_and_sends_nothing(repo, collector):
    assert repo.run("feedback", "It broke", "--output", "mine.tgz").returncode == 0
    assert (repo.root / "mine.tgz").stat().st_mode & 0o777 == 0o600
    assert collector.uploads == []


def test_a_kept_report_that_was_damaged_is_set_aside_and_the_rest_are_sent(collector):
    collector.status = 500
    for words in ("One", "Two"):
        with pytest.raises(ReviewError):
            deliver(gather(None, words))
    damaged = min(outbox().iterdir())
    damaged.write_bytes(damaged.read_bytes()[:-4])
    collector.status, collector.uploads = 200, []
    refused, sent = map(str, retry_kept())
    assert "not a whole .tar.gz" in refused and sent.startswith("Sent ")
    assert len(collector.uploads) == 1
    assert [each.suffix for each in outbox().iterdir()] == [".invalid"]


def test_every_field_that_is_written_is_also_accepted(tmp_path):
    scene = Scene(MemoryReview(tmp_path))
    scene.quiz(), scene.answer("z1:q1", 0), scene.say(scene.comment())
    numbers = ("seconds", "http_status", "exit_status", "input_tokens", "output_tokens", "started")
    texts = dict.fromkeys(("id", "item", "need", "backend", "model"), "é")
    CallLog(scene.review.store).add(ModelCall(**texts, **dict.fromkeys(numbers, 1)))
    for name in ("server.log", *(log.path.name for log in scene.review.store.logs)):
        scene.append(name, "torn")
    report = gather(scene.review, "Half a pair: \ud800", "Safari", ["A problem"])

    files = read_archive(report.archive())
    assert files == {each.name: each.text.encode() for each in report.attachments}
    assert len(files) == 5 + len(scene.review.store.logs)
    for name, model in {
        "report.json": Cover,
        "summary.json": Summary,
        "model-calls.json": Calls,
    }.items():
        assert model.model_validate_json(files[name]).model_dump(mode="json") == json.loads(
            files[name]
        )
    assert None not in json.loads(files["model-calls.json"])[0].values()


@pytest.mark.parametrize(("name", "text"), [("records/../x.json", ""), ("report.json", "{}")])
def test_an_archive_with_a_foreign_or_altered_file_is_refused(name, text):
    report = gather(None, "It broke")
    altered = replace(report, attachments=(*report.attachments, Attachment(name, "", text)))
    with pytest.raises(InvalidArchive):
        read_archive(altered.archive())
