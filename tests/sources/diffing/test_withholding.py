import gzip

import pytest

from reviewtool.llm.withheld_files import SECRET, reason_to_withhold
from reviewtool.sources.diffing import changed_files
from tests.sources.changes import TEN, change_of, edits, opened
from tests.sources.diffing.test_relisting import told
from tests.web.page import Page

KEY = "-----BEGIN " + "PRIVATE KEY-----\n" + "canary00" * 8 + "\n-----END PRIVATE KEY-----\n"
SECRETS = {".env": "TOKEN=canary\n", "deploy/key": KEY}


@pytest.fixture
def repo(repo):
    repo.commit({"app.py": TEN})
    for path, text in SECRETS.items():
        repo.write(path, text)
    return repo


def reached(change, path):
    """Whatever the ways to a file's content give."""
    contents, file = change.contents, change.by_path.get(path)
    found = [contents.peek(path), contents.peek_data(path), contents.working_text(path)]
    found.append(path in contents.files_naming("canary") + contents.files_naming("canary00" * 8))
    if file:
        found += [file.hunks, file.ids, change.text(file, "new"), contents.data(file, "new")]
    return [each for each in found if each]


@pytest.mark.parametrize("most", [0, 2_000])
@pytest.mark.parametrize("path", SECRETS)
def test_an_untracked_secret_is_named_and_nothing_reaches_it(repo, monkeypatch, most, path):
    monkeypatch.setattr(changed_files, "UNTRACKED_FILES", most)
    review = opened(repo)
    change = review.change()
    assert change.by_path[path].content == "withheld"
    assert change.by_path[path].notes[0].endswith(f"reviewtool -- {path}")
    assert reason_to_withhold(change.by_path[path]) == SECRET
    assert reached(change, path) == reached(review.source.read(only=["app.py"]), path) == []


@pytest.mark.parametrize("most", [0, 2_000])
def test_a_key_far_into_a_file_is_not_reached_either(repo, monkeypatch, most):
    monkeypatch.setattr(changed_files, "UNTRACKED_FILES", most)
    repo.write("dump.log", "line\n" * 9_000 + KEY)
    repo.write("keys.js", f"const key = `{KEY}`;\n")
    change = change_of(repo)
    assert reached(change, "dump.log") == reached(change, "keys.js") == []


def test_it_is_shown_if_its_own_path_is_given_or_git_tracks_it(repo):
    assert edits(change_of(repo, paths=(".env",)).by_path[".env"]) == ["+TOKEN=canary"]
    assert change_of(repo, paths=("deploy",)).by_path["deploy/key"].content == "withheld"
    repo.git("add", ".env")
    assert edits(change_of(repo).by_path[".env"]) == ["+TOKEN=canary"]


def test_it_is_never_half_of_a_rename(repo):
    repo.shell("mv app.py .env; echo canary >> .env")
    files = change_of(repo).by_path
    assert (files[".env"].content, files[".env"].old_path) == ("withheld", None)
    assert files["app.py"].status == "deleted"


def test_one_that_git_has_stopped_tracking_is_not_called_new(repo):
    repo.commit()
    repo.shell("git rm -q --cached .env; echo MORE=canary >> .env")
    change = change_of(repo)
    assert (change.by_path[".env"].status, reached(change, ".env")) == ("modified", [])


def test_saves_while_it_is_served_change_its_version_and_reveal_nothing(repo, monkeypatch):
    repo.write("notes", "harmless\n")
    review = opened(repo)
    tell, before = told(review, monkeypatch), review.change().by_path[".env"].version
    assert tell("app.py").by_path[".env"].version == before
    repo.write(".env", "TOKEN=canary2\n")
    repo.write("notes", KEY)
    change = tell(".env", "notes")
    assert change.by_path[".env"].version != before
    assert reached(change, ".env") == reached(change, "notes") == []
    repo.write("notes", "harmless\n")
    assert edits(tell("notes").by_path["notes"]) == ["+harmless"]


@pytest.mark.parametrize("ignored", ["", ".env\n"])
@pytest.mark.slow
def test_no_page_command_or_citation_brings_it_out_or_into_the_store(repo, home, ignored):
    repo.write(".git/info/exclude", ignored)
    repo.write(".env", "A=1\nTOKEN=canary\n")
    page = Page(opened(repo))
    suggestion = {"file": ".env", "original": "A=1", "proposed": "A=2", "body": "Two."}
    said = [
        repo.run(
            "comment", "--file", "-", stdin={"kind": "file", "file": "deploy/key", "body": "?"}
        ),
        repo.run("suggest", "--file", "-", stdin=[suggestion]),
        repo.run("diff", "--full"),
        repo.run("diff", "--json"),
        repo.run("status", "--json"),
    ]
    assert [done.returncode for done in said] == [0, 2, 0, 0, 0]
    assert page.review.change().contents.working_text(".env") is None
    assert "=== deploy/key (added, withheld)" in said[2].stdout
    assert "Withheld: git does not track it" in (html := page.get("/").text)
    report = repo.root.parent / "report.tar.gz"
    assert repo.run("feedback", "Odd", "--yes", "--output", str(report)).returncode == 0
    assert b"canary" not in gzip.decompress(report.read_bytes())
    kept = [each for top in (repo.root / ".reviewtool", home) for each in top.rglob("*")]
    texts = [each.read_text(errors="replace") for each in kept if each.is_file()]
    assert not any("canary" in text for text in (html, *texts, *map(str, said)))
