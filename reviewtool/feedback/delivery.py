"""Uploads a problem report to the configured URL, and keeps a copy until that succeeds."""

from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from urllib.parse import urlsplit

from msgspec.structs import replace

from reviewtool.base.config import config_path, load_config
from reviewtool.base.errors import BadInput, ReviewError
from reviewtool.base.http_client import client_options
from reviewtool.base.user_folder import state_folder
from reviewtool.feedback.report import InvalidArchive, Report, read_archive
from reviewtool.store.durable import make_folder, replace_file
from reviewtool.store.folders import locked

_TIMEOUT_SECONDS = 30


def collector_url() -> str | None:
    """Return the URL for uploading reports, or None if it is unset or config.toml is invalid."""
    try:
        return load_config().feedback.collector
    except BadInput:
        return None


def outbox() -> Path:
    return state_folder() / "outbox"


def deliver(report: Report, key: str | None = None) -> str:
    """Upload a bug report, keeping a copy on failure. A repeated `key` is not uploaded again."""
    if key:
        digest = sha256(key.encode(errors="replace")).hexdigest()
        report = replace(report, name=f"reviewtool-report-{digest[:16]}")
    url, kept = _required_url(), outbox() / report.filename
    make_folder(kept.parent)
    return _send_once(kept, url, report)


def retry_kept() -> Iterator[str | ReviewError]:
    for kept in sorted(outbox().glob("*.tar.gz")):
        url = _required_url()
        try:
            yield _send_once(kept, url)
        except ReviewError as error:
            yield error


def _required_url() -> str:
    if url := load_config().feedback.collector:
        return url
    raise BadInput(f"No collector is named. Set `collector` under [feedback] in {config_path()}.")


def _send_once(kept: Path, url: str, report: Report | None = None) -> str:
    receipt = state_folder() / "sent" / kept.name
    with locked(state_folder() / "outbox.lock"):
        if not receipt.exists():
            if report and not kept.exists():
                # Save the report before uploading, so that a failed upload can be retried.
                replace_file(kept, report.archive())
            _upload(kept, url)
            make_folder(receipt.parent)
            replace_file(receipt, b"")
        kept.unlink(missing_ok=True)
    return f"Sent {kept.name} to {urlsplit(url).netloc}."


def _upload(kept: Path, url: str) -> None:
    import httpx

    archive, host = kept.read_bytes(), urlsplit(url).netloc
    try:
        read_archive(archive)
    except InvalidArchive as error:
        aside = kept.rename(kept.with_name(f"{kept.name}.invalid"))
        raise ReviewError(
            f"A kept report was not sent, because {error}. It is now {aside}. Make a new one."
        ) from None
    headers = {
        "Content-Type": "application/gzip",
        "Content-Disposition": f'attachment; filename="{kept.name}"',
        "Idempotency-Key": kept.name,  # lets the server ignore a repeated upload
    }
    try:
        with httpx.stream(
            "POST",
            url,
            content=archive,
            headers=headers,
            timeout=_TIMEOUT_SECONDS,
            **client_options(url),
        ) as response:
            failure = None if response.is_success else f"HTTP {response.status_code}"
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        failure = str(error) or type(error).__name__
    if failure:
        raise ReviewError(
            f"The upload to {host} failed ({failure}). The report is kept as {kept}. Send it "
            "later with `reviewtool feedback --retry`."
        )
