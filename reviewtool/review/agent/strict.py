"""The `--strict` option, which refuses a submission with a false citation or a lint warning."""

from reviewtool.base.errors import BadInput
from reviewtool.review.output.item_json import Json


class StrictRefusal(BadInput):
    """Raised when `--strict` refuses a submission. `report` is the command's usual output."""

    def __init__(self, noun: str, report: Json, problems: list[str]) -> None:
        summary = f"--strict refused the {noun}, and nothing was stored. Mend and resend:"
        super().__init__(summary, problems)
        self.report = report


def refuse_if_unsound(noun: str, report: Json, anchors: list[Json]) -> None:
    problems = [
        f"{each['id']}: {field}ungrounded: {each['reason']}"
        for field, claims in (("", anchors), ("see: ", report.get("see", ())))
        for each in claims
        if each["grounding"] == "ungrounded"
    ]
    problems += [
        f"{warning['question'] or 'the quiz'}: {warning['rule']}: {warning['message']}"
        for warning in report.get("warnings", ())
    ]
    if problems:
        raise StrictRefusal(noun, report, problems)
