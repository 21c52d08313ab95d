import os

import pytest

from reviewtool.base.errors import BadInput
from reviewtool.review.lookup import find_review
from tests.sources.changes import TEN, change_of, edits, opened, paths, push, with_colleague
from tests.support.repo import Repo, needs

PATCH = b"--- a\n+++ a\n@@ -1 +1 @@\n-a\n+b\n"


@pytest.fixture
def topic(repo):
    """On a branch whose two commits change a/x and then b/y."""
    repo.commit({"a/x": "1\n", "b/y": "one\n", "same": "1\n"})
    repo.git("checkout", "-qb", "topic")
    repo.commit({"a/x": "2\n"})
    repo.commit({"b/y": "two\n"})
    return repo


def clone(repo, *options):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("checkout", "-q", "main")
    repo.git("clone", "-qb", "topic", *options, repo.root.as_uri(), "../clone")
    return Repo(repo.root.parent / "clone")


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_a_change_outside_a_sparse_checkout_is_shown(topic, index):
    topic.git("sparse-checkout", "set", index, "a")
    change = change_of(topic)
    assert [edits(file) for file in change.files] == [["-1", "+2"], ["-one", "+two"]]
    assert (change.text(change.files[1], "new").lines, change.notice) == (("two",), None)


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_is_told_to_pass_over_is_named(topic, flag):
    topic.git("update-index", flag, "same")
    review = opened(topic)
    assert review.change().notice is None
    topic.write("same", "edited\n")
    assert "Edits to same are not shown" in review.change().notice


def test_uncommitted_work_in_a_submodule_is_named(repo):
    inner = Repo.create(repo.root / "lib")
    inner.commit({"a": "1\n"})
    repo.commit()
    repo.git("config", "diff.ignoreSubmodules", "all")
    inner.write("a", "2\n")
    review = opened(repo)
    (first,) = review.change().files
    assert "not shown here: a. Run reviewtool in lib" in first.notes[0]
    inner.write("b", "new\n")
    (second,) = review.change().files
    assert ("a, b." in second.notes[0], second.version != first.version) == (True, True)
    inner.commit()
    assert review.change().files[0].notes == ()


def test_a_nested_repositorys_config_runs_no_program(repo, tmp_path):
    inner = Repo.create(repo.root / "lib")
    (innermost := Repo.create(inner.root / "deep")).commit({"a": "1\n"})
    inner.commit({"a": "1\n", ".gitmodules": ""})
    repo.commit()
    for nested in (inner, innermost):
        nested.git("config", "filter.own.clean", f"touch {tmp_path}/ran; cat")
        nested.write(".git/info/attributes", "* filter=own\n")
        nested.write(".git/info/exclude", "ignored\n")
        nested.write("ignored", "")
        nested.write("a", "2\n")
    review = opened(repo)
    (file,) = (change := review.change()).files
    assert "not shown here: a, deep. Run" in file.notes[0]
    assert change.text(file, "new").lines[0].endswith("-dirty")
    review.checkpoint(change)
    assert repo.run("run", "--", "true").returncode == 0
    assert not (tmp_path / "ran").exists()
    inner.git("status")
    assert (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "damage", ["rm -rf lib/.git; echo gitdir: gone > lib/.git", "echo x > lib/.git/index"]
)
def test_a_damaged_submodule_does_not_take_the_rest_with_it(repo, damage):
    Repo.create(repo.root / "lib").commit({"a": "1\n"})
    repo.commit()
    repo.shell(damage)
    repo.write("work", "1\n")
    change = change_of(repo)
    assert (paths(change), "lib" in change.notice) == (["work"], True)


@pytest.mark.parametrize("branches", ["--single-branch", "--no-single-branch"])
def test_the_edge_of_a_shallow_clone_is_not_taken_for_a_first_commit(topic, branches):
    thin = clone(topic, "--depth=1", branches)
    change = change_of(thin)
    assert (change.files, "shallow" in change.notice) == ((), True)
    for options in ({"commit": "HEAD"}, {"rev": "HEAD~"}, {"rev": "origin/main"}):
        with pytest.raises(BadInput, match="shallow"):
            opened(thin, **options)


def test_a_shallow_clone_says_so_only_while_it_lacks_part_of_the_branch(topic):
    topic.commit({"c": "1\n"})
    thin = clone(topic, "--depth=2", "--no-single-branch")
    assert "where topic left main" in change_of(thin).notice
    thin.git("fetch", "-q", "--depth=4")
    change = change_of(thin, rev="origin/main")
    assert (paths(change), change.notice) == (["a/x", "b/y", "c"], None)
    assert len(change_of(thin, commit="origin/main").files) == 3


@pytest.mark.parametrize("options", [{}, {"rev": "main..topic"}])
@pytest.mark.parametrize("damage", [None, b"", b"rubbish"])
@pytest.mark.slow
def test_a_lost_object_costs_only_its_own_file_and_only_for_now(topic, options, damage):
    topic.git("mv", "same", "moved")
    topic.commit({"moved": "1\n2\n"})
    id = topic.git("rev-parse", "main:b/y")
    blob = topic.root / ".git/objects" / id[:2] / id[2:]
    kept = blob.read_bytes()
    blob.unlink()
    if damage is not None:
        blob.write_bytes(damage)
    review = opened(topic, **options)
    files = review.change().by_path
    assert (edits(files["a/x"]), files["b/y"].content) == (["-1", "+2"], "unavailable")
    assert id[:7] in files["b/y"].notes[0]
    blob.write_bytes(kept)
    assert edits(review.change().by_path["b/y"]) == ["-one", "+two"]


def test_a_partial_clone_out_of_reach_of_its_remote_shows_what_it_has(topic):
    partial = clone(topic, "--filter=blob:none")
    partial.git("remote", "set-url", "origin", "../gone")
    partial.git("rm", "-q", "same")
    partial.write("new", "here\n")
    files = change_of(partial).by_path
    assert (edits(files["new"]), "partial clone" in files["b/y"].notes[0]) == (["+here"], True)


def test_files_that_were_only_touched_are_hashed_once_and_not_on_each_save(repo, tmp_path):
    repo.git("config", "filter.count.clean", f"echo >> {tmp_path}/hashed; cat")
    repo.commit({".gitattributes": "*.txt filter=count\n", "a.txt": "a\n", "b.txt": "b\n"})
    repo.write("work", "0\n")
    review = opened(repo)
    for name in ("a.txt", "b.txt"):
        os.utime(repo.root / name, (1, 1))
    review.change(), review.change()
    hashed = (tmp_path / "hashed").read_text()
    for number in range(3):
        repo.write("work", f"{number}\n")
        assert [edits(file) for file in review.change().files] == [[f"+{number}"]]
    assert (tmp_path / "hashed").read_text() == hashed
    repo.write("a.txt", "A\n")
    (repo.root / "work").unlink()
    assert paths(review.change()) == ["a.txt"]


@pytest.mark.parametrize("name", ["GIT_DIR", "GIT_WORK_TREE"])
def test_a_variable_that_names_another_repository_is_refused(topic, tmp_path, monkeypatch, name):
    opened(topic)
    monkeypatch.setenv(name, ".git" if name == "GIT_DIR" else ".")
    assert paths(change_of(topic)) == ["a/x", "b/y"]
    monkeypatch.setenv(name, str(tmp_path / "dots"))
    for place in (topic, Repo(tmp_path)):
        with pytest.raises(BadInput, match=f"{name} is set"):
            opened(place)
        with pytest.raises(BadInput, match=f"{name} is set"):
            find_review(place.root, None, create="if-none")
    assert opened(topic, patch=PATCH).id == find_review(topic.root, None, create="never").id


@pytest.mark.parametrize(("marker", "command"), [(".jj", "jj diff"), (".hg", "hg diff")])
def test_another_tools_workspace_inside_a_checkout_is_not_taken_for_it(topic, marker, command):
    opened(topic)
    topic.write(f"inner/{marker}/x", "")
    inner = Repo(topic.root / "inner")
    with pytest.raises(BadInput, match=command):
        opened(inner)
    with pytest.raises(BadInput, match=command):
        find_review(inner.root, None, create="if-none")
    assert opened(inner, patch=PATCH).root == inner.root
    assert find_review(inner.root, None, create="never").target.kind == "patch"
    with pytest.raises(BadInput, match=command):
        opened(inner)
    topic.commit({"inner/tracked": "1\n"})
    assert opened(inner).root == topic.root


@pytest.fixture
def jj(repo, monkeypatch):
    monkeypatch.setenv("JJ_USER", "Test")
    monkeypatch.setenv("JJ_EMAIL", "test@example.invalid")
    repo.commit({".gitignore": "spaces\n", "a": TEN})
    repo.shell("jj git init --colocate")
    return repo


@needs("jj")
def test_a_real_jj_workspace_is_refused_with_a_command_that_works(jj):
    jj.shell("mkdir spaces; jj workspace add spaces/task")
    task = Repo(jj.root / "spaces/task")
    task.write("feature", "work\n")
    assert "jj diff --git | reviewtool --patch -" in task.run("diff").stderr
    assert paths(change_of(task, patch=task.shell("jj diff --git"))) == ["feature"]


@needs("jj")
@pytest.mark.slow
def test_jjs_commits_keep_the_work_in_view_and_what_is_fetched_stays_out(jj):
    colleague = with_colleague(jj)
    jj.write("one", "1\n")
    review = opened(jj)
    jj.shell("jj commit -m One")
    assert paths(review.change()) == ["one"]
    jj.write("two", "2\n")
    jj.shell("jj squash -u; jj describe -r @- -m Both")
    assert paths(review.change()) == ["one", "two"]
    push(colleague, {"theirs": "1\n"})
    jj.git("fetch", "-q")
    jj.shell("jj rebase -d main@origin")
    assert (jj.read("theirs"), paths(review.change())) == ("1\n", ["one", "two"])
    jj.git("push", "-q", "origin", "HEAD:refs/heads/topic")
    jj.write("three", "3\n")
    jj.shell("jj commit -m Three")
    assert paths(review.change()) == ["one", "three", "two"]
    assert find_review(jj.root, None, create="never").id == review.id
