import socket

from tests.support.driven import draft, until
from tests.support.models import ModelServer, Raw


def test_an_endpoint_that_is_down_is_known_without_a_request_and_known_to_be_back(scene):
    with socket.socket() as ours:  # bound and not listening
        ours.bind(("127.0.0.1", 0))
        port = ours.getsockname()[1]
        runner = scene.start(f"http://127.0.0.1:{port}/v1")
        assert f"Could not reach http://127.0.0.1:{port}" in until(lambda: runner.trouble)
    with ModelServer(port=port) as model:
        until(lambda: runner.trouble is None)
    assert (model.requests, scene.calls()) == ([], [])


def test_an_endpoint_that_goes_down_behind_its_proxy_is_noticed(scene, model, monkeypatch):
    monkeypatch.setattr("reviewtool.llm.availability._SECONDS_WHILE_UP", 0.05)
    model.script(draft())
    scene.request(), scene.settle()
    assert scene.runner.trouble is None
    model.health = 502
    assert "HTTP 502" in until(lambda: scene.runner.trouble)
    model.health = 404  # not every server lists its models
    until(lambda: scene.runner.trouble is None)


def test_a_refused_key_is_trouble_until_a_call_gets_through(scene, model):
    model.script(Raw(401), draft())
    scene.request(), scene.settle()
    assert "HTTP 401" in scene.runner.trouble
    scene.runner.retry("c1")
    assert scene.settle() == ()
    until(lambda: scene.runner.trouble is None)


def test_a_missing_key_is_known_at_once(scene, model, home):
    model.configure(home, 'key_env = "SHOP_LLM"')
    runner = scene.start()
    assert "SHOP_LLM holds no key" in until(lambda: runner.trouble)


def test_a_missing_program_is_known_and_is_not_run_to_find_out(scene, programs):
    runner = scene.start("claude")
    assert "claude was not found" in until(lambda: runner.trouble)
    programs.add("claude")
    until(lambda: runner.trouble is None)
    assert programs.calls("claude") == []
