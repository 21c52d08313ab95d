import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from reviewtool.review.agent import replies
from reviewtool.review.agent.submissions import submit_suggestions
from reviewtool.review.output import escapes, status
from reviewtool.review.output.markdown import export_markdown
from reviewtool.review.output.table import summary
from reviewtool.review.reviewer import answers, verdicts
from reviewtool.review.reviewer.scorecard import scorecard_comment
from tests.support.payments import REFERENCE, choice, suggestion, written

SECRETS = ["The card pays twice", choice()["why"], written()["why"], *written()["rubric"]]

pieces = ["`", "```", "~~~", "\n", "\n\n", "    ", "> ", "- ", "|", "\\", "a", " ", "# ", "\r"]
pieces += ["<b>", "<!--", "<?", "![x](y)", "[x]: y", "[x](javascript:y)", "[x]", "\u202e", "\x1b"]
hostile = st.lists(st.sampled_from(pieces), min_size=1, max_size=10).map("".join)


def tokens(markdown):
    blocks = MarkdownIt("commonmark").enable("table").parse(markdown)
    return [token for block in blocks for token in [block, *(block.children or ())]]


@settings(max_examples=300)
@given(
    hostile, st.sampled_from([escapes.quoted, escapes.fenced, lambda t: f"On {escapes.span(t)}"])
)
def test_code_paths_and_prose_stay_text(text, write):
    markdown = f"{write(text)}\n\n## End [x]"
    found = tokens(markdown)
    assert not {"html_block", "html_inline", "image", "link_open"} & {each.type for each in found}
    assert (found[-1].type, found[-1].level, found[-2].content) == ("heading_close", 0, "End [x]")
    assert not {"\u202e", "\x1b", "\r"} & set(markdown)


def test_the_export_holds_the_whole_review_with_the_cited_code(scene):
    replies.reply(scene.review, scene.comment("Why **three**?"), "It is a guess.")
    submit_suggestions(scene.review, [suggestion()])
    scene.request()
    scene.quiz(choice(), written())
    scene.answer("z1:q1", 0, "certain")
    scene.answer("z1:q2", "It may pass.")
    replies.grade(scene.review, "z1:q2", {"met": [True, False], "feedback": "And a decline?"})
    verdicts.finish(scene.review, "changes-requested")
    exported = export_markdown(scene.placement())
    for part in (
        "Verdict: Changes requested",
        "### `c1` on `src/payment.py:8` (replied)\n\n```py\nATTEMPTS = 3\n```",
        "**Reviewer**\n\n> Why **three**?\n\n**Agent**\n\n> It is a guess.",
        "```diff\n-    return None\n+    raise Timeout(card)\n```",
        "Score: 0 of 2 right (2 answered)",
        "(consequence, certain but wrong)",
        "**Missed**\n\n> A decline would recur",
        "And a decline?",
        *SECRETS,
    ):
        assert part in exported
    assert "reviewtool quiz" not in exported


@pytest.mark.parametrize("stage", ["unanswered", "exam", "ungraded", "retake", "revised"])
def test_no_report_holds_a_key_whose_verdict_is_not_shown(scene, stage):
    scene.quiz(choice(), written())
    answers.set_exam(scene.review, stage == "exam")
    if stage != "unanswered":
        scene.answer("z1:q2", "No idea.")
    if stage not in ("unanswered", "ungraded"):
        scene.answer("z1:q1", 0)
        replies.grade(scene.review, "z1:q2", {"met": [False, False]})
    if stage == "retake":
        answers.retake(scene.review, ["z1:q1", "z1:q2"])
    if stage == "revised":
        scene.quiz(choice(id="q1", prompt="So?"), written(id="q2", prompt="So?"), id="z1")
    placement = scene.placement()
    reports = export_markdown(placement) + summary("retry", placement)
    reports += json.dumps(status.results(scene.review))
    assert [secret for secret in [*SECRETS, "wrong)"] if secret in reports] == []


def test_the_export_never_holds_the_reference(scene):
    scene.quiz(written(type="code", reference=REFERENCE))
    scene.answer("z1:q1", "pass")
    grade = {"met": [True, True], "feedback": REFERENCE}
    mark = {"mark": "graded", "item": "z1:q1", "revision": 1, "attempt": 1, "grade": grade}
    scene.append("agent-marks.jsonl", mark)
    exported = export_markdown(scene.placement())
    assert written()["why"] in exported and "send(card" not in exported


def test_the_scorecard_goes_by_probe_marks_self_grading_and_holds_no_key(scene):
    scene.quiz(choice(prompt="Would @octocat mind `#1`?"), choice(), written())
    scene.answer("z1:q1", 1)
    scene.answer("z1:q3", "It may pass.")
    answers.self_grade(scene.review, "z1:q3", revision=1, attempt=1, met=[True, True])
    comment = scorecard_comment(scene.placement())
    assert "**2 of 3 right (2 answered, 1 self-graded)**" in comment
    assert "| consequence | 1 of 2 | 1 | 0 |\n| rationale | 1 of 1 | 1 | 1 |" in comment
    assert "**Right, self-graded** on `src/payment.py:15`" in comment
    hidden = [*SECRETS, *choice()["options"], "It may pass."]
    assert [each for each in hidden if each in comment] == []
    assert {each.type for each in tokens(comment) if "@" in each.content} == {
        "inline",
        "code_inline",
    }


def test_a_huge_scorecard_fits_in_a_comment(scene):
    for _ in range(2):
        scene.quiz(*[written(prompt="問" * 500)] * 60)
    comment = scorecard_comment(scene.placement())
    assert len(comment.encode()) < 65_536 and " more\n" in comment


def test_the_export_leaves_the_reference_out_of_the_explanation_and_the_thread(scene):
    scene.quiz(written(type="code", reference=REFERENCE, why=f"Write {REFERENCE}"))
    scene.answer("z1:q1", "key = 1")
    replies.grade(scene.review, "z1:q1", {"met": [False, False]})
    replies.reply(scene.review, "z1:q1", f"Try {REFERENCE}")
    exported = export_markdown(scene.placement())
    assert "**Why**\n\n> Write […]\n\n**Agent**\n\n> Try […]\n" in exported
