"""A cache on disk of compiled Jinja templates."""

from contextlib import suppress
from hashlib import sha256

import jinja2
from jinja2.bccache import Bucket, FileSystemBytecodeCache

from reviewtool.base.user_folder import cache_folder


class CompiledTemplates(FileSystemBytecodeCache):
    """Caches compiled templates, which saves 150 ms at startup. On any error it recompiles."""

    def __init__(self, settings: bytes) -> None:
        """`settings` is hashed into each checksum, so that changing it invalidates the cache."""
        self._folder = cache_folder() / "templates"
        self._salt = jinja2.__version__.encode() + settings
        super().__init__(str(self._folder))

    def get_source_checksum(self, source: str) -> str:
        return sha256(self._salt + source.encode()).hexdigest()

    def load_bytecode(self, bucket: Bucket) -> None:
        try:
            super().load_bytecode(bucket)
        except Exception:  # a damaged file can fail to unpickle in any way
            bucket.reset()

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            super().dump_bytecode(bucket)
