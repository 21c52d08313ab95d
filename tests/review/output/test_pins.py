from reviewtool.review.agent.submissions import submit_comments
from reviewtool.review.output.status import status_json
from tests.sources.changes import opened
from tests.support.payments import write_change


def test_the_agent_is_not_told_that_a_pins_element_is_still_there(repo):
    review = opened(write_change(repo))
    pin = {"kind": "region", "url": "/checkout", "selector": "#pay", "body": "Too small."}
    submit_comments(review, [pin, {"kind": "file", "body": "Fine."}])
    assert [each["freshness"] for each in status_json(review)["comments"]] == ["unknown", "current"]
