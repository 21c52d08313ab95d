"""The repository that the reviews in tests/fixtures/store-v1 are of."""

from pathlib import Path

FIXTURE = Path(__file__).parents[1] / "fixtures" / "store-v1"
BEFORE = "TRIES = 1\n\n\ndef pay(card):\n    return charge(card)\n"
AFTER = (
    "TRIES = 3\n\n\ndef pay(card):\n    for _ in range(TRIES):\n"
    "        if reply := charge(card):\n            return reply\n    raise Failed(card)\n"
)


def fix_commit_ids(monkeypatch):
    """A commit must have the same id every time, since review.json names it."""
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Fixture")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "fixture@example.invalid")
        monkeypatch.setenv(f"GIT_{role}_DATE", "2020-01-01T00:00:00Z")


def make_repository(repo, monkeypatch):
    fix_commit_ids(monkeypatch)
    repo.commit({"pay.py": BEFORE}, "Take payments")
    repo.git("switch", "-c", "retry")
    repo.write("pay.py", AFTER)
    repo.write("logo.svg", '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>\n')
