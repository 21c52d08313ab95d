import pytest

from reviewtool.base.errors import BadInput
from reviewtool.review.lookup import find_review, open_review
from reviewtool.review.reviewer.verdicts import finish
from reviewtool.sources.targets.target import TargetOptions
from tests.sources.changes import opened, served

OTHERS = [
    {"plain": ("plan.md",)},
    {"commit": "main"},
    {"rev": "main..beta"},
    {"staged": True},
    {"patch": b"--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n"},
]


@pytest.fixture
def repo(repo):
    """With alpha checked out."""
    repo.commit({"plan.md": "A plan.\n"})
    for name in ("beta", "alpha"):
        repo.git("switch", "-qc", name, "main")
        repo.commit({f"{name}.py": "a = 1\n"})
    return repo


def meant(repo):
    return find_review(repo.root, None, create="if-none").id


def opened_on(repo, branch, **options):
    repo.git("switch", "-q", branch)
    review = opened(repo, **options)
    repo.git("switch", "-q", "alpha")
    return review


def test_commands_act_on_the_checked_out_branch_though_another_was_served_later(repo):
    alpha, beta = opened(repo), opened_on(repo, "beta")
    with served(alpha), served(beta):
        assert repo.json("tour", "--file", "-", stdin={"summary": "Hi."})["review"] == "alpha"
        repo.git("switch", "-q", "beta")
        assert meant(repo) == "beta"


@pytest.mark.parametrize("options", [{}, {"commit": "HEAD"}, {"rev": "main..beta"}])
def test_a_served_review_of_other_work_is_never_taken(repo, options):
    with served(other := opened_on(repo, "beta", **options)):
        assert meant(repo) == "alpha"
        done = repo.run("watch", "--timeout", "0")
        assert (done.returncode, f"--review {other.id} " in done.stderr) == (2, True)


@pytest.mark.parametrize("options", OTHERS)
@pytest.mark.slow
def test_a_review_opened_beside_the_branchs_own_leaves_a_doubt_until_that_is_opened_again(
    repo, options
):
    own, other = opened(repo), opened(repo, **options)
    with served(other):
        assert meant(repo) == other.id
        with served(own):
            with pytest.raises(BadInput) as refusal:
                meant(repo)
            assert [row.split()[1] for row in refusal.value.problems] == [other.id, "alpha"]
            assert find_review(repo.root, other.id, create="never").id == other.id
            opened(repo)
            assert meant(repo) == "alpha"


def test_an_approved_review_is_no_rival(repo):
    own, plan = opened(repo), opened(repo, plain=("plan.md",))
    finish(plan, "approved")
    with served(own), served(plan):
        assert meant(repo) == "alpha"


def test_nor_is_one_that_was_set_aside(repo):
    old = opened(repo, staged=True)
    new = open_review(repo.root, TargetOptions(staged=True), fresh=True).review
    with served(old), served(new):
        assert meant(repo) == new.id


@pytest.mark.parametrize("options", [{"rev": "main..alpha"}, {"commit": "alpha"}])
def test_commits_that_were_opened_from_elsewhere_count_once_checked_out(repo, options):
    opened(repo)
    with served(review := opened_on(repo, "main", **options)):
        assert meant(repo) == review.id


def test_a_plan_goes_along_to_a_branch_that_has_no_review_of_its_own(repo):
    own = opened_on(repo, "beta")
    with served(plan := opened_on(repo, "main", plain=("plan.md",))):
        assert meant(repo) == plan.id
        repo.git("switch", "-q", "beta")
        with pytest.raises(BadInput, match=f"--review {own.id} "):
            meant(repo)
