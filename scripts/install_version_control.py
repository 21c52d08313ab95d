"""Install the version-control tools and the sandbox that some tests run for real, if possible.

It never fails or asks for a password: a test whose tool is missing is skipped.
"""

import os
import shutil
import subprocess
from pathlib import Path

DEBIAN = {
    "git-lfs": "git-lfs",
    "hg": "mercurial",
    "svn": "subversion",
    "brz": "brz",
    "cvs": "cvs",
    "fossil": "fossil",
    "gh": "gh",
    "bwrap": "bubblewrap",
}
VENV = Path(__file__).parents[1] / ".venv"


def install_from_debian() -> None:
    packages = [package for program, package in DEBIAN.items() if not shutil.which(program)]
    sudo = [] if os.geteuid() == 0 else ["sudo", "--non-interactive"]
    if packages and all(map(shutil.which, ["apt-get", *sudo[:1]])):
        apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        subprocess.run([*apt, "update"], check=False)
        subprocess.run([*apt, "install", "-y", "--no-install-recommends", *packages], check=False)


def install_jj() -> None:
    """Debian 12 has none. It goes in .venv/jj, which `.ci/run` puts on PATH."""
    if not shutil.which("jj") and not (VENV / "jj").exists() and shutil.which("micromamba"):
        create = ["micromamba", "create", "-y", "-q", "-p", str(VENV / "jj"), "-c", "conda-forge"]
        subprocess.run([*create, "jujutsu"], check=False)


if __name__ == "__main__":
    install_from_debian()
    install_jj()
