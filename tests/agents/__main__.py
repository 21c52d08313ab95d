"""Installs the agent programs, and runs these tests where only loopback can be reached.

    python -m tests.agents [PYTEST ARGUMENTS]

AGENT_PROGRAMS names the folder for the programs. Delete it to get their newest releases.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PACKAGES = ["@anthropic-ai/claude-code", "@openai/codex", "@google/gemini-cli"]
TOOLS = ["npm", "unshare", "ip", "tmux", "bwrap", "socat"]  # the last two for Claude Code's sandbox
SEARCHED = f"{os.environ['PATH']}:/usr/sbin:/sbin"
HERE = Path(__file__).parent
ONLY_LOOPBACK = [
    *("unshare", "--map-root-user", "--net"),
    *("sh", "-c", 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"', "sh"),
]


def main(arguments):
    if missing := [name for name in TOOLS if not shutil.which(name, path=SEARCHED)]:
        sys.exit(f"Install these first: {', '.join(missing)}.")
    folder = Path(os.environ.get("AGENT_PROGRAMS") or Path(sys.prefix, "agents")).resolve()
    manifests = [folder / "node_modules" / name / "package.json" for name in PACKAGES]
    if not all(each.exists() for each in manifests):
        npm = ["npm", "install", "--silent", "--no-audit", "--no-fund", "--prefix", folder]
        subprocess.run([*npm, *PACKAGES], check=True)
    for name, manifest in zip(PACKAGES, manifests, strict=True):
        print(name, json.loads(manifest.read_text())["version"], flush=True)
    # Codex refuses a home under /tmp, and its sandbox lets a command write there.
    with tempfile.TemporaryDirectory(dir="/var/tmp", ignore_cleanup_errors=True) as scratch:
        pytest = [sys.executable, "-m", "pytest", "--basetemp", scratch, "-o", f"testpaths={HERE}"]
        environment = {**os.environ, "AGENT_PROGRAMS": str(folder), "AGENT_TESTS": "1"}
        return subprocess.run([*ONLY_LOOPBACK, *pytest, *arguments], env=environment).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
