"""Routes for problem reports. They are rare, so `reviewtool.feedback` is imported only on use."""

from base64 import b64encode
from typing import TYPE_CHECKING

from reviewtool.web.routes.context import Context, Reply, Routes

if TYPE_CHECKING:
    from reviewtool.feedback import Report

routes = Routes()


def _gather(ctx: Context) -> "Report":
    from reviewtool.feedback import gather

    return gather(ctx.review, ctx.text("words"), ctx.request.headers.get("user-agent"))


@routes.get("/ui/feedback")
def consent(ctx: Context) -> Reply:
    from reviewtool.feedback import CONSENT_NOTE, collector_url

    contents = _gather(ctx).contents
    return ctx.render(
        "sheets/feedback.html", contents=contents, note=CONSENT_NOTE, collector=collector_url()
    )


@routes.post("/ui/feedback/download")
def download(ctx: Context) -> Reply:
    report = _gather(ctx)
    content = b64encode(report.archive()).decode()
    return {
        "file": {"name": report.filename, "content": content},
        "toast": f"Saved {report.filename}",
    }


@routes.post("/ui/feedback/send")
def send(ctx: Context) -> Reply:
    from reviewtool.feedback import deliver

    if ctx.has("download"):
        return download(ctx)
    ctx.access.require_judge()
    return {"toast": deliver(_gather(ctx), key=ctx.send_key)}
