"""Models that follow a script: a loopback endpoint, and stand-ins for agent programs."""

import json
import shutil
import sys
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Raw:
    """An HTTP response as it is, in place of a well-formed completion."""

    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)


class Held:
    """A reply that is not sent until `release()`. `arrived` is set once it has been asked for."""

    def __init__(self, reply=None):
        self.reply = reply
        self.arrived, self.released = threading.Event(), threading.Event()

    def release(self):
        self.released.set()


HANG_UP = object()


def completion(content, finish_reason="stop"):
    text = content if isinstance(content, str) else json.dumps(content)
    return {
        "choices": [{"message": {"content": text}, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": 120, "completion_tokens": 30},
    }


class ModelServer:
    """An OpenAI-compatible endpoint on loopback. Use it in a `with`.

    Each request takes the next scripted reply: a dict or text (the model's words), `Raw`, `Held`,
    `HANG_UP`, or a function from the prompt's text to one of those.

        with ModelServer({"questions": [...]}, {"met": [True], "feedback": "Yes."}) as model:
            model.configure(home)  # or: reviewtool --agent {model.url}
            model.script({"reply": "It stands.", "questions": []})
    """

    def __init__(self, *replies, port=0):
        self.replies = list(replies)
        self.health = 200  # the status of a GET, which is how reviewtool sees that it is up
        self.requests = []  # each has path, headers and body
        self._held = []
        self._http = ThreadingHTTPServer(("127.0.0.1", port), _Handler)
        self._http.model = self
        self._http.handle_error = lambda *_: None  # a client that hangs up is no fault
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        for held in self._held:
            held.release()
        self._http.shutdown()
        self._http.server_close()

    def script(self, *replies):
        self.replies.extend(replies)

    @property
    def prompts(self):
        return [_text_of(request["body"]) for request in self.requests]

    def configure(self, home, settings="", blind_check=False):
        """Makes it the user's agent, named "local". `settings` is more TOML for its table."""
        top = 'agent = "local"' + ("" if blind_check else "\nblind_check = false")
        write_config(home, f'{top}\n[agents.local]\nurl = "{self.url}"\n{settings}\n')

    def _next(self, request):
        self.requests.append(request)
        reply = self.replies.pop(0) if self.replies else Raw(500, "The script has run out.")
        if isinstance(reply, Held):
            self._held.append(reply)
            reply.arrived.set()
            reply.released.wait()
            reply = reply.reply
        return reply(_text_of(request["body"])) if callable(reply) else reply


def _text_of(body):
    return "\n".join(message["content"] for message in body["messages"])


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(self.server.model.health)
        self.end_headers()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = self.server.model._next({"path": self.path, "headers": self.headers, "body": body})
        if reply is HANG_UP:
            return
        raw = reply if isinstance(reply, Raw) else Raw(200, completion(reply))
        data = (raw.body if isinstance(raw.body, str) else json.dumps(raw.body)).encode()
        self.send_response(raw.status)
        for name, value in {"Content-Length": str(len(data)), **raw.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


def write_config(home, text):
    path = home / ".config" / "reviewtool" / "config.toml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


_STAND_IN = """\
import json, os, pathlib, re, sys, time
here = pathlib.Path(sys.argv[0])
calls = here.with_suffix(".calls")
if sys.argv[1:] == ["debug", "models"]:
    sys.exit(print('{"models": [{"slug": "small", "tool_mode": "code_mode_only"}]}'))
if trial := re.search('base_url="(.*?)"', " ".join(sys.argv)):
    from urllib.request import urlopen
    request = here.with_suffix(".trial").read_bytes()
    sys.exit(urlopen(trial[1], request).close() if request else None)
step = json.loads(here.with_suffix(".script").read_text())[len(calls.read_text().splitlines())]
files = {each: open(each).read() for each in sys.argv[1:] if os.path.isfile(each)}
call = {"args": sys.argv[1:], "stdin": sys.stdin.read(), "cwd": os.getcwd(), "files": files}
call |= {"cwd_holds": os.listdir(), "env": dict(os.environ), "pid": os.getpid()}
with calls.open("a") as log:
    log.write(json.dumps(call) + "\\n")
time.sleep(step.get("sleep", 0))
sys.stdout.write(step.get("stdout", ""))
sys.stderr.write(step.get("stderr", ""))
sys.exit(step.get("exit", 0))
"""


class StandIns:
    """A folder to use as the whole of PATH, so that no real agent program can be run."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(parents=True)
        (folder / "git").symlink_to(shutil.which("git"))

    def add(self, name, *steps, trial='{"input": ["Say nothing."], "tools": []}'):
        """Each call takes the next step: a dict of any of stdout, stderr, exit and sleep.

        `trial` is the request that it sends, as Codex, when its tools are checked.
        """
        program = self.folder / name
        program.write_text(f"#!{sys.executable} -IS\n{_STAND_IN}")
        program.chmod(0o755)
        program.with_suffix(".script").write_text(json.dumps(steps))
        program.with_suffix(".trial").write_text(trial)
        program.with_suffix(".calls").write_text("")

    def calls(self, name):
        lines = (self.folder / name).with_suffix(".calls").read_text().split("\n")[:-1]
        return [json.loads(line) for line in lines]


def says(preset, reply):
    """The step in which that program prints `reply` in its own envelope."""
    text = json.dumps(reply)
    usage = {"input_tokens": 120, "output_tokens": 30}
    events = {
        "claude": [
            {"type": "result", "is_error": False, "structured_output": reply, "usage": usage}
        ],
        "codex": [
            {"type": "turn.started"},
            {"type": "item.completed", "item": {"type": "agent_message", "text": text}},
            {"type": "turn.completed", "usage": usage},
        ],
        "gemini": [
            {
                "response": f"```json\n{text}\n```",
                "stats": {"models": {"flash": {"tokens": {"prompt": 120, "candidates": 30}}}},
            }
        ],
    }[preset]
    return {"stdout": "".join(json.dumps(event) + "\n" for event in events)}
