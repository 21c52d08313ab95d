import os
import socket

import pytest

from tests.agents.programs import NAMES, AgentProgram
from tests.agents.scripted_model import ScriptedModel

# Only `make test-agents` runs these.
collect_ignore_glob = [] if os.environ.get("AGENT_TESTS") else ["test_*"]


@pytest.fixture
def model():
    with ScriptedModel() as model:
        yield model


@pytest.fixture(params=NAMES)
def agent(request, model, home, tmp_path_factory):
    """Each program in turn. For one: `parametrize("agent", ["codex"], indirect=True)`."""
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "Run `make test-agents`."
    return AgentProgram(request.param, model.url, home, tmp_path_factory.mktemp("temporary"))
