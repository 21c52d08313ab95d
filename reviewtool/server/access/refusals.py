"""The error pages for refused requests. They contain nothing from any review."""

from base64 import b64encode
from functools import cache
from hashlib import sha256

from msgspec import Struct
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response

from reviewtool.base.resources import resource
from reviewtool.server.access.headers import POLICY, policy_header
from reviewtool.web.prose import with_code

_PAGE = """<!doctype html>
<html lang="en"{data}>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
<title>{title} · reviewtool</title>
{script}
<style>
body {{ font: 1.0625rem/1.5 system-ui, sans-serif; max-width: 32rem; margin: 15vh auto 0;
  padding: 0 1.25rem; overflow-wrap: anywhere; background: Canvas }}
h1 {{ font-size: 1.375rem; line-height: 1.25 }}
code {{ font: .9em ui-monospace, monospace; background: #8883; padding: .1em .3em;
  border-radius: .3em }}
</style>
<main><h1>{title}</h1><p>{advice}</p>{onward}</main>
</html>
"""


class Refusal(Struct, frozen=True):
    status: int
    title: str
    advice: str  # text in backticks is shown as code
    # Whether to include forward.js, which redirects a browser that has a saved session.
    may_forward: bool = False
    leads_to_inbox: bool = False

    def response(self, request: Request, **data: str | None) -> Response:
        """Renders the refusal. `data` becomes attributes for forward.js, and is not escaped."""
        headers = {"www-authenticate": "Bearer"} if self.status == 401 else {}
        if not wants_page(request):
            return PlainTextResponse(f"{self.title}. {self.advice}", self.status, headers)
        script, policy = _forwarding() if self.may_forward else ("", {})
        page = _PAGE.format(
            title=self.title,
            advice=with_code(self.advice),
            script=script,
            onward='<a href="../../">Go to the inbox</a>' * self.leads_to_inbox,
            data="".join(f' data-{name}="{value}"' for name, value in data.items() if value),
        )
        return HTMLResponse(page, self.status, headers | policy)


def wants_page(request: Request) -> bool:
    return "text/html" in request.headers.get("accept", "")


@cache
def _forwarding() -> tuple[str, dict[str, str]]:
    """Returns forward.js as an inline script, and a content security policy that allows it."""
    script = (resource("static") / "forward.js").read_text(encoding="utf-8")
    digest = b64encode(sha256(script.encode()).digest()).decode()
    policy = policy_header({**POLICY, "script-src": f"'sha256-{digest}'"})
    return f"<script>{script}</script>", policy


_GET_THE_LINK = "Ask your agent for it, or run `reviewtool` in the repository to print it again."
_PAIR = "run `reviewtool inbox` on your computer, with `--phone` for a phone"

FORWARDING = Refusal(200, "Opening the review", "This needs JavaScript.", may_forward=True)
NO_TOKEN = Refusal(
    401,
    "This browser is not signed in",
    f"To pair it for every review, {_PAIR}. For one review, open its whole link, which ends in "
    f"`?token=…`, with cookies allowed. {_GET_THE_LINK}",
    may_forward=True,
)
WRONG_TOKEN = Refusal(
    401,
    "This link does not open a review",
    f"It was cut short or withdrawn, or its review was stopped. {_GET_THE_LINK}",
    may_forward=True,
)
USED_CODE = Refusal(
    401,
    "This link has been used, or is too old",
    f"It works once, within ten minutes. For another, {_PAIR}.",
    may_forward=True,
)
STOPPED = Refusal(
    503, "This review was stopped", "Run `reviewtool` in its repository to open it again."
)
NO_REVIEW = Refusal(
    404, "There is no such review", "It may have been deleted.", leads_to_inbox=True
)
FOREIGN_ORIGIN = Refusal(
    403,
    "Only the review's own page can change it",
    "This request did not come from that page, so nothing was changed. Behind a proxy, start "
    "reviewtool with `--allow-host NAME`. From a script, send `Authorization: Bearer TOKEN`.",
)
UNKNOWN_HOST = Refusal(
    400,
    "reviewtool does not answer to this name",
    "If the name is yours, as with a proxy, run `reviewtool inbox --allow-host NAME`.",
)
