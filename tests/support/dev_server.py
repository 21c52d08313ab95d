"""A small server-rendered shop with a log-in form, in a thread, on a free loopback port."""

import socket
import threading

import uvicorn
from starlette.applications import Starlette
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route, WebSocketRoute

from tests.support.waiting import until

HEAD = """<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Shop</title>
<meta name="viewport" content="width=device-width">
<style>body { font: 17px/2 Georgia, serif; margin: 20px; background: #faf7f2; color: #222 }
button { width: 100%; padding: 14px; border: 0; background: #2e2a25; color: #fff; font: inherit }
</style></head><body>"""
ORDER = """<h1>Your order</h1><p>2 × Stoneware mug: €36</p><p>Total: €40</p>
<button class="pay" onclick="document.title = 'paid'">Pay nwo</button>
<p style="height: 1500px"><a href="/account">Your account</a></p>"""
_LOG_IN = """<form method="post"><label>Name <input name="name"></label>
<button>Log in</button></form>"""


class DevServer:
    """`pages` maps a path to its body, or to a response. `heard` has each request."""

    def __init__(self, port=0):
        self.pages, self.heard, self.port = {"/checkout": ORDER, "/login": _LOG_IN}, [], port
        self.start()
        self.origin = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.stop()

    def start(self):
        listening = socket.create_server(("127.0.0.1", self.port))
        self.port = listening.getsockname()[1]
        routes = [
            WebSocketRoute("/socket", self._echo),
            Route("/{path:path}", self._answer, methods=["GET", "POST"]),
        ]
        config = uvicorn.Config(Starlette(routes=routes), log_config=None, lifespan="off")
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([listening],), daemon=True)
        self._thread.start()
        until(lambda: self._server.started)

    def stop(self):
        self._server.should_exit = self._server.force_exit = True
        self._thread.join()

    async def _answer(self, request):
        path, own = request.url.path, f"http://{request.headers['host']}"
        self.heard.append(f"{request.url} {request.headers.items()} {await request.body()}")
        if (request.method, path) == ("POST", "/login"):
            if request.headers.get("origin") != own:
                return Response("Cross-site form", 403)
            response = RedirectResponse(f"{own}/account", 303)
            response.set_cookie("user", (await request.form())["name"], domain="127.0.0.1")
            return response
        if path == "/account":
            if "user" not in request.cookies:
                return RedirectResponse(f"{own}/login")
            body = f'<h1>Hello, {request.cookies["user"]}</h1><a href="{own}/checkout">Order</a>'
            strict = {"content-security-policy": "default-src 'none'; frame-ancestors 'none'"}
            return HTMLResponse(f"<!doctype html>{body}", 200, strict | {"x-frame-options": "DENY"})
        if path == "/headers":
            return JSONResponse(dict(request.headers))
        page = self.pages.get(path, Response("Not found", 404))
        return HTMLResponse(HEAD + page) if isinstance(page, str) else page

    async def _echo(self, websocket):
        self.heard.append(f"{websocket.url} {websocket.headers.items()}")
        await websocket.accept(next(iter(websocket.scope["subprotocols"]), None))
        async for text in websocket.iter_text():
            await websocket.send_text(text.upper())
