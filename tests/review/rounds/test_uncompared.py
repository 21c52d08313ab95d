import os

from reviewtool.base import limits
from reviewtool.review.reviewer.verdicts import finish
from reviewtool.review.rounds.spans import since
from tests.sources.changes import opened


def test_a_file_that_is_known_only_by_its_time_says_that_it_may_be_the_same(repo):
    path, size = "dump.bin", limits.IMAGE_BYTES + 1
    repo.commit({"a": "1\n"})
    repo.write(path, "KEY=1\n")
    os.truncate(repo.root / path, size)
    review = opened(repo)
    finish(review, "approved")
    os.utime(repo.root / path, (1, 1))
    (file,) = since(review, review.state().rounds[-1].checkpoint, review.change()).files
    assert "may be the same" in file.notes[-1]
