from concurrent.futures import ThreadPoolExecutor

import pytest

from reviewtool.anchors.anchor import Anchor
from reviewtool.review.pull_request import fetching
from reviewtool.review.reviewer.comments import add_comment
from reviewtool.sources.github import gh
from tests.review.pull_request.conftest import NEW, Reviewer
from tests.sources.changes import opened
from tests.support.payments import choice, quiz


def reviews(github):
    return [(each["state"], each["body"]) for each in github.reviews]


@pytest.mark.slow
def test_comments_go_to_their_lines_or_into_the_summary_and_unpushed_ones_wait(repo, page, github):
    github.push({"pay.py": NEW.replace("wait = 1", "wait = 2")})
    page.write("Since changed", 11)
    github.push({"pay.py": NEW.replace("wait = 1", "wait = 3")})
    repo.write("pay.py", "secret = 1\n" + repo.read("pay.py").replace("step_55 = 55\n", ""))
    repo.write("new.py", "x = 1\n")
    page.write("On a range", 11, to_line=12)
    page.write("On a removed line", 40, side="old")
    page.write("Far from any hunk", 27)
    page.write("Across hunks", 12, to_line=41)
    page.write("On the file")
    page.write("On it all", file=None)
    page.write("Not pushed", 1)
    page.write("Removal not pushed", 55, side="old")
    page.write("File not pushed", file="new.py")
    preview = page.preview()
    assert sorted(preview.texts("held")) == ["File not pushed", "Not pushed", "Removal not pushed"]
    assert github.head[:7] in preview.html and "is not that commit" in preview.html
    assert preview.publish() is None

    assert github.published() == [
        ("pay.py", "RIGHT", 10, 11, "On a range"),
        ("pay.py", "LEFT", None, 40, "On a removed line"),
    ]
    ((state, body),) = reviews(github)
    assert (state, body) == ("COMMENT", "\n\n".join(preview.texts("body")))
    assert github.reviews[0]["commit_id"] == github.head
    assert f"On `pay.py:26` at {github.head[:7]}:\n\n```\nstep_25 = 25\n```\n\nFar from" in body
    earlier = repo.git("rev-parse", "HEAD~")[:7]
    assert f"On `pay.py:11` at {earlier}:\n\n```\nwait = 2\n```\n\nSince changed" in body
    assert all(each in body for each in ("Across hunks", "On the file", "On it all"))
    assert "secret" not in body

    assert page.poll() == {}  # nothing comes back as a duplicate
    github.push()
    assert page.preview().publish() is None
    assert [each[1:] for each in github.published()[2:]] == [
        ("RIGHT", None, 1, "Not pushed"),
        ("LEFT", None, 55, "Removal not pushed"),
    ]
    github.reply(github.threads[0], "Agreed")
    assert [post.body for post in page.poll()["On a range"].item.shown_posts] == ["Agreed"]


def test_an_answer_goes_under_the_right_one_of_two_comments_that_say_the_same(page, github):
    ids = [page.write("Typo", line) for line in (10, 11)]
    page.preview().publish()
    github.reply(github.threads[0], "Where?")
    (card,) = page.poll().values()
    assert card.item.started_by.id == ids[0]


def test_a_file_on_a_later_page_of_the_diff_takes_comments(repo, page, github, real_gh):
    github.push({f"a{number}.py": "x = 1\n" for number in range(101)})
    page.write("Why?", 10)
    assert page.preview().texts("line") == ["Why?"]


@pytest.fixture
def ready(page, github, monkeypatch):
    """A comment, two replies and a thread to resolve: five writes in all."""
    # These tests fetch often and stay on one branch, so skip the git calls that identify it.
    monkeypatch.setattr(fetching, "pull_request_of", lambda root, *_: gh.view(root, []))
    for body in ("One", "Two"):
        github.thread(body, "pay.py", 10)
    for body, card in page.poll().items():
        page.post("/ui/thread/reply", id=card.item.id, body=f"Re: {body}\r\n")
    page.post("/ui/thread/resolve", id=card.item.id, on=1)
    page.post("/ui/seen", id=card.item.id, seq=card.item.unread)
    page.write("Mine", 11)
    return page.preview()


def assert_published_once(page, github):
    assert [each[-1] for each in github.published()] == ["Re: One", "Re: Two", "Mine"]
    assert reviews(github) == [("COMMENT", "")]
    assert [each["isResolved"] for each in github.threads] == [False, True, False]
    assert page.preview().parts == []


@pytest.mark.parametrize(
    "fault", [(1, "lost"), (2, "lost"), (4, "lost"), (5, "lost"), (3, "limit")]
)
@pytest.mark.slow
def test_a_retry_goes_on_from_where_it_stopped(page, github, ready, fault, request):
    github.faults = dict([fault])
    if fault in ((5, "lost"), (3, "limit")):  # between them, each write and each error of `gh`
        request.getfixturevalue("real_gh")
    assert ("rate limit" if fault[1] == "limit" else "502") in ready.publish()
    github.uses_real_gh = False
    assert ready.publish() is None
    assert len(github.writes) == 5 + (fault[1] == "limit")
    assert_published_once(page, github)


def test_two_tabs_post_once(page, github, ready):
    with ThreadPoolExecutor() as tabs:
        assert list(tabs.map(lambda _: ready.publish(), range(2))) == [None, None]
    assert_published_once(page, github)


def test_our_own_draft_is_replaced_if_other_things_are_ticked(page, github, ready):
    github.faults = {3: "limit"}
    ready.publish()
    page.post("/ui/delete", id="c1", on=1)
    assert page.preview().publish() is None
    assert [each[-1] for each in github.published()] == ["Re: One", "Re: Two"]


def test_half_a_draft_that_was_submitted_on_github_is_not_posted_again(page, github, ready):
    github.faults = {3: "limit"}
    ready.publish()
    github.submit(github.reviews[0]["id"], "COMMENT")
    assert ready.publish() is None
    assert [each[-1] for each in github.published()] == ["Re: One", "Re: Two", "Mine"]


@pytest.mark.parametrize("begun_here", [False, True])
@pytest.mark.slow
def test_a_draft_with_the_users_own_words_is_left_alone(page, github, ready, begun_here):
    if begun_here:
        github.faults = {2: "limit"}
        ready.publish()
    else:
        github.start_review()
    draft = github.reviews[0]
    github.reply(github.threads[0], "Typed there", "me", state="PENDING", pullRequestReview=draft)
    assert "You have a pending review" in page.preview().html
    assert "You have a pending review" in ready.publish()
    assert (github.published(), reviews(github)) == ([], [("PENDING", "")])
    assert page.preview().parts == ready.parts


@pytest.mark.parametrize("change", ["head", "closed", "edit", "reply"])
@pytest.mark.slow
def test_nothing_is_posted_if_the_preview_no_longer_holds(page, github, ready, change):
    if change == "head":
        github.push({"more.py": "x = 1\n"})
    elif change == "closed":
        github.state = "CLOSED"
    elif change == "edit":
        page.post("/ui/edit", id="c1", body="Other words", revision=page.item("c1").record.seq)
    else:
        github.reply(github.threads[1], "Wait, do not resolve this")
    why = {"head": f"moved on to commit {github.head[:7]}", "closed": "has been closed"}
    assert why.get(change, "Something that you ticked has changed") in ready.publish()
    assert github.writes == [] and len(page.preview().parts) == len(ready.parts)


def test_a_refresh_keeps_the_ticks_and_a_reply_outlives_its_thread(page, github, ready):
    keys = [part[3].split()[0] for part in ready.parts]
    del github.threads[0]
    again = page.preview(shown=" ".join(keys), part=[ready.parts[2][3]])
    assert [part[:3] for part in again.parts] == [
        ("body", "Re: One", False),
        ("line", "Mine", False),
        ("reply", "Re: Two", True),
        ("resolve", "", False),
    ]


@pytest.mark.parametrize(
    ("case", "event", "words"),
    [
        ("pushed", "APPROVE", "Verdict: Approved, on commit"),
        ("pushed since", "APPROVE", "Verdict: Approved, on commit"),
        ("own", "COMMENT", "Verdict: Approved, on commit"),
        ("merged", "COMMENT", "Verdict: Approved, on commit"),
        ("moved", "COMMENT", "which it does not cover"),
        ("not pushed", "COMMENT", "with edits that were not yet committed"),
        ("edited since", "COMMENT", "Since then, 1 file changed"),
        ("one path", "COMMENT", "only a part"),
    ],
)
@pytest.mark.slow
def test_only_a_verdict_on_all_that_is_pushed_counts_as_one(repo, github, case, event, words):
    review = opened(repo, paths=("pay.py",) * (case == "one path"))
    page = Reviewer(review)
    if case in ("not pushed", "pushed since"):
        repo.write("pay.py", f"{NEW}more = 1\n")
    page.post("/ui/finish", verdict="approved")
    if case == "edited since":
        repo.write("pay.py", f"{NEW}more = 1\n")
    if case in ("moved", "pushed since", "edited since"):
        github.push({"other.py": "x = 1\n"} if case == "moved" else None)
    github.is_own, github.state = case == "own", "MERGED" if case == "merged" else "OPEN"
    preview = page.preview()
    assert ("Publish…" in page.get("/ui/finish").text) == (case not in ("moved", "edited since"))
    assert ("as words alone" in preview.html) == (event == "COMMENT")
    assert preview.publish(everything=True) is None
    assert reviews(github) == [(event, preview.texts("body")[0])]
    assert words in reviews(github)[0][1] and github.head[:7] in reviews(github)[0][1]


def test_on_ones_own_pull_request_nothing_said_to_the_agent_starts_ticked(repo, page, github):
    github.is_own = True
    repo.json(
        "quiz",
        "--file",
        "-",
        stdin=quiz(choice(file="pay.py", from_line=10, to_line=10, quote="tries")),
    )
    page.answer("z1:q1", 1)
    page.write("This is sloppy", 10)
    assert "Tick what you want" in page.preview().publish()
    preview = page.preview(scorecard=1)
    assert preview.publish() is None
    assert (github.published(), reviews(github)) == ([], [("COMMENT", preview.texts("body")[0])])
    assert "1 of 1 right" in reviews(github)[0][1]
    assert page.preview(scorecard=1).texts("body") == []


@pytest.mark.slow
def test_an_approval_of_the_pushed_commit_outlasts_a_rebase_that_is_not_pushed(repo, page, github):
    page.post("/ui/finish", verdict="approved")
    repo.git("checkout", "-q", "main")
    repo.commit({"other.py": "x = 1\n"})
    repo.git("rebase", "main", "retry")
    assert page.preview().publish(everything=True) is None
    assert reviews(github) == [("APPROVE", f"Verdict: Approved, on commit {github.head[:7]}")]


def test_a_pin_is_published_with_its_element(page):
    pin = Anchor(kind="region", url="http://localhost:5173/cart", selector="#pay", text="Pay nwo")
    add_comment(page.review, page.review.change(), pin, "A typo.")
    assert page.preview().texts("body") == [
        "On `Pay nwo` at `http://localhost:5173/cart`:\n\nA typo."
    ]
