"""The page's reports of what has been on screen."""

from reviewtool.store.looked import Looked, add_looked
from reviewtool.web.dom_ids import file_id
from reviewtool.web.routes.call import Call, Reply, Routes
from reviewtool.web.views.leads import all_leads

routes = Routes()


@routes.post("/ui/looked")
def looked(call: Call) -> Reply:
    """Takes `file` as "ID VERSION" and `lead` as its stamp. What is not today's is passed over."""
    # A view of a part of a file's change adds "+" and a name to the version.
    versions = {str(each).partition("+")[0] for each in call.fields.getlist("file")}
    stamps = set(call.fields.getlist("lead"))
    files = {
        file.path: file.version
        for file in call.board.change.files
        if f"{file_id(file.path)} {file.version}" in versions
    }
    found = all_leads(call.board) if stamps else []
    leads = {lead.key: lead.summary for lead in found if lead.stamp in stamps}
    if files or leads:
        add_looked(call.review.store, Looked(files, leads))
    return None
