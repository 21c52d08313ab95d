"""The repository that the reviews in tests/fixtures/store-v1-rounds are of, round by round."""

from pathlib import Path

from tests.store.version_1 import fix_commit_ids

FIXTURE = Path(__file__).parents[1] / "fixtures" / "store-v1-rounds"
PICTURE = b"\x89PNG\r\n\x1a\n\0"
_PAY = "TRIES = 1\n" + "".join(f"step_{n}()\n" for n in range(20))
_OLD = "".join(f"helper {n}\n" for n in range(9))


def first_round(repo, monkeypatch):
    fix_commit_ids(monkeypatch)
    base = {"pay.py": _PAY, "gone.txt": "gone\n", "old.txt": _OLD, "run.bat": "echo 1\r\n"}
    repo.commit(base, "Take payments")
    repo.git("switch", "-c", "retry")
    repo.shell("rm gone.txt; mv old.txt new.txt")
    repo.replace("pay.py", "TRIES = 1", "TRIES = 3")
    repo.write("run.bat", "echo 1\r\necho 2\r\n")
    repo.write("shot.png", PICTURE + b"one")
    repo.write("data.bin", b"\0data")
    repo.write("plan.md", "# Plan\n\nTry three times.")


def second_round(repo):
    repo.replace("pay.py", "TRIES = 3", "TRIES = 2")
    repo.write("run.bat", "echo 1\r\necho 2\r\necho 3\r\n")
    repo.write("shot.png", PICTURE + b"two")
    repo.write("plan.md", "# Plan\n\nTry twice.")


def third_round(repo):
    repo.replace("pay.py", "step_19()", "last_step()")
