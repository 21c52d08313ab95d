"""Calls an OpenAI-compatible chat endpoint, with a JSON schema for the reply."""

import asyncio
import json
import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

import httpx
from msgspec import Struct

from reviewtool.base.http_client import client_options
from reviewtool.llm.backends.backend import (
    POLL_SECONDS,
    REPLY_BYTES,
    ModelFailure,
    Prompt,
    Trace,
    abridged,
    count,
    cut_off,
    dig,
    no_credit,
    outcome_of,
    too_long,
)

_PROBE_SECONDS = 5
_GATEWAY_DOWN = (502, 503, 504)


def base_url(given: str) -> httpx.URL:
    """Normalise an endpoint's URL, so that different spellings of it compare equal."""
    url = httpx.URL(given)
    return url.copy_with(path=url.path.rstrip("/").removesuffix("/chat/completions") or "/v1")


class ChatEndpoint(Struct, frozen=True, dict=True):
    url: str
    model: str | None
    key_env: str | None
    parameters: Mapping[str, Any]
    table: str  # this endpoint's section in config.toml, for error messages

    @property
    def origin(self) -> str:
        url = httpx.URL(self.url)
        return f"{url.scheme}://{url.netloc.decode()}"

    def complete(self, prompt: Prompt, trace: Trace, check_cancelled: Callable[[], None]) -> str:
        request = {
            **({"model": self.model} if self.model else {}),
            "messages": [
                {"role": "system", "content": prompt.instructions},
                {"role": "user", "content": prompt.material},
            ],
            **self._options(prompt),
            "stream": False,
        }
        response, body = self._send(request, trace, check_cancelled)
        if _refuses_schema(request, response, body):
            request["response_format"] = {"type": "json_object"}
            response, body = self._send(request, trace, check_cancelled)
        return self._reply(self._result(response, body), trace)

    def probe(self) -> None:
        """Request the list of models. Any response but a gateway error counts as reachable."""
        # Send the API key with the probe, since a proxy may ban a client after repeated 401s.
        headers = self._authorization()
        try:
            with self._prober.stream("GET", self._route("models"), headers=headers) as response:
                if response.status_code in _GATEWAY_DOWN:
                    raise self._refused(response, "")
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise self._broken(error, Trace()) from None
        except httpx.HTTPError:
            pass  # the server accepted the connection, so it is probably just busy

    @cached_property
    def _prober(self) -> httpx.Client:
        """One client for all probes, since creating one reloads every CA certificate."""
        return httpx.Client(timeout=_PROBE_SECONDS, **client_options(self.url))

    def _options(self, prompt: Prompt) -> dict[str, Any]:
        schema = {"name": "reply", "strict": True, "schema": prompt.schema}
        return {
            "response_format": {"type": "json_schema", "json_schema": schema},
            **self.parameters,
        }

    def _chat_url(self) -> httpx.URL:
        return self._route("chat/completions")

    def _route(self, name: str) -> httpx.URL:
        url = base_url(self.url)
        return url.copy_with(path=f"{url.path}/{name}")

    def _authorization(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"} if (key := self._key()) else {}

    def _key(self) -> str:
        key = os.environ.get(self.key_env, "").strip() if self.key_env else ""
        if self.key_env and not (key and key.isascii() and key.isprintable()):
            raise ModelFailure(
                "login", f"{self.key_env} holds no key. Export it and start reviewtool again."
            )
        return key

    def _send(
        self, request: Any, trace: Trace, check_cancelled: Callable[[], None]
    ) -> tuple[httpx.Response, str]:
        try:
            response, body = asyncio.run(self._post_until_stopped(request, trace, check_cancelled))
        except httpx.HTTPError as error:
            raise self._broken(error, trace) from None
        return response, body.decode(errors="replace")

    async def _post_until_stopped(
        self, request: Any, trace: Trace, check_cancelled: Callable[[], None]
    ) -> tuple[httpx.Response, bytes]:
        # The request runs as a task so that it can be cancelled, which a blocking request cannot.
        post = asyncio.create_task(self._post(request, trace))
        while not post.done():
            check_cancelled()
            await asyncio.wait([post], timeout=POLL_SECONDS)
        return post.result()

    async def _post(self, request: Any, trace: Trace) -> tuple[httpx.Response, bytes]:
        async def note_progress(event: str, _: Any) -> None:
            if event.endswith("send_request_body.complete"):
                trace.stage = "waiting"

        headers = {"Content-Type": "application/json", **self._authorization()}
        async with (
            httpx.AsyncClient(timeout=None, **client_options(self.url)) as client,
            client.stream(
                "POST",
                self._chat_url(),
                content=json.dumps(request),
                headers=headers,
                extensions={"trace": note_progress},
            ) as response,
        ):
            trace.stage, trace.http_status = "receiving", response.status_code
            body = bytearray()
            async for chunk in response.aiter_bytes():
                body += chunk
                trace.received_bytes = len(body)
                if len(body) > REPLY_BYTES:
                    raise too_long(self.origin)
        trace.stage = "received"
        return response, bytes(body)

    def _result(self, response: httpx.Response, body: str) -> Any:
        result = None
        with suppress(ValueError, RecursionError):
            result = json.loads(body)
        if not response.is_success or dig(result, "error"):
            said = dig(result, "error", "message") or dig(result, "error") or body
            said = abridged(str(said), [self._key()])
            if response.status_code == 402 or outcome_of(body) == "no-credit":
                raise ModelFailure("no-credit", f"{no_credit(self.origin)} It said: {said}")
            raise self._refused(response, said)
        return result

    def _reply(self, result: Any, trace: Trace) -> str:
        trace.input_tokens = count(dig(result, "usage", "prompt_tokens"))
        trace.output_tokens = count(dig(result, "usage", "completion_tokens"))
        choice = dig(result, "choices", 0)
        return self._words(dig(choice, "message"), dig(choice, "finish_reason"))

    def _words(self, message: Any, ending: Any) -> str:
        if ending == "length":
            raise cut_off(self.origin)
        if not isinstance(message, dict):
            raise ModelFailure(
                "nonsense",
                f"{self.origin} did not answer as a chat endpoint does. Check its URL, which "
                "usually ends in /v1.",
            )
        content, refusal = message.get("content"), message.get("refusal")
        # Some servers send a list of typed parts. Keep the text, and skip the model's reasoning.
        if isinstance(content, list):
            refusal = refusal or _parts(content, "refusal")
            content = _parts(content, "text")
        if refusal or ending == "content_filter":
            raise ModelFailure(
                "declined",
                f"The model at {self.origin} declined. Reword the request, or pick another with "
                f"--model. It said: {abridged(str(refusal or ending))}",
            )
        return str(content or "")

    def _refused(self, response: httpx.Response, said: str) -> ModelFailure:
        status = response.status_code
        cause = f"{self.origin} answered HTTP {status}"
        said = f" It said: {said}" if said else ""
        if status in (401, 403):
            way_out = (
                f"Put a valid key in {self.key_env}"
                if self.key_env
                else f"Name the key's variable as `key_env` under {self.table}"
            )
            message = f"{cause}: the key is missing or has expired. {way_out}, and start again."
            return ModelFailure("login", message + said)
        if status == 429:
            after = response.headers.get("Retry-After", "")
            wait = f"Wait {after[:8]} s" if after.isdecimal() else "Wait a little"
            return ModelFailure(
                "rate-limited", f"{cause}: too many requests. {wait}, then retry.{said}"
            )
        way_out = (
            "Retry, or look at the server's log."
            if status >= 500
            else f"Check its URL and the model's name, or lower `budget` under {self.table}."
        )
        return ModelFailure("error", f"{cause}. {way_out}{said}")

    def _broken(self, error: httpx.HTTPError, trace: Trace) -> ModelFailure:
        if trace.stage != "starting":
            message = f"{self.origin} hung up, so its reply was cut off. Check it and retry."
            return ModelFailure("cut-off", message)
        return ModelFailure(
            "unreachable",
            f"Could not reach {self.origin} ({abridged(str(error), [self._key()])}). Start the "
            "server and retry, or check its URL.",
        )


def _refuses_schema(request: Any, response: httpx.Response, body: str) -> bool:
    return (
        dig(request, "response_format", "type") == "json_schema"
        and response.status_code in (400, 422)
        and bool(re.search(r"(?i)response.?format|json.?schema", body))
    )


def _parts(content: list[Any], type: str) -> str:
    return "".join(str(dig(part, type) or "") for part in content if dig(part, "type") == type)
