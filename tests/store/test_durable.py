import errno

import pytest

from reviewtool.store.durable import StoreError, explained


def test_a_read_only_worktree_names_the_way_out_of_a_sandbox(tmp_path):
    with (
        pytest.raises(StoreError, match="started at the repository's root"),
        explained(tmp_path / ".reviewtool"),
    ):
        raise OSError(errno.EROFS, "Read-only file system")
