import pytest

from reviewtool.base.errors import BadInput
from reviewtool.review.agent import replies
from reviewtool.review.agent.edits import mark_edits
from reviewtool.review.agent.submissions import submit_suggestions
from reviewtool.review.output.presenters import presenter
from reviewtool.review.reviewer import comments, verdicts
from tests.support.payments import suggestion

ORIGINAL, PROPOSED = suggestion()["original"], suggestion()["proposed"]
SLEEP = "            time.sleep(2**attempt)"


def suggest(scene, *suggestions):
    return submit_suggestions(scene.review, list(suggestions or [suggestion()]))["suggestions"]


def statuses(scene):
    return [each["status"] for each in scene.status()["suggestions"]]


@pytest.mark.parametrize(
    ("fields", "grounding", "line"),
    [
        ({}, "ok", 17),
        ({"note": ""}, "ok", 17),
        ({"from_line": 3}, "ok", 17),
        ({"from_line": None}, "ok", 17),
        ({"original": "    return 0"}, "ungrounded", 17),
    ],
)
def test_original_grounds_a_suggestion_as_a_quote_does(scene, fields, grounding, line):
    (report,) = suggest(scene, suggestion(**fields))
    assert (report["grounding"], report["from_line"]) == (grounding, line)


def test_one_bad_suggestion_refuses_the_whole_batch(scene):
    with pytest.raises(BadInput, match="suggestion 2: proposed: is the same as original"):
        suggest(scene, suggestion(), suggestion(proposed=ORIGINAL))
    assert not scene.review.store.folder.exists()


@pytest.mark.parametrize(
    ("line", "original", "proposed"),
    [
        (17, ORIGINAL, PROPOSED),
        (17, ORIGINAL, f"    log(card)\n{ORIGINAL}"),
        (16, SLEEP, f"{SLEEP}\n            log(card)"),
        (17, ORIGINAL, ""),
    ],
    ids=["replacement", "insertion above", "insertion below", "deletion"],
)
def test_applied_and_reverted_check_the_file_before_they_believe(scene, line, original, proposed):
    suggest(scene, suggestion(from_line=line, original=original, proposed=proposed))
    scene.decide("s1", "accepted")
    (entry,) = scene.watch()["queue"]
    assert (entry["need"], entry["original"], entry["proposed"]) == ("apply", original, proposed)
    with pytest.raises(BadInput, match="holds the original text"):
        mark_edits(scene.review, ["s1"], "applied")

    untouched = dict(scene.review.files)
    scene.review.edit(f"{original}\n", proposed and f"{proposed}\n")
    mark_edits(scene.review, ["s1"], "applied")
    assert (statuses(scene), scene.queued()) == (["applied"], [])

    scene.decide("s1", None)
    assert scene.queued() == [("s1", "revert")]
    with pytest.raises(BadInput, match="holds the proposed text"):
        mark_edits(scene.review, ["s1"], "reverted")
    scene.review.files = untouched
    mark_edits(scene.review, ["s1"], "reverted")
    assert (statuses(scene), scene.queued()) == (["open"], [])
    assert scene.placement().cards["s1"].position.is_inline


def test_an_applied_suggestion_follows_its_new_text(scene):
    suggest(scene)
    scene.decide("s1", "accepted")
    scene.review.edit(ORIGINAL, PROPOSED)
    mark_edits(scene.review, ["s1"], "applied")
    scene.review.edit("import time\n", "import os\nimport time\n")
    (found,) = scene.status()["suggestions"]
    assert (found["freshness"], found["from_line"], found["code"]) == ("moved", 18, PROPOSED)


def test_nothing_is_marked_unless_every_edit_is_there(scene):
    suggest(scene, suggestion(), suggestion(from_line=16, original=SLEEP, proposed="pass"))
    scene.decide("s1", "accepted")
    scene.decide("s2", "accepted")
    scene.review.edit(ORIGINAL, PROPOSED)
    with pytest.raises(BadInput, match="s2: "):
        mark_edits(scene.review, ["s1", "s2"], "applied")
    assert statuses(scene) == ["accepted", "accepted"]


def test_accepting_one_rejects_its_rivals_and_undo_restores_them(scene):
    elsewhere = suggestion(from_line=8, original="ATTEMPTS = 3", proposed="ATTEMPTS = 5")
    rivals = [suggestion(proposed=f"    return {value}") for value in (0, 1)]
    suggest(scene, suggestion(), *rivals, elsewhere)
    scene.decide("s3", "rejected")
    scene.decide("s1", "accepted")
    assert statuses(scene) == ["accepted", "rejected", "rejected", "open"]
    scene.decide("s1", None)
    assert (statuses(scene), scene.queued()) == (["open", "open", "rejected", "open"], [])


@pytest.mark.parametrize("verdict", [None, "rejected"])
def test_an_edit_that_crossed_with_a_change_of_mind_is_queued_for_reverting(scene, verdict):
    suggest(scene)
    scene.decide("s1", "accepted")
    scene.watch()
    scene.decide("s1", verdict)
    cursor = scene.watch()["cursor"]
    scene.review.edit(ORIGINAL, PROPOSED)
    assert mark_edits(scene.review, ["s1"], "applied")["still_queued"] == ["s1"]
    report = scene.watch(cursor)
    assert (report["reason"], report["queue"][0]["need"]) == ("work", "revert")


@pytest.mark.parametrize("says_applied", [False, True])
@pytest.mark.parametrize(
    "proposed", [PROPOSED, f"    log(card)\n{ORIGINAL}", ""], ids=["replace", "insert", "delete"]
)
def test_an_undo_between_the_edit_and_applied_queues_the_revert(scene, proposed, says_applied):
    untouched = dict(scene.review.files)
    suggest(scene, suggestion(proposed=proposed))
    for _ in range(2):
        scene.decide("s1", "accepted")
        cursor = scene.watch()["cursor"]
        scene.review.edit(f"{ORIGINAL}\n", proposed and f"{proposed}\n")
        scene.decide("s1", None)
        assert presenter(scene.placement().cards["s1"]).status == "Undo queued for the agent"
        if says_applied:
            assert mark_edits(scene.review, ["s1"], "applied")["still_queued"] == ["s1"]
        assert [entry["need"] for entry in scene.watch(cursor)["queue"]] == ["revert"]
        scene.review.files = dict(untouched)
        mark_edits(scene.review, ["s1"], "reverted")
        assert (statuses(scene), scene.queued()) == (["open"], [])


def test_accepting_a_rival_between_the_edit_and_applied_queues_the_revert(scene):
    above = f"    log(card)\n{ORIGINAL}"
    suggest(scene, suggestion(proposed=above), suggestion())
    scene.decide("s1", "accepted")
    scene.review.edit(ORIGINAL, above)
    scene.decide("s2", "accepted")
    assert sorted(scene.queued()) == [("s1", "revert"), ("s2", "apply")]


def test_a_reply_declines_to_apply_once_the_agent_has_seen_the_accept(scene):
    suggest(scene)
    scene.decide("s1", "accepted")
    assert replies.reply(scene.review, "s1", "By the way…")["still_queued"] == ["s1"]
    scene.watch()
    replies.reply(scene.review, "s1", "That would break the caller.")
    assert (statuses(scene), scene.queued()) == (["accepted"], [])


def test_a_verdict_counts_only_for_the_edit_that_it_was_given_on(scene):
    suggest(scene)
    scene.decide("s1", "accepted")
    suggest(scene, suggestion(id="s1", note="In other words."))
    assert statuses(scene) == ["accepted"]
    scene.watch()
    suggest(scene, suggestion(id="s1", proposed="    wipe_disk()"))
    assert (statuses(scene), scene.queued()) == (["open"], [])
    with pytest.raises(BadInput, match="has changed"):
        verdicts.decide(scene.review, scene.locator(), "s1", 1, "accepted")


def test_an_outdated_suggestion_cannot_be_accepted(scene):
    suggest(scene)
    scene.review.edit(ORIGINAL, "    return False")
    with pytest.raises(BadInput, match="are not there"):
        scene.decide("s1", "accepted")


def test_a_withdrawn_suggestion_comes_back_when_sent_again_even_if_cleared_away(scene):
    suggest(scene)
    replies.withdraw(scene.review, ["s1"])
    comments.set_deleted(scene.review, "s1", True)
    assert statuses(scene) == []
    suggest(scene, suggestion(id="s1"))
    assert statuses(scene) == ["open"]


def apply(scene, proposed=PROPOSED):
    suggest(scene, suggestion(proposed=proposed))
    scene.decide("s1", "accepted")
    scene.watch()
    scene.review.edit(f"{ORIGINAL}\n", proposed and f"{proposed}\n")
    mark_edits(scene.review, ["s1"], "applied")


TAKING_BACK = [
    lambda scene: suggest(scene, suggestion(id="s1", proposed="    return 0")),
    lambda scene: replies.withdraw(scene.review, ["s1"]),
]


@pytest.mark.parametrize("take_back", TAKING_BACK, ids=["revise", "withdraw"])
def test_an_undo_outlasts_a_revision_or_a_withdrawal(scene, take_back):
    apply(scene)
    scene.decide("s1", None)
    with pytest.raises(BadInput, match="wants s1 undone"):
        take_back(scene)
    assert scene.queued() == [("s1", "revert")]


@pytest.mark.parametrize("take_back", TAKING_BACK, ids=["revise", "withdraw"])
def test_an_accept_stays_queued_until_the_agent_has_seen_it(scene, take_back):
    suggest(scene)
    scene.decide("s1", "accepted")
    with pytest.raises(BadInput, match="has just accepted s1"):
        take_back(scene)
    assert [entry["need"] for entry in scene.watch()["queue"]] == ["apply"]
    take_back(scene)
    assert scene.queued() == []


@pytest.mark.parametrize("proposed", [PROPOSED, ""], ids=["replacement", "deletion"])
def test_an_edit_that_was_put_back_is_not_applied_and_can_be_asked_for_again(scene, proposed):
    untouched = dict(scene.review.files)
    apply(scene, proposed)
    scene.review.files = untouched
    card = scene.placement().cards["s1"]
    assert (statuses(scene), card.slot.line) == (["accepted"], 17)
    assert presenter(card).status == "Was applied · the old text is back"
    scene.decide("s1", "accepted")
    assert scene.queued() == [("s1", "apply")]


def test_an_edit_that_was_changed_again_says_so(scene):
    apply(scene)
    scene.review.edit(PROPOSED, "    raise Declined(card)")
    assert presenter(scene.placement().cards["s1"]).status == "Applied · edited since"
