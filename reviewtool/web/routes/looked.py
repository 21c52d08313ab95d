"""The page's reports of what has been on screen."""

from reviewtool.diff.change import SPAN_MARK
from reviewtool.diff.span import FROM_BASE
from reviewtool.store.looked import Looked, add_looked, read_looked
from reviewtool.web.dom_ids import file_id
from reviewtool.web.routes.call import Call, Reply, Routes
from reviewtool.web.views.leads import all_leads

routes = Routes()


@routes.post("/ui/looked")
def looked(call: Call) -> Reply:
    """Takes `file` as "ID VERSION" and `lead` as its stamp. What is not today's is passed over."""
    reports = (str(each).partition(SPAN_MARK) for each in call.fields.getlist("file"))
    bases = {version: base for version, _, base in reports}
    # What has changed since a round completes a file only for one who saw the rest.
    begun = {*read_looked(call.review.store).files, *call.board.marks}
    stamps = set(call.fields.getlist("lead"))
    files = {
        file.path: file.version
        for file in call.board.change.files
        if (base := bases.get(f"{file_id(file.path)} {file.version}")) is not None
        and (base in ("", FROM_BASE) or file.path in begun)
    }
    found = all_leads(call.board) if stamps else []
    leads = {lead.key: lead.summary for lead in found if lead.stamp in stamps}
    if files or leads:
        add_looked(call.review.store, Looked(files, leads))
    return None
