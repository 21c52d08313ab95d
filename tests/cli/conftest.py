import pytest

from tests.support import command


@pytest.fixture(autouse=True)
def new_python(monkeypatch):
    """A command must import for itself whatever it needs."""
    monkeypatch.setattr(command, "may_fork", False)
