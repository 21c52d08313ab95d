"""What a request that is turned away gets to see. None of it comes from the review."""

from msgspec import Struct
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response

from reviewtool.web.prose import with_code

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
<title>{title} · reviewtool</title>
<style>
body {{ font: 1.0625rem/1.5 system-ui, sans-serif; max-width: 32rem; margin: 15vh auto 0;
  padding: 0 1.25rem; overflow-wrap: anywhere; background: Canvas }}
h1 {{ font-size: 1.375rem; line-height: 1.25 }}
code {{ font: .9em ui-monospace, monospace; background: #8883; padding: .1em .3em;
  border-radius: .3em }}
</style>
<main><h1>{title}</h1><p>{advice}</p></main>
</html>
"""


class Refusal(Struct, frozen=True):
    status: int
    title: str
    advice: str  # with commands between backticks

    def response(self, request: Request) -> Response:
        headers = {"www-authenticate": "Bearer"} if self.status == 401 else {}
        if "text/html" not in request.headers.get("accept", ""):
            return PlainTextResponse(f"{self.title}. {self.advice}", self.status, headers)
        advice = with_code(self.advice)
        return HTMLResponse(_PAGE.format(title=self.title, advice=advice), self.status, headers)


_GET_THE_LINK = "Ask your agent for it, or run `reviewtool` in the repository to print it again."

NO_TOKEN = Refusal(
    401,
    "This review needs its link",
    f"Open the whole link, the one that ends in `?token=…`, with cookies allowed. {_GET_THE_LINK}",
)
WRONG_TOKEN = Refusal(
    401,
    "This link does not open this review",
    f"It was cut short, or belongs to another review. You need the current link. {_GET_THE_LINK}",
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
    "If the name is yours, as with a proxy or `tailscale serve`, run `reviewtool stop` and start "
    "it again with `--allow-host NAME`.",
)
