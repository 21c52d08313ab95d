import pytest

from reviewtool.sources.git import Git, GitError
from tests.sources.changes import change_of, edits

EXPECTED = {
    "a": ["-1", "+diff --git a/x b/x"],
    "b": ["-2", "+a"],
    "c": [],
    "d": ["-4", "+5"],
}


@pytest.fixture
def edited(repo):
    repo.commit({"a": "1\n", "b": "2\n", "c": b"\0", "d": "4\n"})
    repo.write("a", "diff --git a/x b/x\n")
    repo.shell("rm b; ln -s a b")
    repo.write("c", b"\0\0")
    repo.write("d", "5\n")
    return repo


@pytest.mark.parametrize("size", [1, 13, 50, 200])
def test_a_diff_is_the_same_in_whatever_pieces_it_arrives(edited, monkeypatch, size):
    def in_pieces(git, *args):
        output = git.run(*args)
        return (output[start : start + size] for start in range(0, len(output), size))

    monkeypatch.setattr(Git, "stream", in_pieces)
    assert {file.path: edits(file) for file in change_of(edited).files} == EXPECTED


@pytest.mark.parametrize("last_words", [b"-1\n", b"-2\n", b"-4\n"])
def test_a_file_that_git_died_in_is_diffed_again(edited, monkeypatch, last_words):
    stream = Git.stream

    def dying(git, *args):
        monkeypatch.setattr(Git, "stream", stream)
        yield git.run(*args).partition(last_words)[0] + last_words
        raise GitError(git.root, "killed")

    monkeypatch.setattr(Git, "stream", dying)
    assert {file.path: edits(file) for file in change_of(edited).files} == EXPECTED
