import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

USER = """
from reviewtool.sources.scratch import ScratchGit
git = ScratchGit()
print(git.root, flush=True)
input()
"""


def test_a_killed_process_s_repository_is_removed_and_one_in_use_is_not(tmp_path):
    def start():
        env, pipe = {**os.environ, "TMPDIR": str(tmp_path)}, subprocess.PIPE
        process = subprocess.Popen([sys.executable, "-c", USER], env=env, stdin=pipe, stdout=pipe)
        return running.enter_context(process), Path(process.stdout.readline().decode().strip())

    (tmp_path / "notes").mkdir()
    (notes := tmp_path / "notes/todo").write_text("Keep this.")
    (tmp_path / "reviewtool-git-link").symlink_to("notes")
    with ExitStack() as running:
        (killed, abandoned), (living, in_use) = start(), start()
        killed.kill()
        killed.wait()
        assert abandoned.exists()
        later, _ = start()
        assert not abandoned.exists() and (in_use / "HEAD").exists()
        for process in (living, later):
            process.communicate(b"\n")
    assert {path.name for path in tmp_path.iterdir()} == {"notes", "reviewtool-git-link"}
    assert notes.exists()
