"""A tour is in the words of the agent, or of a model that did not write the change."""

import pytest

from reviewtool.review.agent.quiz import blind_paper
from reviewtool.review.agent.tour import submit_tour
from reviewtool.review.output.markdown import export_markdown
from tests.support.payments import PAYMENT, quiz

NOTE = {"file": PAYMENT, "quote": "ATTEMPTS = 3", "body": "Three is a guess."}
TOUR = {
    "summary": "Charges are retried.",
    "chapters": [{"title": "Retries", "files": [PAYMENT], "notes": [NOTE]}],
}


@pytest.mark.parametrize("model", [None, "small<b>"])
def test_a_tour_says_whose_words_it_is_in(page, model):
    submit_tour(page.review, TOUR, model="an earlier one")
    submit_tour(page.review, TOUR, model=model)
    html = " ".join(page.get("/").text.replace("&#39;", "'").split())
    paper, markdown = blind_paper(page.review, quiz())["paper"], export_markdown(page.placement())
    as_agent = [
        "The agent's summary" in html,
        "from the agent's tour" in html,
        "The author's tour" in paper,
        "**Agent**" in markdown,
    ]
    as_outsider = [
        "Summary by small&lt;b&gt;, which did not write this change" in html,
        "from the tour by small&lt;b&gt;" in html,
        "A tour by a model that did not write the change" in paper,
        markdown.count("**A model that did not write the change**") == 2,
    ]
    assert (as_agent, as_outsider) == ([not model] * 4, [bool(model)] * 4)
