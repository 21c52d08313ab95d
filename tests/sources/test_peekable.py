import os

import pytest

from reviewtool.diff.change import Suffix
from reviewtool.sources import peekable
from tests.sources.changes import change_of, opened

KEY = "-----BEGIN RSA PRIVATE KEY-----\nneedle\n-----END RSA PRIVATE KEY-----\n"
WITHHELD = {
    ".env": "needle\n",
    "prod.env.local": "needle\n",
    "deploy/secrets.yaml": "needle\n",
    ".ssh/config": "needle\n",
    "fixtures/server.txt": KEY,
    "fixtures/wide.txt": KEY.encode("utf-16"),
    "local.cfg": "needle\n",  # tracked before it was ignored
    "vault/notes.md": "needle\n",
}
NEVER = [
    *WITHHELD,
    *("build/out.js", "link.py", "linked/outside.txt", ".git/config", ".GIT/config", "gone.py"),
    *("../outside.txt", "lib/../lib/util.py", "./lib/util.py", "lib//util.py", "lib", "lib/", ""),
    *("lib/*.py", ":(glob)**", "HEAD:.env", "a\0b", "nested/inner.py", "\udcff"),
]


@pytest.fixture
def project(repo):
    (repo.root.parent / "outside.txt").write_text("needle\n")
    (repo.root / "link.py").symlink_to(".env")
    (repo.root / "linked").symlink_to("..")
    repo.write("nested/inner.py", "needle\n")
    repo.shell("cd nested; git init -q; git add .; git commit -qm Inner")
    files = {"app.py": "old\n", "lib/util.py": "needle = 1\n", "lib/other.py": "Needles\n"}
    repo.commit({**WITHHELD, **files, "gone.py": "needle\n", "logo.png": b"\x89PNG\0"})
    rules = {".gitignore": "build/\nlocal.cfg\n", ".gitattributes": "vault/* filter=git-crypt\n"}
    repo.commit({**rules, "build/out.js": "needle\n"})
    repo.write("app.py", "print(needle)\n")
    repo.git("rm", "-q", "gone.py")
    return repo


def contents_at(repo, state, **options):
    if state == "index":
        repo.git("add", "-A")
        options["staged"] = True
    elif state == "commit":
        options["commit"] = repo.commit()
    return change_of(repo, **options).contents


def holding(contents, text, **options):
    return [path for path, _ in contents.search(text, whole_word=False, **options).texts(str)]


every_state = pytest.mark.parametrize("state", ["work-tree", "index", "commit"])


@every_state
def test_only_tracked_and_changed_files_are_reached(project, state):
    contents = contents_at(project, state)
    assert contents.peek("lib/util.py").lines == ("needle = 1",)
    assert contents.peek("app.py").lines == ("print(needle)",)
    assert (contents.peek("logo.png"), contents.peek_data("logo.png")) == (None, b"\x89PNG\0")
    store = [str(p.relative_to(project.root)) for p in project.root.glob(".reviewtool/**/*.json")]
    assert store
    for path in [*NEVER, *store, str(project.root / "app.py")]:
        reached = contents.peek(path), contents.peek_data(path), contents.files_called(path)
        assert reached == (None, None, []), path
    assert contents.files_naming("needle") == ["app.py", "lib/util.py"]
    assert holding(contents, "NEEDLE") == ["app.py", "lib/other.py", "lib/util.py"]
    assert holding(contents, "e", among=Suffix(".py", False)) == [".gitattributes"]
    assert holding(contents, "needle ", among=Suffix(".py")) == ["lib/util.py"]
    assert contents.files_called("util.py") == ["lib/util.py"]
    assert contents.files_called("til.py") == []


@pytest.mark.parametrize("state", ["index", "commit"])
def test_later_edits_are_not_the_reviewed_state(project, state):
    contents = contents_at(project, state)
    project.write("lib/util.py", "later\n")
    project.write("new.py", "later\n")
    assert contents.peek("lib/util.py").lines == ("needle = 1",)
    assert (contents.peek("new.py"), contents.files_naming("later")) == (None, [])


@every_state
def test_a_narrowed_review_stays_within_its_paths(project, state):
    project.write("lib/other.py", "edited\n")
    project.write("library.py", "needle\n")
    contents = contents_at(project, state, paths=("lib",))
    assert contents.files_naming("needle") == ["lib/util.py"]
    assert [contents.peek(path) for path in ("app.py", "library.py", ".gitignore")] == [None] * 3


def test_a_patch_has_only_the_patch(project):
    contents = change_of(project, patch=project.shell("git diff HEAD")).contents
    assert contents.peek("app.py").lines == ("print(needle)",)
    assert (contents.peek("lib/util.py"), contents.peek_data("logo.png")) == (None, None)
    assert contents.files_naming("needle") == ["app.py"]


def test_untracked_files_are_reached_only_as_part_of_the_change(project):
    project.write("new.py", "needle\n")
    assert "new.py" in change_of(project).contents.files_naming("needle")
    contents = change_of(project, untracked=False).contents
    assert contents.peek("new.py") is None
    assert "new.py" not in contents.files_naming("needle")


def test_a_secret_file_in_the_change_is_reached_but_a_symlink_there_is_not(project):
    project.write(".env", "needle=2\n")
    (project.root / "fresh.py").symlink_to("lib/util.py")
    contents = change_of(project).contents
    assert contents.peek(".env").lines == ("needle=2",)
    assert (contents.peek("fresh.py"), contents.peek_data("fresh.py")) == (None, None)


def test_a_file_is_refused_as_soon_as_a_rule_ignores_it(project, home, monkeypatch):
    monkeypatch.setattr(peekable, "monotonic", lambda: 0)
    contents = change_of(project).contents
    assert contents.peek("lib/util.py") and contents.peek("lib/other.py")
    project.write(".git/info/exclude", "util.py\n")
    assert contents.peek("lib/util.py") is None
    assert "lib/util.py" not in contents.files_naming("needle")
    (home / "ignored").write_text("other.py\n")
    project.git("config", "--global", "core.excludesFile", str(home / "ignored"))
    monkeypatch.setattr(peekable, "monotonic", lambda: 1)
    assert contents.peek("lib/other.py") is None


def test_a_change_that_was_read_in_part_reaches_the_same_files(project):
    project.write("new.py", "fresh\n")
    contents = opened(project).source.read(only=["lib/other.py"]).contents
    assert contents.peek("app.py").lines == ("print(needle)",)
    assert contents.peek("new.py").lines == ("fresh",)
    assert [path for path in NEVER if contents.peek(path)] == []


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_edits_that_git_overlooks_stay_private(project, flag):
    project.git("update-index", flag, "lib/util.py")
    project.write("lib/util.py", "hunter2\n")
    contents = change_of(project).contents
    assert contents.peek("lib/util.py").lines == ("needle = 1",)
    assert contents.files_naming("hunter2") == []


def test_a_folder_that_becomes_a_symlink_is_not_followed(project):
    contents = change_of(project).contents
    project.shell("mv lib ../elsewhere; ln -s ../elsewhere lib")
    assert contents.peek("lib/util.py") is None
    assert contents.files_naming("needle") == ["app.py"]


def test_odd_names_words_and_settings(repo):
    files = {"a b:c.py": "-e --all\n", os.fsdecode(b"caf\xe9.py"): b"x = 1\r\n", "é.py": "x.y\n"}
    repo.commit(files)
    repo.shell("git config grep.patternType perl; git config color.grep always")
    repo.write("new.py", "\n")
    contents = contents_at(repo, "commit")
    assert contents.files_naming("x") == ["café.py", "é.py"]
    assert contents.peek("café.py").lines == ("x = 1",)
    assert holding(contents, "--all") == ["a b:c.py"]
    assert [holding(contents, text) for text in ("", "x.=", "x\ny", "\0")] == [[]] * 4


@every_state
def test_a_changed_file_is_searched_as_it_is_shown_however_git_holds_it(repo, state):
    words = "# Café au lait, déjà vu\nneedle = 1\n"
    files = {
        "plain.py": words,
        "wide.py": words.encode("utf-16"),
        "latin.py": words.encode("cp1252"),
        "undiffed.py": words,
        "zero.py": words + "\0\n",
        "forgotten.py": words,
    }
    repo.commit({".gitattributes": "undiffed.py -diff\n", **dict.fromkeys(files, "old\n")})
    for path, content in {**files, "intended.py": words, "untracked.py": words}.items():
        repo.write(path, content)
    repo.shell("git add -N intended.py; git rm -qf --cached forgotten.py")
    contents = contents_at(repo, state)
    every = sorted([*files, "intended.py", "untracked.py"])
    assert contents.files_naming("needle") == holding(contents, "CAFÉ") == every
    assert contents.files_naming("old") == []


def test_a_changed_file_with_a_newline_in_its_name_is_searched(project):
    project.commit({"two\nlines.py": "x\n"})
    project.write("two\nlines.py", "rare\n")
    assert len(contents_at(project, "work-tree").files_naming("rare")) == 1
