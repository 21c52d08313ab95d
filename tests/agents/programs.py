"""A real agent program, pointed at the scripted model, with a scratch home and a dummy key."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

NAMES = ["claude", "codex", "gemini"]
_KEY = "dummy"


class AgentProgram:
    def __init__(self, name, url, home, temporary):
        self.name, self.url, self.home, self.temporary = name, url, home, temporary
        programs = Path(os.environ["AGENT_PROGRAMS"], "node_modules", ".bin")
        folders = [programs, Path(sys.executable).parent, Path(shutil.which("node")).parent]
        # Nothing is inherited, so no key or setting of whoever runs the tests reaches it.
        self.environment = {
            "PATH": os.pathsep.join([*map(str, folders), "/usr/bin", "/bin"]),
            "HOME": str(home),
            "TMPDIR": str(temporary),
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "SHELL": "/bin/bash",
            "GIT_CONFIG_NOSYSTEM": "1",
            "BROWSER": "true",
            **getattr(self, f"_set_up_{name}")(),
        }

    def run(self, *arguments, cwd=None, input="", timeout=180):
        return subprocess.run(
            [self.name, *arguments],
            cwd=cwd or self.home,
            env=self.environment,
            input=input,
            capture_output=True,
            text=True,
            timeout=timeout,
        )

    def write(self, path, content):
        """A file in its home. Anything but text is written as JSON."""
        file = self.home / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content))
        return file

    @property
    def codex_provider(self):
        """Lines for its config, which also serve as values of -c."""
        provider = f'name="scripted",base_url="{self.url}/v1",wire_api="responses"'
        return ['model_provider="scripted"', f"model_providers.scripted={{{provider}}}"]

    def _set_up_claude(self):
        self.write(".claude.json", {"hasCompletedOnboarding": True})
        (self.home / ".claude").mkdir(exist_ok=True)
        return {
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_AUTH_TOKEN": _KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def _set_up_codex(self):
        self.write(".codex/config.toml", "".join(f"{line}\n" for line in self.codex_provider))
        return {}

    def _set_up_gemini(self):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "model": {"name": "gemini-2.5-flash"},
            "privacy": {"usageStatisticsEnabled": False},
        }
        self.write(".gemini/settings.json", settings)
        return {
            "GOOGLE_GEMINI_BASE_URL": self.url,
            "GEMINI_API_KEY": _KEY,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }
