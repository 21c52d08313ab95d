import os
import shutil

import pytest

from reviewtool.anchors.paths import find_path
from reviewtool.base.errors import BadInput
from reviewtool.review.agent.edits import mark_edits
from reviewtool.review.agent.submissions import submit_suggestions
from reviewtool.review.lookup import find_review, open_review
from reviewtool.review.output.diff_text import diff_text, select_files
from reviewtool.sources.plain import survey
from reviewtool.sources.targets.target import TargetOptions
from tests.review.test_lookup import finish
from tests.sources.changes import opened, paths, watched
from tests.support.repo import Repo
from tests.support.server import Server

PLAN = "# Plan\n\nRetry three times.\n"


@pytest.fixture
def folder(tmp_path):
    """In no repository."""
    folder = Repo(tmp_path / "work")
    folder.write("plan.md", PLAN)
    return folder


def lines(review, path):
    return review.change().contents.peek(path).lines


def test_a_file_is_served_whole_and_the_commands_find_it(folder):
    with Server(folder, "take", "plan.md") as server:
        assert "three times" in server.client.get("/").text
        assert "=== plan.md (whole, 3 lines)" in folder.run("diff", "plan.md").stdout


def test_a_revision_wins_over_a_file_of_its_name(repo):
    repo.commit({"main": "a\n", "plan.md": PLAN})
    assert opened(repo, rev="main").target.kind == "rev"
    (file,) = opened(repo, rev="plan.md").change().files
    assert (file.path, file.is_whole, file.added) == ("plan.md", True, 3)


def test_names_are_short_and_any_spelling_can_be_cited(repo, home, tmp_path):
    repo.commit({"docs/a.md": "a\n", "b.md": "b\n"})
    Repo(home).write("plans/c.md", "c\n")
    Repo(tmp_path).write("real/notes/d.md", "d\n")
    (tmp_path / "link").symlink_to("real")
    start, typed = (
        repo.root / "docs",
        ("a.md", "../b.md", "~/plans/c.md", f"{tmp_path}/link/notes/"),
    )
    review = open_review(start, TargetOptions(plain=typed)).review
    change = review.change()
    assert paths(change) == ["notes/d.md", "a.md", "b.md", "c.md"]
    for path, spellings in {
        "a.md": ["./a.md", "docs/a.md", f"{start}/a.md"],
        "b.md": ["../b.md", f"{repo.root}/b.md"],
        "c.md": ["~/plans/c.md", f"{home}/plans/c.md"],
        "notes/d.md": [f"{tmp_path}/link/notes/d.md", f"{tmp_path}/real/notes/d.md"],
    }.items():
        for spelling in (path, *spellings):
            assert find_path(spelling, change) == path
            assert select_files(review, change, [spelling], start) == [change.by_path[path]]


def test_files_of_one_name_are_told_apart(folder, tmp_path):
    Repo(tmp_path).write("other/plan.md", PLAN)
    change = opened(folder, plain=("plan.md", "../other/plan.md")).change()
    assert paths(change) == ["other/plan.md", "plan.md"]
    assert find_path("../other/plan.md", change) == "other/plan.md"
    assert find_path(f"{folder.root}/plan.md", change) == "plan.md"
    assert change.files[0].version == change.files[1].version


def test_nothing_is_reached_but_what_was_named(folder):
    key = "-----BEGIN " + "PRIVATE KEY-----\n" + "A" * 64 + "\nRetry\n"
    others = {"d/.hidden": "Retry\n", "d/.cache/a": "Retry\n", "d/secrets.yaml": "Retry\n"}
    for path, text in {"d/a.md": PLAN, "d/notes.txt": key, "e/b.md": PLAN, **others}.items():
        folder.write(path, text)
    (folder.root / "d/link.md").symlink_to("../plan.md")
    (folder.root / "d/e").symlink_to("../e")
    os.mkfifo(folder.root / "d/pipe")
    change = opened(folder, plain=("d",)).change()
    contents = change.contents
    assert paths(change) == contents.files_naming("Retry") == ["d/a.md"]
    assert "2 hidden, 2 likely to hold secrets, 3 linked or not a regular file" in change.notice
    for path in (*others, "d/notes.txt", "d/link.md", "d/e/b.md", "plan.md", "d/../plan.md"):
        found = (contents.peek, contents.peek_data, contents.working_text, contents.exists)
        assert not any(each(path) for each in found), path
    named = opened(folder, plain=("d", "d/.hidden", "d/notes.txt")).change()
    assert paths(named) == ["d/.hidden", "d/a.md", "d/notes.txt"]


def test_a_named_file_that_becomes_a_link_is_not_followed(folder):
    review = opened(folder, plain=("plan.md",))
    folder.write("private.md", "private\n")
    (folder.root / "plan.md").unlink()
    (folder.root / "plan.md").symlink_to("private.md")
    change = review.change()
    assert not change.files and "No changes" not in diff_text(change, [])


def test_files_are_decoded_as_in_any_review(folder):
    folder.write("wide.md", PLAN.replace("\n", "\r\n").encode("utf-16"))
    folder.write("a.png", b"\x89PNG\0")
    folder.write("empty.md", "")
    review = opened(folder, plain=(".",))
    change = review.change()
    assert lines(review, "wide.md") == lines(review, "plan.md")
    assert change.by_path["wide.md"].notes == ("Not UTF-8: read as UTF-16",)
    assert change.contents.peek_data("a.png") == b"\x89PNG\0"
    assert (lines(review, "empty.md"), change.notice) == ((), None)


def test_it_follows_saves_by_rename_and_files_that_come_and_go(folder):
    folder.write("d/a.md", "a\n")
    review, plan = opened(folder, plain=("plan.md", "d")), folder.root / "plan.md"
    first = review.change().by_path["plan.md"]
    with watched(review) as signals:
        assert signals.follow(plan.unlink)
        held = review.change()
        assert held.by_path["plan.md"] is first and "plan.md" in held.notice
        folder.write("draft", "Second\n")
        assert signals.follow(lambda: (folder.root / "draft").replace(plan))
        assert lines(review, "plan.md") == ("Second",)
        assert signals.follow(lambda: folder.write("d/new/b.md", "b\n"))
        assert signals.follow((folder.root / "d/a.md").unlink)
    folder.write("plan.md", PLAN)
    change = review.change()
    assert (paths(change), change.notice) == (["d/new/b.md", "plan.md"], None)
    assert change.by_path["plan.md"].version == first.version


def test_a_suggestion_is_applied_to_a_file_outside_the_repository(repo, folder):
    plan = str(folder.root / "plan.md")
    opened(repo, plain=(plan,))

    def review():
        return find_review(repo.root, None, create="never")

    edit = {"file": plan, "original": "Retry three times.", "proposed": "Retry twice."}
    submit_suggestions(review(), [edit])
    with pytest.raises(BadInput, match="holds the original text"):
        mark_edits(review(), ["s1"], "applied")
    folder.replace("plan.md", "three times", "twice")
    assert mark_edits(review(), ["s1"], "applied")["applied"] == ["s1"]


def test_a_second_draft_resumes_the_review_from_any_branch_and_folder(repo):
    repo.commit({"docs/plan.md": PLAN})
    review = opened(repo, plain=("docs/plan.md",))
    finish(review, "changes-requested")
    repo.write("docs/plan.md", "Second\n")
    repo.git("switch", "-qc", "topic")
    again = open_review(repo.root / "docs", TargetOptions(rev="plan.md"))
    assert again.review.id == review.id
    assert paths(again.review.change()) == ["docs/plan.md"]
    assert find_review(repo.root, None, create="never").id == review.id


def test_it_needs_no_git_and_survives_a_move(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))
    opened(folder, rev="plan.md")
    moved = shutil.move(folder.root, tmp_path / "moved")
    assert paths(find_review(moved, None, create="never").change()) == ["plan.md"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"plain": ("plan.md", "nope.md")}, "no file or folder 'nope.md'"),
        ({"plain": ("",)}, "no file or folder ''"),
        ({"rev": "nope.md"}, "no file 'nope.md'"),
        ({"plain": ("link",)}, "is a link"),
        ({"plain": ("d/.reviewtool/a",)}, "belongs to git or to reviewtool"),
        ({"plain": ("plan.md",), "staged": True}, "--staged and --plain"),
        ({"rev": "plan.md", "paths": ("d",)}, "neither paths"),
        ({"plain": ("d",)}, "over 3 files and folders"),
        ({"plain": ("plan.md",)}, "over 10 bytes"),
    ],
)
def test_what_cannot_be_reviewed_is_refused_and_nothing_is_stored(
    folder, monkeypatch, options, cause
):
    monkeypatch.setattr(survey, "MOST_ENTRIES", 3)
    monkeypatch.setattr(survey, "MOST_BYTES", 10)
    for path in ("d/.reviewtool/a", "d/a", "d/b", "d/e/c"):
        folder.write(path, "")
    (folder.root / "link").symlink_to("plan.md")
    with pytest.raises(BadInput, match=cause):
        opened(folder, **options)
    assert not (folder.root / ".reviewtool").exists()
