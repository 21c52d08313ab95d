import json
import os
import re
import socket
import subprocess
import sys
import tomllib
from itertools import pairwise
from pathlib import Path

import pytest

from reviewtool.base.errors import BadInput
from reviewtool.llm.reply_schemas import THREAD_SCHEMA, TOUR_SCHEMA, grade_schema, quiz_schema
from tests.support import payments
from tests.support.driven import asked, draft, until
from tests.support.models import HANG_UP, Held, ModelServer, Raw, completion, says, write_config

QUIZ_FIELDS = ["questions", "wanted", "nothing_to_ask"]
KEY = "made" + "-up-" + "k3y" * 5
DRAFT = json.dumps(draft())


def message(**fields):
    return Raw(200, {"choices": [{"message": fields}]})


def part(text):
    return {"type": "text", "text": text}


def failure_of(scene, agent=None):
    scene.request()
    [job] = scene.settle(agent)
    assert (job.state, scene.queued()) == ("failed", [("c1", "quiz")])
    return scene.outcomes()[-1], job.message


def test_an_endpoint_gets_the_schema_the_model_and_the_key(scene, model, home, monkeypatch):
    monkeypatch.setenv("SHOP_LLM", KEY)
    model.configure(home, 'key_env = "SHOP_LLM"\nparameters = { temperature = 0 }')
    model.script(draft())
    scene.request()
    assert scene.settle(model="qwen3") == ()
    [request] = model.requests
    body = request["body"]
    assert (request["path"], body["model"], body["temperature"]) == (
        "/v1/chat/completions",
        "qwen3",
        0,
    )
    assert request["headers"]["Authorization"] == f"Bearer {KEY}"
    assert body["response_format"]["json_schema"]["schema"]["required"] == QUIZ_FIELDS
    [call] = scene.calls()
    assert (call.backend, call.model, call.http_status) == ("local", "qwen3", 200)
    assert (call.input_tokens, call.output_tokens, call.stage) == (120, 30, "received")
    assert call.seconds > 0


@pytest.mark.parametrize("path", ["", "/v1/", "/v1/chat/completions"])
def test_a_url_serves_as_an_agents_name_and_is_sent_no_key(scene, model, monkeypatch, path):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    model.script(draft())
    scene.request()
    assert scene.settle(model.url.removesuffix("/v1") + path) == ()
    assert model.requests[0]["path"] == "/v1/chat/completions"
    assert "Authorization" not in model.requests[0]["headers"]


@pytest.mark.parametrize(
    "reply",
    [
        f"On `{{key}}`:\n```json\n{DRAFT}\n```\nEnjoy!",
        f"<think>{{hm}}</think>\n{DRAFT}",
        f'Perhaps {{"questions": []}}, or {{"qu...\n</think>\n{DRAFT}',
        f'Perhaps {{"qu...\n</think>\n{DRAFT}',
        json.dumps(draft(asked(why="It holds </think>, too."))),
        message(
            content=[{"type": "thinking", "text": '{"a": 1}'}, *map(part, DRAFT.partition(","))]
        ),
    ],
)
def test_words_around_the_json_are_ignored(scene, model, reply):
    model.script(reply)
    scene.request()
    assert (scene.settle(), scene.outcomes()) == ((), ["ok"])


@pytest.mark.parametrize(
    ("reply", "outcome", "message"),
    [
        (Raw(401, {"error": {"message": f"Bad key {KEY}"}}), "login", "valid key in SHOP_LLM"),
        (Raw(429, "", {"Retry-After": "20"}), "rate-limited", "Wait 20 s, then retry"),
        (Raw(429, {"error": {"code": "insufficient_quota"}}), "no-credit", "Add credit"),
        (Raw(402, "Pay up"), "no-credit", "Add credit"),
        ('<think>Perhaps {"questions": []}', "cut-off", "was cut off"),
        (Raw(404, {"error": "no such model"}), "error", "It said: no such model"),
        (Raw(307, "", {"Location": "/elsewhere"}), "error", "HTTP 307"),
        (Raw(200, "<html>"), "nonsense", "did not answer as a chat endpoint"),
        (Raw(200, completion("", "length")), "cut-off", "was cut off"),
        (Raw(200, "{", {"Content-Length": "900"}), "cut-off", "hung up"),
        (HANG_UP, "cut-off", "hung up"),
        (DRAFT[:60], "cut-off", "was cut off"),
        ("I like turtles", "nonsense", "did not reply with JSON in 3 drafts"),
        ("[1, 2]", "nonsense", "did not reply with JSON"),
        ({"quiz": 1}, "rejected", "it held no questions"),
    ],
)
def test_each_failure_of_an_endpoint_has_its_own_message(
    scene, model, home, monkeypatch, caplog, reply, outcome, message
):
    monkeypatch.setenv("SHOP_LLM", KEY)
    model.configure(home, 'key_env = "SHOP_LLM"')
    model.script(reply, reply, reply)
    found, said = failure_of(scene)
    assert found == outcome
    assert message in said
    assert KEY not in said + caplog.text + str(scene.files_on_disk())


def test_an_endpoint_that_refuses_a_schema_is_asked_for_any_json(scene, model):
    refusal = Raw(400, {"error": {"message": "This response_format type is unavailable now"}})
    model.script(refusal, draft(), refusal, refusal)
    scene.request()
    assert (scene.settle(), scene.outcomes()) == ((), ["ok"])
    assert model.requests[1]["body"]["response_format"] == {"type": "json_object"}
    assert '"required":["questions","wanted","nothing_to_ask"]' in model.prompts[1]
    scene.request()
    assert "type is unavailable" in scene.settle()[0].message and len(model.requests) == 4


def test_a_url_takes_the_settings_of_the_table_that_has_it(scene, model, home, monkeypatch):
    monkeypatch.setenv("SHOP_LLM", KEY)
    model.configure(home, 'key_env = "SHOP_LLM"')
    model.script(draft())
    scene.request()
    assert scene.settle(f"{model.url}/chat/completions") == ()
    assert model.requests[0]["headers"]["Authorization"] == f"Bearer {KEY}"
    scene.runner.close()
    with ModelServer(Raw(401)) as second:
        scene.request(), scene.start(second.url)
        assert "`key_env` under an [agents.NAME] with this `url`" in scene.settle()[0].message
    assert "Authorization" not in second.requests[0]["headers"]


def test_any_other_url_takes_the_settings_of_endpoint_but_never_a_key(scene, model, home):
    write_config(home, '[agents.endpoint]\nkey_env = "SHOP_LLM"')
    with pytest.raises(BadInput, match="sent only to the `url` beside it"):
        scene.start(model.url)
    write_config(home, "[agents.endpoint]\ntimeout = 0.2")
    model.script(Held())
    assert "timed out after 0.2 s" in failure_of(scene, model.url)[1]


@pytest.mark.parametrize(
    ("head", "said"),
    [("<title>Bad &amp; gone\n gateway</title>", "Bad & gone gateway"), ("", "a web page")],
)
def test_a_proxys_error_page_becomes_one_short_line(scene, model, head, said):
    page = f"<!DOCTYPE html><html><head>{head}</head><body>{'<p>Sorry</p>' * 9000}</body></html>"
    model.script(Raw(502, page))
    message = failure_of(scene)[1]
    assert message.endswith(f"It said: {said}")
    assert len(message) < 120


@pytest.mark.parametrize(
    "reply",
    [
        message(content=None, refusal="Not this."),
        message(content=[{"type": "refusal", "refusal": "Not this."}]),
    ],
)
def test_a_refusal_is_shown_and_not_asked_again(scene, model, reply):
    model.script(reply)
    assert failure_of(scene)[1].endswith("It said: Not this.")
    assert scene.outcomes() == ["declined"]


@pytest.mark.parametrize("schema", [quiz_schema(12), THREAD_SCHEMA, grade_schema(3), TOUR_SCHEMA])
def test_a_schema_holds_nothing_that_a_strict_endpoint_refuses(schema):
    text = json.dumps(schema)
    assert "maxItems" not in text
    assert set(re.findall(r'"minItems": (\d+)', text)) <= {"0", "1"}
    assert text.count('"anyOf"') + text.count('"type": [') <= 16


def ollama_says(content, reason="stop"):
    counts = {"prompt_eval_count": 120, "eval_count": 30}
    return Raw(200, {"message": {"content": content}, "done_reason": reason, **counts})


def test_ollama_is_asked_for_a_context_that_holds_the_prompt(scene, model, home):
    settings = "budget = 90_000\nparameters = { seed = 1, max_tokens = 900, think = false }"
    write_config(home, f'blind_check = false\n[agents.ollama]\nurl = "{model.url}"\n{settings}')
    scene.review.edit("Payments", "Payments\n" + "A long note.\n" * 4_000, payments.NOTES)
    model.script(ollama_says(DRAFT), ollama_says("", "length"))
    scene.request()
    assert scene.settle("ollama", "qwen3") == ()
    path, body = model.requests[0]["path"], model.requests[0]["body"]
    assert (path, body["think"], body["truncate"]) == ("/api/chat", False, False)
    assert body["format"]["required"] == QUIZ_FIELDS
    assert body["options"].pop("num_ctx") * 3 > len(model.prompts[0]) > 80_000
    assert body["options"] == {"seed": 1, "num_predict": 900}
    assert (scene.calls()[0].input_tokens, scene.calls()[0].output_tokens) == (120, 30)
    scene.request()
    assert "was cut off" in scene.settle()[0].message


def test_a_missing_key_is_named_and_nothing_is_sent(scene, model, home):
    model.configure(home, 'key_env = "SHOP_LLM"')
    assert "SHOP_LLM holds no key" in failure_of(scene)[1]
    assert model.requests == []


def test_a_silent_endpoint_times_out(scene, model, home):
    model.configure(home, "timeout = 0.2")
    model.script(Held())
    assert failure_of(scene)[1].startswith("local timed out after 0.2 s")


def test_a_server_that_is_not_running_is_reported(scene):
    with socket.socket() as ours:  # bound and not listening
        ours.bind(("127.0.0.1", 0))
        outcome, message = failure_of(scene, f"http://127.0.0.1:{ours.getsockname()[1]}/v1")
    assert outcome == "unreachable"
    assert "Start the server" in message


@pytest.mark.parametrize(
    ("preset", "confinement"),
    [
        ("claude", "--safe-mode --tools  --permission-mode"),
        ("codex", "--sandbox read-only --ephemeral --skip-git-repo-check"),
        ("gemini", "--extensions none --policy"),
    ],
)
def test_a_preset_runs_confined_outside_the_repository(
    scene, programs, monkeypatch, preset, confinement
):
    monkeypatch.setenv("GIT_WORK_TREE", str(scene.review.root))
    programs.add(preset, says(preset, draft()))
    scene.request()
    assert scene.settle(preset, "small") == ()
    [call] = programs.calls(preset)
    assert confinement in " ".join(call["args"])
    assert "--model small" in " ".join(call["args"])
    assert "key=uuid4()" in call["stdin"]
    assert call["cwd_holds"] == ([".gemini"] if preset == "gemini" else [])
    assert not Path(call["cwd"]).is_relative_to(scene.review.root)
    assert not Path(call["cwd"]).exists() and not Path(call["env"]["TMPDIR"]).exists()
    assert call["env"]["REVIEWTOOL_NO_HOOKS"] == "1"
    assert "GIT_WORK_TREE" not in call["env"]
    assert scene.stored_quiz().model == f"{preset} · small"
    assert (scene.calls()[0].input_tokens, scene.calls()[0].output_tokens) == (120, 30)


def test_gemini_is_denied_every_tool_and_shown_no_file_mention(scene, programs):
    scene.review.edit("Payments", "See @~/diary, @/var/x and @a/../../b. @property", payments.NOTES)
    programs.add("gemini", says("gemini", draft()))
    scene.request(), scene.settle("gemini")
    [call] = programs.calls("gemini")
    [rule] = tomllib.loads(*call["files"].values())["rule"]
    assert (rule["toolName"], rule["decision"]) == ("*", "deny")
    assert r"See \@~/diary, \@/var/x and \@a/../../b. \@property" in call["stdin"]


def test_what_gemini_copies_from_the_prompt_loses_its_escape(scene, programs):
    scene.review.edit("ATTEMPTS = 3", "@retry")
    programs.add("gemini", says("gemini", draft(asked(why=r"See \@retry and \\@."))))
    scene.request(), scene.settle("gemini")
    assert scene.stored_quiz().questions[0].why == r"See @retry and \@."


@pytest.mark.parametrize(
    ("trial", "said"),
    [
        ('{"input": [1], "tools": [{"type": "web_search"}]}', "cannot turn off (web_search)"),
        (
            '{"input": [{"tools": [{"type": "namespace", "tools": [{"name": "spawn_agent"}]}]}]}',
            "cannot turn off (spawn_agent)",
        ),
        ("", "could not check"),
        ("compressed", "could not check"),
    ],
)
def test_codex_is_not_given_the_change_unless_its_tools_are_seen_to_be_off(
    scene, programs, trial, said
):
    programs.add("codex", says("codex", draft()), trial=trial)
    assert said in failure_of(scene, "codex")[1]
    assert programs.calls("codex") == []


@pytest.mark.parametrize("store", ["keyring", None])
def test_codex_has_its_tools_off_and_is_told_where_its_login_is(
    scene, programs, tmp_path, monkeypatch, store
):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path))
    settings = f'cli_auth_credentials_store = "{store}"\nmodel = "x"' if store else "not = toml ="
    (tmp_path / "config.toml").write_text(settings)
    programs.add("codex", says("codex", draft()))
    scene.request(), scene.settle("codex")
    args = programs.calls("codex")[0]["args"]
    *settings, catalog = (value for flag, value in pairwise(args) if flag == "-c")
    assert catalog.startswith("model_catalog_json=/")
    given = tomllib.loads("\n".join(settings))
    for feature in ("shell_tool", "apps", "plugins", "multi_agent", "hooks", "view_image"):
        assert given["features"][feature] is False
    assert (given.get("cli_auth_credentials_store"), "model" in given) == (store, False)
    assert args[-1] == "-"


def test_a_command_of_the_users_own_gets_its_placeholders_filled(scene, programs, home):
    write_config(home, '[agents.mine]\ncommand = "ask -m {model} {schema_file}"\nmodel = "big"')
    programs.add("ask", {"stdout": DRAFT, "stderr": "Loading..."})
    scene.request()
    assert scene.settle("mine") == ()
    [call] = programs.calls("ask")
    assert call["args"][:2] == ["-m", "big"]
    assert json.loads(call["files"][call["args"][2]])["required"] == QUIZ_FIELDS


def printed(event):
    return {"stdout": json.dumps(event), "exit": 1}


@pytest.mark.parametrize(
    ("preset", "step", "outcome", "message"),
    [
        (
            "claude",
            printed({"is_error": True, "result": "Please run /login"}),
            "login",
            "auth login",
        ),
        ("claude", {"stdout": '{"stop_reason": "max_tokens"}'}, "cut-off", "was cut off"),
        ("claude", {"stdout": '{"type": "result", "resu'}, "cut-off", "was cut off"),
        ("claude", {"stderr": "\x1b[31mbad flag", "exit": 2}, "error", "It said: bad flag"),
        ("codex", printed({"type": "error", "message": "usage limit"}), "rate-limited", "Wait"),
        ("codex", {"stderr": "429 insufficient_quota", "exit": 1}, "no-credit", "Add credit"),
        ("codex", {"stderr": "Quota exceeded. Check your plan.", "exit": 1}, "no-credit", "Add"),
        ("codex", {"stderr": "You are out of credits.", "exit": 1}, "no-credit", "Add credit"),
        ("gemini", {"stderr": "Quota exceeded for metric", "exit": 1}, "rate-limited", "Wait"),
        ("gemini", {"stderr": "Failed to sign in.", "exit": 1}, "login", "GEMINI_API_KEY"),
        ("codex", {"stderr": "401 Unauthorized", "exit": 1}, "login", "codex login"),
        ("gemini", printed({"error": {"message": "HTTP 429"}}), "rate-limited", "Wait"),
        ("gemini", {"stdout": "Hello!"}, "nonsense", "did not reply with JSON"),
        ("gemini", {"stdout": "x" * 4_000_001}, "nonsense", "was stopped"),
    ],
)
@pytest.mark.slow
def test_each_failure_of_a_program_has_its_own_message(
    scene, programs, preset, step, outcome, message
):
    programs.add(preset, *[step] * 3)
    found, said = failure_of(scene, preset)
    assert found == outcome
    assert message in said


def test_a_program_is_never_found_through_the_current_folder(scene, programs, monkeypatch):
    programs.add("claude", says("claude", draft()))
    monkeypatch.chdir(programs.folder)
    monkeypatch.setenv("PATH", ".:")
    outcome, message = failure_of(scene, "claude")
    assert outcome == "missing-program"
    assert "claude was not found. Install it" in message


def test_closing_ends_a_running_program(scene, programs):
    programs.add("claude", {"sleep": 120})
    scene.request(), scene.start("claude")
    [call] = until(lambda: programs.calls("claude"))
    scene.runner.close()
    until(lambda: scene.outcomes() == ["cancelled"])
    with pytest.raises(ProcessLookupError):
        os.kill(call["pid"], 0)
    assert scene.queued() == [("c1", "quiz")]


CALLER = """
import sys
from reviewtool.llm.backends.backend import Prompt, Trace
from reviewtool.llm.backends.program import Program
Program(sys.argv[1:]).complete(Prompt("", "", {}), Trace(), lambda: input("waiting\\n"))
"""


def test_a_program_and_its_prompt_do_not_outlive_a_killed_reviewtool():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)
        program = (
            f"import os, socket; line = socket.create_connection({listener.getsockname()}); "
            "line.send(os.getcwdb()); line.recv(1)"
        )
        command = [sys.executable, "-c", CALLER, sys.executable, "-c", program]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as caller:
            try:
                assert caller.stdout.readline() == b"waiting\n"
                line = listener.accept()[0]
                folder = Path(line.recv(4096).decode()).parent
            finally:
                caller.kill()
    with line:
        line.settimeout(20)
        assert line.recv(1) == b""
    until(lambda: not folder.exists())
