"""A model back end that runs a command in an empty folder, with the prompt on standard input."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from reviewtool.base.user_folder import config_folder, state_folder
from reviewtool.llm.backends.backend import (
    POLL_SECONDS,
    REPLY_BYTES,
    ModelFailure,
    Prompt,
    Trace,
    abridged,
    no_credit,
    outcome_of,
    too_long,
)
from reviewtool.llm.backends.watchdog import watched
from reviewtool.store.durable import make_folder


class ProgramError(Exception):
    """Raised when the output of a model's command-line program reports an error."""


class Program(Struct, frozen=True):
    """A back end that runs a command. `arguments` may hold {schema}, {schema_file} and {model}.

    `files` maps NAME to a temporary file's text. {NAME} in `arguments` becomes that file's path.
    """

    arguments: Sequence[str]
    model: str | None = None
    read: Callable[[str, Trace], str] = lambda output, _: output
    escape: Callable[[str], str] = lambda text: text
    files: Mapping[str, str] = {}
    # Extra environment variables. "{folder}" in a value becomes the call's temporary folder.
    environment: Mapping[str, str] = {}
    # A hook that runs before the program, given its temporary and working folders.
    prepare: Callable[[Path, Path], None] = lambda folder, workplace: None
    sign_in: str = "Sign in to it in a terminal"

    @property
    def name(self) -> str:
        return Path(self.arguments[0]).name

    def complete(self, prompt: Prompt, trace: Trace, check_cancelled: Callable[[], None]) -> str:
        # Avoid /tmp, where a sandboxed agent could plant settings that the program would load.
        make_folder(calls := state_folder() / "calls")
        with tempfile.TemporaryDirectory(dir=calls, ignore_cleanup_errors=True) as made:
            folder = Path(made).resolve()
            text = self.escape(f"{prompt.instructions}\n\n{prompt.material}\n")
            (folder / "input").write_bytes(text.encode(errors="replace"))
            self._run(self._command(prompt, folder), folder, trace, check_cancelled)
            output = (folder / "output").read_text("utf-8-sig", "replace")
            errors = (folder / "errors").read_text("utf-8-sig", "replace")
        try:
            reply = self.read(output, trace)
        except ProgramError as complaint:
            raise self._failure(str(complaint), trace) from None
        if trace.exit_status or (errors.strip() and not reply.strip()):
            raise self._failure(errors.strip() or output, trace)
        return reply

    def probe(self) -> None:
        self._executable()

    def _command(self, prompt: Prompt, folder: Path) -> list[str]:
        schema = json.dumps(prompt.schema, separators=(",", ":"))
        (folder / "schema.json").write_text(schema)
        values = {"schema_file": str(folder / "schema.json"), "model": self.model or ""}
        for name, content in self.files.items():
            (folder / name).write_text(content)
            values[name] = str(folder / name)
        arguments = list(self.arguments[1:])
        for name, value in {**values, "schema": schema}.items():
            arguments = [argument.replace(f"{{{name}}}", value) for argument in arguments]
        return [self._executable(), *arguments]

    def _executable(self) -> str:
        # Never search the current folder, which could run a file from the reviewed repository.
        given = self.arguments[0]
        wanted = str(config_folder() / Path(given).expanduser()) if "/" in given else given
        folders = [each for each in os.get_exec_path() if Path(each).is_absolute()]
        if found := shutil.which(wanted, path=os.pathsep.join(folders)):
            return found
        raise ModelFailure(
            "missing-program",
            f"The program {wanted} was not found. Install it where PATH finds it and retry, or "
            "name another with --agent.",
        )

    def _run(
        self, command: list[str], folder: Path, trace: Trace, check_cancelled: Callable[[], None]
    ) -> None:
        child = self._spawn(command, folder)
        try:
            with watched(child.pid, folder):
                while trace.exit_status is None:
                    trace.stage = "receiving" if trace.received_bytes else "waiting"
                    check_cancelled()
                    with suppress(subprocess.TimeoutExpired):
                        trace.exit_status = child.wait(POLL_SECONDS)
                    trace.received_bytes = (folder / "output").stat().st_size
                    if max(trace.received_bytes, (folder / "errors").stat().st_size) > REPLY_BYTES:
                        raise too_long(self.name)
            trace.stage = "received"
        finally:
            # Kill the whole process group, since the program may have started children.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
            child.wait()

    def _spawn(self, command: list[str], folder: Path) -> "subprocess.Popen[bytes]":
        empty, temporary = folder / "empty", folder / "tmp"
        empty.mkdir()
        temporary.mkdir()
        self.prepare(folder, empty)
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("GIT_", "REVIEWTOOL_", "OLDPWD"))
        }
        own = {name: each.format(folder=folder) for name, each in self.environment.items()}
        # Give the program a TMPDIR that is deleted afterwards, as it may leave the prompt there.
        own |= {"PWD": str(empty), "TMPDIR": str(temporary), "REVIEWTOOL_NO_HOOKS": "1"}
        # Use files for the program's input and output, since a full pipe could block this process.
        with (
            (folder / "input").open("rb") as stdin,
            (folder / "output").open("wb") as stdout,
            (folder / "errors").open("wb") as stderr,
        ):
            try:
                return subprocess.Popen(
                    command,
                    stdin=stdin,
                    stdout=stdout,
                    stderr=stderr,
                    cwd=empty,
                    env=inherited | own,
                    start_new_session=True,
                )
            except OSError as error:
                message = (
                    f"{command[0]} could not be run: {error.strerror}. Reinstall it and retry."
                )
                raise ModelFailure("missing-program", message) from None

    def _failure(self, complaint: str, trace: Trace) -> ModelFailure:
        outcome = outcome_of(complaint)
        status = f" with exit status {trace.exit_status}" if trace.exit_status else ""
        message = {
            "login": f"{self.name} is not signed in, or its login has expired. {self.sign_in}, "
            "then retry.",
            "no-credit": no_credit(self.name),
            "rate-limited": f"{self.name} has hit its rate or usage limit. Wait, then retry.",
        }.get(outcome, f"{self.name} failed{status}. Check that it runs in a terminal, then retry.")
        said = abridged(complaint)
        return ModelFailure(outcome, f"{message} It said: {said}" if said else message)
