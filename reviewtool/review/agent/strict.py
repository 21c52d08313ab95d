"""What `--strict` refuses: a claim that is false, or a warning."""

from reviewtool.base.errors import BadInput
from reviewtool.review.output.item_json import Json


class StrictRefusal(BadInput):
    """Valid, but not sound. `report` is what the command would print."""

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
