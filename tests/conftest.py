import compileall
import gc
import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support.repo import Repo
from tests.support.server import end_server

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


def pytest_configure():
    """Collect garbage seldom, as the command does. The default takes a tenth of the run."""
    gc.set_threshold(100_000)


def pytest_sessionstart(session):
    """Compile once, or the first command to start would take seconds while a test waits for it."""
    if not hasattr(session.config, "workerinput"):
        compileall.compile_dir(session.config.rootpath / "reviewtool", quiet=1)


def pytest_collection_finish():
    gc.freeze()


def pytest_xdist_auto_num_workers():
    """A worker is idle for about a fifth of its time, so two fill a core. More only slow each."""
    return min(2 * (os.cpu_count() or 1), 8)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Gives every test its own home, config and git settings."""
    home = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(("GIT_", "REVIEWTOOL_", "XDG_", "SSH_", "GH_", "GITHUB_")):
            monkeypatch.delenv(name)
    (home / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"
        "[maintenance]\nauto = false\n"  # or each commit starts a second git
    )
    # Without bytecode, each of the many commands would compile the package again.
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(home.parent))
    monkeypatch.setenv("BROWSER", "true")
    yield home
    end_server(home)


@pytest.fixture
def repo(tmp_path):
    """An empty repository on main."""
    return Repo.create(tmp_path / "repo")
