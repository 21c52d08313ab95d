"""The changes that are measured: one release's .py files, with a later one's laid over them."""

import os
import shutil
import subprocess
import sys
import zipfile
from functools import cache
from pathlib import Path

from reviewtool.store.catalogue import stores_in
from tests.support.repo import Repo

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "reviewtool-bench"
RELEASES = {
    "small": ("click", "8.1.6", "8.1.7"),
    "medium": ("starlette", "0.27.0", "0.37.2"),
    "large": ("django", "4.0", "5.1"),
    "refactor": ("werkzeug", "2.1.2", "2.2.0"),
}
SIZES = ("small", "medium", "large")


class Workloads:
    """Builds each repository once, in a folder that the caller removes."""

    def __init__(self, folder):
        self._folder = folder
        self._built = {}

    def release(self, name):
        return self.made(name, lambda: release_pair(name))

    def made(self, name, sides):
        """The repository, with no review in it. `sides` returns the old files and the new."""
        if name not in self._built:
            self._built[name] = _build(self._folder / name, *sides())
        return forget_review(self._built[name])


def forget_review(repo):
    for store in stores_in(repo.root):
        store.delete()
    shutil.rmtree(repo.root / ".reviewtool" / "runs", ignore_errors=True)
    return repo


def release_pair(name):
    package, old, new = RELEASES[name]
    return _python_files(package, old), _python_files(package, new)


def ten_times_large():
    """No two copies of a file are alike, so no cache can serve one for another."""
    return [
        {
            f"copy{copy}/{path}": data and data + b"# copy %d\n" % copy
            for copy in range(10)
            for path, data in side.items()
        }
        for side in release_pair("large")
    ]


@cache
def _python_files(package, version):
    folder = CACHE / "wheels" / f"{package}-{version}"
    if not any(folder.glob("*.whl")):
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
        wanted = ["--only-binary", ":all:", "--dest", folder, f"{package}=={version}"]
        subprocess.run([*pip, *wanted], check=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        return {name: wheel.read(name) for name in wheel.namelist() if name.endswith(".py")}


def _build(root, old, new):
    repo = Repo.create(root)
    for name, value in (("user.name", "Bench"), ("user.email", "bench@example.invalid")):
        repo.git("config", name, value)
    repo.git("config", "commit.gpgSign", "false")
    repo.git("config", "gc.auto", "0")  # it would go on in the background, during a measurement
    repo.commit(old)
    for path in old.keys() - new.keys():
        (root / path).unlink()
    for path, data in new.items():
        if data != old.get(path):
            repo.write(path, data)
    # difit would stop to ask about untracked files.
    repo.git("add", "--intent-to-add", "--ignore-removal", ".")
    return repo
