"""A model on loopback that speaks the protocols of Anthropic, OpenAI and Google.

Set `model.reply` to a function from a `Request` to text, a `ToolCall` or a `Failure`.
"""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4


@dataclass
class ToolCall:
    name: str
    arguments: dict | str  # text is for one of Codex's free-form tools
    namespace: str | None = None


@dataclass
class Failure:
    status: int
    message: str
    code: str | None = None


@dataclass
class Request:
    path: str
    body: dict

    @property
    def text(self):
        """Every string in it, one a line."""
        return "\n".join(each for each in _walk(self.body) if isinstance(each, str))

    @property
    def turns(self):
        """The conversation so far, in the protocol's own form."""
        return self.body.get("messages") or self.body.get("input") or self.body["contents"]

    @property
    def tools(self):
        """The names of all that it offers, wherever in the request they are."""
        parts = (each for each in _walk(self.body) if isinstance(each, dict))
        lists = [part[key] for part in parts for key in _TOOL_LISTS if part.get(key)]
        leaves = [tool for each in lists for tool in each if not _TOOL_LISTS & tool.keys()]
        return sorted(tool.get("name") or tool.get("type") or str(tool) for tool in leaves)


_TOOL_LISTS = {"tools", "additional_tools", "functionDeclarations"}


def _walk(value):
    yield value
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _walk(each)


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.reply = lambda request: "Done."

    def script(self, *replies):
        """One for each request, in order. The last is repeated."""
        waiting = list(replies)
        self.reply = lambda request: waiting.pop(0) if waiting[1:] else waiting[0]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = Request(
            self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        )
        if "count" in self.path.lower():
            return self._send_json(200, {"input_tokens": 1, "totalTokens": 1})
        self.server.requests.append(request)
        reply = self.server.reply(request)
        if isinstance(reply, Failure):
            error = {"type": "error", "code": reply.code or reply.status, "message": reply.message}
            return self._send_json(reply.status, {"type": "error", "error": error})
        if ":generateContent" in self.path:
            return self._send_json(200, _google(reply))
        if "/messages" in self.path or "/responses" in self.path:
            events = _anthropic(reply) if "/messages" in self.path else _openai(reply)
            stream = "".join(
                f"event: {name}\ndata: {json.dumps({'type': name, **fields})}\n\n"
                for name, fields in events
            )
        else:
            stream = f"data: {json.dumps(_google(reply))}\n\n"
        return self._send(200, "text/event-stream", stream)

    def _send_json(self, status, value):
        self._send(status, "application/json", json.dumps(value))

    def _send(self, status, content_type, text):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


_USAGE = {"input_tokens": 120, "output_tokens": 30}


def _anthropic(reply):
    id, is_call = uuid4().hex, isinstance(reply, ToolCall)
    message = {"id": f"msg_{id}", "type": "message", "role": "assistant", "model": "scripted"}
    yield "message_start", {"message": {**message, "content": [], "usage": _USAGE}}
    if is_call:
        block = {"type": "tool_use", "id": f"toolu_{id}", "name": reply.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}
    yield "content_block_start", {"index": 0, "content_block": block}
    yield "content_block_delta", {"index": 0, "delta": delta}
    yield "content_block_stop", {"index": 0}
    ending = {"stop_reason": "tool_use" if is_call else "end_turn"}
    yield "message_delta", {"delta": ending, "usage": _USAGE}
    yield "message_stop", {}


def _openai(reply):
    id = uuid4().hex
    if isinstance(reply, ToolCall):
        item = {"call_id": f"call_{id}", "name": reply.name}
        item |= {"namespace": reply.namespace} if reply.namespace else {}
        if isinstance(reply.arguments, str):
            item |= {"type": "custom_tool_call", "input": reply.arguments}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(reply.arguments)}
    else:
        content = [{"type": "output_text", "text": reply}]
        item = {"type": "message", "id": f"msg_{id}", "role": "assistant", "content": content}
    yield "response.created", {"response": {"id": id}}
    yield "response.output_item.done", {"item": item}
    yield "response.completed", {"response": {"id": id, "usage": {**_USAGE, "total_tokens": 150}}}


def _google(reply):
    if isinstance(reply, ToolCall):
        part = {"functionCall": {"name": reply.name, "args": reply.arguments}}
    else:
        part = {"text": reply}
    counts = {"promptTokenCount": 120, "candidatesTokenCount": 30, "totalTokenCount": 150}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return {"candidates": [candidate], "usageMetadata": counts}
