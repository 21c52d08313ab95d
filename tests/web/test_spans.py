import json
import re
from html import unescape

import pytest

from reviewtool.review.agent import replies
from reviewtool.review.reviewer import verdicts
from reviewtool.web.dom_ids import file_id
from reviewtool.web.findings import QUICK_LEADS
from tests.support.payments import choice, locate, written
from tests.support.scene import Scene
from tests.web.page import LONG, PNG, Page, card_ids

TEST = "tests/test_a.py"


@pytest.fixture
def repo(repo):
    repo.commit({"a": LONG, "b": "b\n"})
    repo.git("switch", "-qc", "work")
    repo.replace("a", "line 5\n", "five\n")
    work = {"b": "B\n", "p.png": PNG, TEST: "def test_a():\n    assert total() == 3\n"}
    repo.commit(work, "Work\n\nSee a:5.")
    return repo


def opened(repo):
    return Page(Scene.of(repo).review)


def second_round(repo, script):
    review = Scene.of(repo).review
    verdicts.finish(review, "changes-requested")
    repo.shell(script)
    replies.ready(review)
    return opened(repo)


def paths(html):
    return re.findall(r'data-file="([^"]+)"', html)


def version_in(page, span, path):
    html = page.get("/ui/file", file=file_id(path), span=span).text
    return re.search(r'data-version="([^"]+)"', html)[1]


def test_a_new_round_shows_the_last_edit_before_the_watcher_has_heard_of_it(repo):
    page = opened(repo)
    verdicts.finish(page.review, "changes-requested")
    page.get("/")
    repo.write("b", "the last edit\n")
    replies.ready(page.review)
    assert paths(page.get("/").text) == ["b"]


def test_two_tabs_show_two_spans_and_an_unknown_one_says_so(repo):
    page = second_round(repo, "echo more >> a")
    assert paths(page.get("/").text) == ["a"]
    assert len(paths(page.get("/", span="whole").text)) == 4
    for name in ("since-2", "round-0", "commit-abc", "done-c9", "-", "since-²"):
        html = page.get("/", span=name).text
        assert "no longer known" in html and len(paths(html)) == 4
    assert page.client.get("/ui/what-changed", params={"id": "c9"}).status_code == 400
    for round in ("2", "0", "x"):
        fields = {"file": file_id("a"), "round": round}
        assert page.client.post("/ui/restore", data=fields).status_code == 400


def test_a_round_shows_the_image_that_was_judged(repo):
    repo.write("p.png", PNG + b"one")
    page = second_round(repo, "printf two >> p.png")
    fields = {"file": file_id("p.png"), "span": "since-1"}
    sides = [page.get("/ui/image", side=side, **fields).content for side in ("old", "new")]
    assert sides == [PNG + b"one", PNG + b"onetwo"]


def test_a_round_has_leads_that_the_whole_change_cannot_show(repo):
    page = second_round(repo, f"sed -i 's/ == 3//' {TEST}")
    assert "New this round" in page.get("/").text
    assert "New this round" not in page.get("/", span="whole").text
    key = re.search(r'ui/lead\?key=([^"]+)"', page.get("/").text)[1]
    page.client.post(f"/ui/lead?key={key}&span=since-1").raise_for_status()
    assert page.queued() == [("c1", "quiz")]
    page.client.post(f"/ui/fix-lead?key={key}&span=since-1").raise_for_status()
    assert len(page.queued()) == 2 and "Fix asked" in page.get("/").text


def test_what_is_done_in_a_round_holds_for_the_whole_change(repo):
    page = second_round(repo, "echo more >> a; git checkout -q main -- b")
    for path, line in (("a", 301), ("b", 1)):  # b has left the change
        anchor = json.dumps({"file": path, "from_line": line})
        version = version_in(page, "since-1", path)
        page.post("/ui/comment", anchor=anchor, body="Why?", version=version, span="since-1")
    assert [each["code"] for each in page.status()["queue"]] == ["more", "b"]
    page.post("/ui/viewed", file=file_id("a"), on=1, version=version_in(page, "since-1", "a"))
    state = page.live.current()
    assert state.is_viewed(state.change.by_path["a"])
    for span in ("since-1", "whole"):
        assert card_ids(page.get("/", span=span).text).count("c2") == 1


@pytest.mark.parametrize(("side", "line"), [("new", 100), ("old", 101)])
def test_a_line_is_picked_as_an_answer_in_a_round(repo, side, line):
    repo.replace("a", "line 1\n", "line 0\nline 1\n")
    page = second_round(repo, "sed -i '/^line 0$/d; s/^line 100$/hundred/' a")
    quote = "hundred" if side == "new" else "line 100"
    page.quiz(locate(target={"quote": quote, "side": side}), file="a")
    picked = {
        "anchor": json.dumps({"file": "a", "side": side, "from_line": line}),
        "version": version_in(page, "since-1", "a"),
    }
    page.post("/ui/answer", id="z1:q1", revision=1, attempt=1, span="since-1", **picked)
    assert 'data-result="right"' in page.get("/").text.partition("<body>")[2]


def test_a_draft_on_a_rounds_old_line_keeps_to_its_text_in_the_whole_change(repo):
    repo.replace("a", "line 1\n", "line 0\nline 1\n")
    page = second_round(repo, "sed -i '/^line 0$/d; /^line 100$/d' a")

    def send(line, text):
        anchor = json.dumps({"file": "a", "side": "old", "from_line": line})
        fields = {"anchor": anchor, "lines": text, "version": version_in(page, "since-1", "a")}
        return page.client.post("/ui/comment", data={**fields, "body": "Why?"}).status_code

    assert [send(1, "line 0"), send(101, "line 100")] == [400, 200]
    assert [each["code"] for each in page.status()["queue"]] == ["line 100"]


def test_since_i_viewed_it_leaves_out_what_a_rebase_brought(repo):
    page = opened(repo)
    page.post("/ui/viewed", file=file_id("a"), on=1, version=page.version("a"))
    repo.git("switch", "-q", "main")
    repo.commit({"a": LONG.replace("line 100\n", "theirs\n")})
    repo.git("rebase", "-q", "main", "work")
    repo.replace("a", "line 200\n", "ours\n")
    page = opened(repo)
    page.client.cookies.set("reviewtool-view", "latest")
    html = page.whole_file("a")
    assert ("ours" in html, "theirs" in html, "five" in html) == (True, False, False)


def test_no_verdict_is_taken_on_other_code_or_another_round(repo):
    page = opened(repo)
    seen = page.live.current().digest

    def finish(verdict):
        return page.client.post("/ui/finish", data={"verdict": verdict, "seen": seen}).status_code

    repo.write("b", "C\n")  # the page has not heard of it
    assert (finish("approved"), page.review.state().verdict) == (400, None)
    repo.write("b", "B\n")
    assert finish("changes-requested") == finish("changes-requested") == 200
    assert len(page.review.store.verdicts.read().records) == 1
    replies.ready(page.review)
    assert (finish("changes-requested"), page.review.state().verdict) == (400, None)


def test_a_verdict_with_no_record_of_its_files_opens_on_the_whole_change(repo):
    page = opened(repo)
    page.append("verdicts.jsonl", {"v": 1, "seq": 1, "verdict": "changes-requested"})
    assert "It is unknown which files" in page.get("/").text
    replies.ready(page.review)
    html = page.get("/").text
    assert 'data-round="2"' in html and "It is unknown which files" in html
    assert len(paths(html)) == 4
    assert f'href="#{file_id("a")}-n5"' in page.get("/ui/about").text


def test_a_round_shows_the_deleted_original_of_a_copy(repo):
    repo.shell("git checkout -q main -- a; cp a z")
    page = second_round(repo, "rm a")
    html = page.get("/").text
    assert paths(html) == ["a"]
    assert (
        "line 5" in page.get("/ui/file", file=file_id("a"), span="since-1", part=0, unfolded=1).text
    )


def test_a_round_leaves_out_old_notes_and_answers_until_they_are_in_hand_again(repo):
    scene, at = Scene.of(repo), {"from_line": 5, "to_line": 5, "quote": "five"}
    scene.quiz(choice(**at), written(**at), file="a")
    note = {"file": "a", "quote": "five", "body": "In words."}
    chapters = [{"title": "Numbers", "files": ["a"], "notes": [note]}]
    repo.json("tour", "--file", "-", stdin={"summary": "Five.", "chapters": chapters})
    scene.answer("z1:q1", 1)
    scene.answer("z1:q2", "It may pass.")
    replies.grade(scene.review, "z1:q2", {"met": [True, False]})
    opened(repo).post("/ui/seen", id="z1:q2", seq=scene.item("z1:q2").unread)
    page = second_round(repo, "echo more >> a")
    html = page.get("/").text
    assert card_ids(html) == [] and "line 6" not in html
    assert "3 earlier items" in html
    assert 'aria-label="Questions"' not in html
    assert not page.get("/ui/next", span="since-1").json()["complete"]
    assert len(card_ids(page.get("/", span="whole").text)) == 3

    version = page.live.current().version
    page.post("/ui/retake", id="z1:q1")
    assert page.get("/ui/updates", since=version, span="since-1").json()["stale"] == [file_id("a")]
    assert 'aria-label="Questions"' in page.get("/").text
    page.answer("z1:q1", 1)
    assert card_ids(page.get("/").text) == ["z1:q1"]


def test_a_comment_that_was_done_is_not_called_outdated(repo):
    page = opened(repo)
    for body in ("In figures.", "Why five?"):
        page.post("/ui/comment", anchor=json.dumps({"file": "a", "from_line": 5}), body=body)
    page.watch()
    repo.replace("a", "five", "5")
    replies.done(page.review, ["c1"], None)
    _, done, other = opened(repo).whole_file("a").split("<article")
    assert "What changed" in done and "Outdated" not in done and "as it was" not in done
    assert "Outdated" in other and "as it was" in other


def test_a_comment_whose_line_changed_after_its_done_is_called_outdated(repo):
    page = opened(repo)
    page.post("/ui/comment", anchor=json.dumps({"file": "a", "from_line": 5}), body="Why five?")
    repo.write("b", "Because.\n")
    replies.done(page.review, ["c1"])
    repo.replace("a", "five", "500")
    assert "Outdated" in opened(repo).whole_file("a")


def test_a_question_stays_in_the_round_once_it_is_marked_or_its_reply_is_read(repo):
    scene = Scene.of(repo)
    at = {"file": "a", "from_line": 5, "to_line": 5}
    scene.quiz(written(**at), choice(**at))
    scene.answer("z1:q1", "It may pass.")
    scene.answer("z1:q2", 1)
    replies.reply(scene.review, "z1:q2", "A long answer.")
    page = second_round(repo, "echo more >> a")
    page.post("/ui/self-grade", id="z1:q1", revision=1, attempt=1, met=[0, 1])
    page.post("/ui/seen", id="z1:q2", seq=page.item("z1:q2").unread)
    assert card_ids(page.get("/").text) == ["z1:q1", "z1:q2"]
    assert card_ids(second_round(repo, "echo again >> a").get("/").text) == []


@pytest.mark.parametrize("span", ["since-1", "whole"])
@pytest.mark.slow
def test_either_page_of_a_large_round_has_the_leads_of_both_found(repo, span):
    skipped = "sed -i '1i @pytest.mark.skip' " + TEST
    page = second_round(repo, f"seq {QUICK_LEADS} > big; {skipped}")
    assert any(page.get("/ui/findings", span=span).json()["complete"] for _ in range(4))
    assert "1 edit to check" in page.get("/ui/finish", span=span).text
    assert "New this round" in page.get("/ui/file", file=file_id(TEST), part=0).text


def test_a_document_shows_its_images_as_they_were_in_the_span(repo):
    repo.write("read.md", "![A plot](p.png)\n")
    page = second_round(repo, "printf two >> p.png")
    for span, data in (("round-1", PNG), ("whole", PNG + b"two")):
        html = page.get("/ui/file", file=file_id("read.md"), span=span, part=0).text
        address = unescape(re.search(r'<img[^>]* src="([^"]+)"', html)[1])
        assert page.client.get(address).content == data


def comment_in(page, span, path, body="Why?", **anchor):
    fields = {"anchor": json.dumps({"file": path, **anchor}), "body": body, "span": span}
    page.post("/ui/comment", version=version_in(page, span, path), **fields)


def card_in(html, id):
    return " ".join(re.search(rf'data-id="{id}".*?</article>', html, re.S)[0].split())


def test_a_line_that_a_round_removed_takes_a_comment_and_keeps_it_there(repo):
    page = second_round(repo, "sed -i s/five/5/ a")
    comment_in(page, "since-1", "a", "Keep the word.", side="old", from_line=5)
    (asked,) = page.status()["queue"]
    assert (asked["code"], asked["side"], asked["grounding"]) == ("five", "old", "ok")
    html = page.get("/ui/file", file=file_id("a"), span="since-1", part=0).text
    assert html.index("five") < html.index("Keep the word.") < html.index('data-new="5"')
    assert 'data-freshness="current"' in card_in(html, "c1")
    assert "five" in card_in(page.whole_file("a"), "c1")


def test_a_card_outside_its_file_names_it_and_a_deleted_file_is_not_called_unchanged(repo):
    page = opened(repo)
    for path in ("b", TEST):
        page.post("/ui/comment", anchor=json.dumps({"kind": "file", "file": path}), body="Hm.")
    page = second_round(repo, f"rm {TEST}")
    comment_in(page, "since-1", TEST, "Bring it back.", kind="file")
    html = page.get("/").text
    assert "b · whole file" in card_in(html, "c1")
    deleted = html[html.index(f'data-file="{TEST}"') : html.index('id="aside"')]
    assert card_ids(deleted) == ["c2", "c3"] and "did not change" not in deleted
    assert "did not change" not in page.get("/", span="whole").text


def test_a_comment_on_the_whole_change_has_a_card_in_every_span(repo):
    page = second_round(repo, "echo more >> a")
    page.post("/ui/comment", anchor=json.dumps({"kind": "file"}), body="Overall.", span="round-1")
    for span in ("round-1", "since-1", f"commit-{repo.git('rev-parse', 'HEAD')}"):
        assert card_ids(page.get("/", span=span).text) == ["c1"]


def test_putting_a_file_back_is_offered_only_where_it_can_be_asked_for(repo):
    page = second_round(repo, "echo more >> a; printf two >> p.png")
    for span in ("since-1", "round-1"):
        menus = {
            p: page.get("/ui/file-menu", file=file_id(p), span=span).text
            for p in ("a", "b", "p.png")
        }
        assert [path for path, html in menus.items() if "Put this file back" in html] == ["a"]


def test_a_search_is_of_what_is_shown(repo):
    page = second_round(repo, "sed -i s/five/5/ a")
    assert "a:5 · removed" in page.get("/ui/search", q="five", span="since-1").text
    assert "a:5" not in page.get("/ui/search", q="five").text


def test_a_merge_shows_only_what_was_done_in_it(repo):
    repo.git("switch", "-q", "main")
    repo.commit({"a": LONG.replace("line 5\n", "FIVE\n"), "other": "theirs\n"})
    repo.git("switch", "-q", "work")
    repo.git("merge", "main", check=False)
    settled = LONG.replace("line 5\n", "five and FIVE\n").replace("line 99\n", "slipped in\n")
    merge = repo.commit({"a": settled})
    html = opened(repo).get("/", span=f"commit-{merge}").text
    assert paths(html) == ["a"] and "A merge." in html and "slipped" in html
