"""The format of a report's archive, with the code to write it and to validate it."""

import io
import re
import tarfile
import zlib
from gzip import GzipFile
from typing import Literal

from msgspec import Struct
from pydantic import BaseModel, RootModel, ValidationError

from reviewtool.base.errors import ReviewError
from reviewtool.base.fields import Model
from reviewtool.store.model_calls import ModelCall

_UNPACKED_BYTES = 100_000_000
_TEXT_NAME = re.compile(r"server\.log|records/[a-z-]+\.jsonl?")


class Build(Model):
    version: str
    version_from: str
    commit: str | None
    install_source: str
    python: str
    git: str | None
    os: str
    architecture: str
    locale: str
    browser: str | None


class Cover(Model):
    v: Literal[1] = 1
    created_at: str
    words: str
    build: Build
    problems: tuple[str, ...]  # errors met while gathering the report


Summary = RootModel[dict[str, dict[str, int]]]
Calls = RootModel[list[ModelCall]]
_MODELS: dict[str, type[BaseModel]] = {
    "report.json": Cover,
    "summary.json": Summary,
    "model-calls.json": Calls,
}


class Attachment(Struct, frozen=True):
    name: str
    description: str
    text: str


class Report(Struct, frozen=True):
    name: str
    created: int  # Unix time
    attachments: tuple[Attachment, ...]

    @property
    def filename(self) -> str:
        return f"{self.name}.tar.gz"

    @property
    def contents(self) -> list[tuple[str, str]]:
        return [(each.name, each.description) for each in self.attachments]

    def archive(self) -> bytes:
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w:gz") as tar:
            for attachment in self.attachments:
                data = attachment.text.encode(errors="replace")
                # Build the tar entry by hand: one made from a file would include the user's name.
                entry = tarfile.TarInfo(f"{self.name}/{attachment.name}")
                entry.size, entry.mtime = len(data), self.created
                tar.addfile(entry, io.BytesIO(data))
        return packed.getvalue()


class InvalidArchive(ReviewError):
    pass


def read_archive(archive: bytes) -> dict[str, bytes]:
    """Return a report archive's files by name, or raise InvalidArchive if it is malformed."""
    files = {}
    try:
        # Decompress the whole archive first, so that gzip verifies its checksum.
        unpacked = GzipFile(fileobj=io.BytesIO(archive)).read(_UNPACKED_BYTES)
        with tarfile.open(fileobj=io.BytesIO(unpacked), mode="r:") as tar:
            for entry in tar:
                name = entry.name.partition("/")[2]
                known = name in _MODELS or _TEXT_NAME.fullmatch(name)
                if not (known and entry.isfile() and (file := tar.extractfile(entry))):
                    raise InvalidArchive(f"it holds {entry.name!r:.80}, which no report does")
                files[name] = file.read()
    except (OSError, EOFError, zlib.error, tarfile.TarError):
        raise InvalidArchive("it is not a whole .tar.gz") from None
    for name in sorted({"report.json", *files} & set(_MODELS)):
        try:
            _MODELS[name].model_validate_json(files.get(name, b""))
        except ValidationError:
            raise InvalidArchive(f"its {name} is missing or damaged") from None
    return files
