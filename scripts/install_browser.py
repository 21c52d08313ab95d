"""Make sure that the tests have a Chromium: the one on PATH, Debian's, or Playwright's own."""

import os
import shutil
import subprocess
import sys

# It draws no browser window for each test, which is most of what a short test would cost.
SHELL = "chromium-headless-shell"


def chromium_on_path() -> str | None:
    names = (SHELL, "chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
    return next(filter(None, map(shutil.which, names)), None)


def install_from_debian() -> bool:
    if not shutil.which("apt-get"):
        return False
    sudo = [] if os.geteuid() == 0 else ["sudo", "--non-interactive"]
    if sudo and not shutil.which("sudo"):
        return False
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    subprocess.run([*apt, "update"], check=False)
    for package in (SHELL, "chromium"):
        subprocess.run([*apt, "install", "-y", package], check=False)
        if chromium_on_path():
            return True
    return False


def main() -> int:
    if shutil.which(SHELL) or install_from_debian() or chromium_on_path():
        return 0
    return subprocess.call([sys.executable, "-m", "playwright", "install", "chromium"])


if __name__ == "__main__":
    sys.exit(main())
