"""Seeded random histories, checked against an account of who wrote each line.

Every line is unique and says who wrote it, so the account needs no diff and no merge.
RANDOM_HISTORIES=200 plays more seeds.
"""

import os
import random
import re
from itertools import count

import pytest

from reviewtool.review.agent import replies
from reviewtool.review.lookup import find_review, open_review
from reviewtool.review.reviewer import verdicts
from reviewtool.review.rounds.on_screen import EVERY_LINE, note_lines
from reviewtool.review.rounds.spans import changed_since_verdict, since_last_verdict
from reviewtool.sources.targets.target import TargetOptions

HISTORIES = int(os.environ.get("RANDOM_HISTORIES", "12"))
SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, HISTORIES))]
_MARKER = re.compile(r"(?m)^([<=>])\1{6}.*\n")


class Story:
    def __init__(self, repo, seed):
        self.repo, self.chance, self.numbers = repo, random.Random(seed), count()
        self.had_conflict = False
        self.log = []
        repo.commit({f"f{n}": "".join(self.line("base") for _ in range(24)) for n in range(3)})
        repo.git("checkout", "-qb", "feature")
        self.edit()
        self.id = open_review(repo.root, TargetOptions()).review.id

    def review(self):
        """Afresh, as another process has it."""
        return find_review(self.repo.root, self.id, create="never")

    def line(self, author):
        return f"{author} wrote line {next(self.numbers)} {self.chance.getrandbits(64):x}\n"

    def files(self):
        return sorted(path for path in self.repo.root.iterdir() if path.is_file())

    def lines(self):
        return {line for path in self.files() for line in path.read_text().splitlines()}

    def edit(self, author="agent"):
        path = self.chance.choice(self.files())
        lines = path.read_text().splitlines(keepends=True)
        at, removed = self.chance.randrange(len(lines) + 1), self.chance.randrange(3)
        lines[at : at + removed] = [self.line(author) for _ in range(self.chance.randrange(3))]
        path.write_text("".join(lines))

    def add(self):
        self.repo.write(f"n{next(self.numbers)}", "".join(self.line("agent") for _ in range(16)))

    def rename(self):
        path = self.chance.choice(self.files())
        path.rename(path.with_name(f"r{next(self.numbers)}"))

    def commit(self):
        self.repo.commit()

    def amend(self):
        if self.repo.git("rev-list", "main..feature"):
            self.repo.shell("git add -A; git commit -q --amend --allow-empty --no-edit")

    def gc(self):
        self.repo.shell("git reflog expire --expire=now --all; git gc -q --prune=now")

    def rebase(self):
        self._move_main()
        self.repo.git("rebase", "main", check=False)
        while (self.repo.root / ".git/rebase-merge").exists():
            self._settle()
            self.repo.git("-c", "core.editor=true", "rebase", "--continue", check=False)

    def merge(self):
        self._move_main()
        if "CONFLICT" in self.repo.git("merge", "--no-edit", "main", check=False):
            self._settle()
            self.repo.commit()

    def _move_main(self):
        self.repo.commit()
        self.repo.git("checkout", "-q", "main")
        for _ in range(self.chance.randint(1, 3)):
            self.edit("base")
        if self.chance.random() < 0.2:
            self.rename()
        self.repo.commit()
        self.repo.git("checkout", "-q", "feature")

    def _settle(self):
        """Keeps ours, theirs, or both sides of each conflict."""
        self.had_conflict = True
        self.repo.git(
            "checkout", self.chance.choice(["--ours", "--theirs", "-m"]), ".", check=False
        )
        for path in self.files():
            path.write_text(
                "".join(dict.fromkeys(_MARKER.sub("", path.read_text()).splitlines(True)))
            )
        self.repo.git("add", "-A")

    def go_on(self):
        steps = ["edit"] * 3 + [
            "add",
            "rename",
            "commit",
            "amend",
            "gc",
            "rebase",
            "rebase",
            "merge",
        ]
        for step in self.chance.choices(steps, k=self.chance.randint(1, 4)):
            self.log.append(step)
            getattr(self, step)()

    def look(self, seen):
        """At some of the changed files, whole. Adds their lines to `seen`."""
        review = self.review()
        change = review.change()
        files = [f for f in change.files if f.has_side("new") and self.chance.random() < 0.5]
        note_lines(review, change, {file.path: EVERY_LINE for file in files})
        seen.update(line for file in files for line in change.text(file, "new").lines)

    def in_base(self):
        base = self.repo.git("merge-base", "main", "HEAD")
        return set(self.repo.git("grep", "-h", "wrote", base).splitlines())

    def undone(self):
        """The base's lines that the files lack."""
        return self.in_base() - self.lines()


def rows(change, kind):
    return {
        line.text
        for file in change.files
        for hunk in file.hunks
        for line in hunk.lines
        if line.kind == kind
    }


def by_agent(lines):
    return {line for line in lines if line.startswith("agent")}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.slow
def test_a_round_shows_each_unseen_line_and_none_of_the_bases(repo, seed):
    story, seen = Story(repo, seed), set()
    story.look(seen)
    seen |= story.lines()  # the change as it was first shown is no edit
    ever_undone = story.undone()
    for _ in range(3):
        story.go_on()
        story.look(seen)
        ever_undone |= story.undone()
        story.go_on()
        verdicts.finish(story.review(), "changes-requested")
        story.go_on()
        replies.ready(review := story.review())

        edits = since_last_verdict(review, review.change())
        added, removed = rows(edits, "added"), rows(edits, "removed")
        assert by_agent(story.lines()) - seen <= added, story.log
        assert story.undone() - ever_undone <= removed, story.log
        if not story.had_conflict:
            # A rebase drops what was amended into a merge, which can bring removed lines back.
            assert added - ever_undone == by_agent(story.lines()) - seen, story.log
        elif not any(file.status in ("added", "renamed") for file in edits.files):
            assert (added & story.in_base()) <= ever_undone, story.log


@pytest.mark.parametrize("seed", SEEDS)
def test_an_approval_stands_exactly_while_the_agents_work_does(repo, seed):
    story = Story(repo, seed)
    story.go_on()
    story.had_conflict = False
    verdicts.finish(story.review(), "approved")
    approved = by_agent(story.lines()), story.undone()
    story.log.clear()
    for _ in range(3):
        story.go_on()
    if story.chance.random() < 0.5:
        repo.commit()
        repo.shell("git checkout -q main; git merge -q feature")
        now = by_agent(story.lines()), None
        repo.git("branch", "-d", "feature")
    else:
        now = by_agent(story.lines()), story.undone()
    review = story.review()
    changed = changed_since_verdict(review, review.state(), review.change())
    if now[0] != approved[0] or (now[1] and now[1] - approved[1]):
        assert changed, story.log
    elif not (story.had_conflict or {"edit", "rename", "add"} & set(story.log)):
        assert changed == [], story.log
