"""HTTPS on a tailnet, with the certificate that Tailscale gets for this machine's name."""

import asyncio
import json
import shutil
from asyncio.subprocess import DEVNULL, PIPE, Process
from contextlib import suppress

from reviewtool.base.errors import ReviewError
from reviewtool.server.record import LOOPBACK

_MAC_APP = "/Applications/Tailscale.app/Contents/MacOS/Tailscale"
_SECONDS = 5
# A shell wrapper that kills its command when standard input closes. So the command ends with the
# server, even if the server is killed.
_TIED_TO_INPUT = '"$@" 2>&1 & exec >&-; read -r _; kill $!; wait'


class TailnetProxy:
    """A running `tailscale serve`. It avoids --bg, which would overwrite the user's own setup."""

    def __init__(self, name: str, process: Process) -> None:
        assert process.stdout
        self.name, self._process = name, process
        self._output = asyncio.create_task(process.stdout.read())

    @property
    def is_running(self) -> bool:
        return not self._output.done()

    async def close(self) -> None:
        await _end(self._process)


async def start_proxy(port: int) -> TailnetProxy | None:
    """Has Tailscale serve a loopback port over HTTPS. None if the tailnet has no HTTPS enabled."""
    program = shutil.which("tailscale") or shutil.which(_MAC_APP)
    if not (program and (name := await _certified_name(program))):
        return None
    process = await _start(program, "serve", f"--https={port}", f"http://{LOOPBACK}:{port}")
    assert process.stdout
    said = ""
    with suppress(TimeoutError):
        async with asyncio.timeout(_SECONDS):
            async for line in process.stdout:
                if line.strip().startswith(f"https://{name}".encode()):
                    return TailnetProxy(name, process)
                said += line.decode(errors="replace")
    await _end(process)
    raise ReviewError(f"`tailscale serve` failed: {' '.join(said.split()) or 'no answer':.400}")


async def _certified_name(program: str) -> str | None:
    process = await _start(program, "status", "--json", "--peers=false")
    assert process.stdout
    try:
        output = await asyncio.wait_for(process.stdout.read(), _SECONDS)
        # Tailscale may print a version warning before the JSON.
        status = json.loads(output[output.index(b"{") : output.rindex(b"}") + 1])
    except (TimeoutError, ValueError):
        return None
    finally:
        await _end(process)
    names: list[str] = status.get("CertDomains") or []
    return names[0] if names and status.get("BackendState") == "Running" else None


async def _start(*command: str) -> Process:
    return await asyncio.create_subprocess_exec(
        "/bin/sh", "-c", _TIED_TO_INPUT, "sh", *command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL
    )


async def _end(process: Process) -> None:
    assert process.stdin
    process.stdin.close()
    with suppress(TimeoutError):
        await asyncio.wait_for(process.wait(), _SECONDS)
