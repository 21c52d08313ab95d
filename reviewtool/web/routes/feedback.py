"""Problem reports from the page. The package is imported on use, since it is seldom needed."""

from base64 import b64encode
from typing import TYPE_CHECKING

from reviewtool.web.routes.call import Call, Reply, Routes

if TYPE_CHECKING:
    from reviewtool.feedback import Report

routes = Routes()


def _gather(call: Call) -> "Report":
    from reviewtool.feedback import gather

    return gather(call.review, call.text("words"), call.request.headers.get("user-agent"))


@routes.get("/ui/feedback")
def consent(call: Call) -> Reply:
    from reviewtool.feedback import CONSENT_NOTE, collector_url

    contents = _gather(call).contents
    return call.render(
        "sheets/feedback.html", contents=contents, note=CONSENT_NOTE, collector=collector_url()
    )


@routes.post("/ui/feedback/download")
def download(call: Call) -> Reply:
    report = _gather(call)
    content = b64encode(report.archive()).decode()
    return {
        "file": {"name": report.filename, "content": content},
        "toast": f"Saved {report.filename}",
    }


@routes.post("/ui/feedback/send")
def send(call: Call) -> Reply:
    from reviewtool.feedback import deliver

    if call.has("download"):
        return download(call)
    return {"toast": deliver(_gather(call), key=call.text("key") or None)}
