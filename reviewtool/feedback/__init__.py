"""Builds bug reports for reviewtool's maintainers: redacted archives of a review's logs."""

from reviewtool.feedback.attachments import gather
from reviewtool.feedback.delivery import collector_url, deliver
from reviewtool.feedback.report import Report

CONSENT_NOTE = (
    "The review's records quote code from the change, and hold your comments and answers. No "
    "source file is attached. Credentials and the name of your home folder are removed, but "
    "redaction can miss things: look through the report before you make it public."
)

__all__ = ["CONSENT_NOTE", "Report", "collector_url", "deliver", "gather"]
