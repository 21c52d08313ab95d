"""Describes this installation of reviewtool, and the system that it runs on."""

import json
import locale
import os
import platform
import sys
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from reviewtool.base.errors import ReviewError
from reviewtool.sources.git import Git

_CHECKOUT = Path(__file__).parents[2]


def build_facts(browser: str | None) -> dict[str, str | None]:
    chosen = (os.environ.get(name) for name in ("LC_ALL", "LC_CTYPE", "LANG"))
    return {
        **_installation(),
        "python": f"{platform.python_implementation()} {platform.python_version()}",
        "git": _git("--version"),
        "os": platform.platform(),
        "architecture": platform.machine(),
        "locale": f"{next(filter(None, chosen), 'unset')}; text in {locale.getencoding()}, "
        f"paths in {sys.getfilesystemencoding()}",
        "browser": browser and browser[:500],
    }


def _installation() -> dict[str, str | None]:
    facts: dict[str, str | None] = {
        "version": "unknown",
        "version_from": "nowhere: the package is not installed",
        "install_source": "source folder",
        "commit": None,
    }
    with suppress(metadata.PackageNotFoundError, ValueError):
        package = metadata.distribution("reviewtool")
        origin = json.loads(package.read_text("direct_url.json") or "{}")
        kinds = {"vcs_info": "git URL", "archive_info": "archive", "dir_info": "folder"}
        kind = next((kinds[name] for name in kinds if name in origin), "package index")
        editable = "editable " if origin.get("dir_info", {}).get("editable") else ""
        installer = (package.read_text("INSTALLER") or "").strip() or "an unknown installer"
        facts = {
            "version": package.version,
            "version_from": "the installed package's metadata",
            "install_source": f"{editable}{kind}, by {installer}",
            "commit": origin.get("vcs_info", {}).get("commit_id"),
        }
    # Ask git only if this is reviewtool's own checkout, not a project that contains the virtualenv.
    if (_CHECKOUT / ".git").exists() and (_CHECKOUT / "SKILL.md").exists():
        facts["commit"] = _git("rev-parse", "HEAD")
    return facts


def _git(*args: str) -> str | None:
    try:
        return Git(_CHECKOUT).ask(*args)
    except (ReviewError, OSError):
        return None
