import time

import pytest

from tests.sources.changes import TEN, change_of, edits, messages, opened

LOGS = ["format-patch --stdout", "log -p", "log -p --oneline", "log -p --format='commit %H'"]


def summary(change):
    return [(file.path, file.status, file.notes, edits(file)) for file in change.files]


@pytest.mark.parametrize("command", LOGS)
def test_a_series_gives_what_the_plain_diff_does(repo, command):
    repo.commit({"marked": TEN, "recoded": b"caf\xe9\n" + TEN.encode(), "legacy": b"\xe0\n"})
    marked, recoded = "\ufeff" + TEN, "café\n" + TEN
    repo.commit({"marked": marked, "recoded": recoded, "legacy": b"\xe0\nl\xe0\n"})
    repo.commit({"marked": marked + "x\n", "recoded": recoded + "x\n", "legacy": b"l\xe0\n"})
    series = change_of(repo, patch=repo.shell(f"git {command} HEAD~2.."))
    assert summary(series) == summary(change_of(repo, rev="HEAD~2.."))
    assert series.by_path["marked"].notes == ("Byte-order mark added",)


@pytest.mark.parametrize(
    "line", ["commit {} upstream.", "commit {}", "From {} on, it is so", "Submodule at {}"]
)
def test_a_message_that_names_a_commit_starts_none(repo, line):
    message = "Backport\n\n" + line.format(repo.commit({"a": "1\n"})) + "\n\nWhy."
    repo.commit({"a": "2\n"}, message)
    repo.commit({"a": "3\n"}, "Later")
    review = opened(repo, patch=repo.shell("git format-patch --no-stat --stdout HEAD~2"))
    assert edits(review.change().files[0]) == ["-1", "+3"]
    assert messages(review) == [message, "Later"]


def test_a_repetitive_file_is_folded_as_quickly_as_it_is_read(repo):
    for step in (3, 5, 7):
        repo.commit({"a": "".join(f"{n % 150 if n % step else 'x'}\n" for n in range(6_000))})
    patch = repo.shell("git format-patch --stdout HEAD~2")
    started = time.process_time()
    change = change_of(repo, patch=patch)
    assert time.process_time() - started < 3
    plain = change_of(repo, rev="HEAD~2..")
    assert 0 < change.added <= 1.1 * plain.added


def test_a_file_whose_changes_do_not_follow_costs_only_itself(repo):
    one = b"--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n"
    x, y = change_of(repo, patch=one + one + one.replace(b"/x", b"/y")).files
    assert (x.content, "do not follow" in x.notes[0], y.added) == ("unavailable", True, 1)


def test_commits_that_undo_each_other_say_so(repo):
    for text in "121":
        repo.commit({"a": f"{text}\n"})
    assert "undo each other" in change_of(repo, patch=repo.shell("git log -p -2")).notice
