"""A run is current for exactly the code that it ran on."""

import shutil

import pytest
from msgspec.structs import replace

from reviewtool.base import limits
from reviewtool.review.lookup import open_review
from reviewtool.review.runs.evidence import Evidence
from reviewtool.runs.log import RunLog
from reviewtool.sources.targets.target import TargetOptions
from reviewtool.store.catalogue import stores_in
from reviewtool.store.places import run_folders
from tests.support.repo import Repo


def opened(repo, **options):
    return "--review", open_review(repo.root, TargetOptions(**options)).review.id


@pytest.mark.parametrize(
    "edit",
    [
        "echo x >> shop.py",
        "echo x >> other.py",
        "echo x > new.txt",
        "rm other.py",
        "git mv other.py moved.py",
        "chmod +x shop.py",
        "git checkout -q shop.py",
        "ln -s shop.py link",
        "echo A=1 > .env",
    ],
)
@pytest.mark.parametrize(
    "options",
    [
        {},
        pytest.param({"paths": ("shop.py",)}, marks=pytest.mark.slow),
        pytest.param({"untracked": False}, marks=pytest.mark.slow),
    ],
)
def test_any_edit_outdates_a_run_and_a_commit_does_not(shop, edit, options):
    opened(shop, **options)
    shop.run("run", "true")
    shop.shell(edit)
    shop.run("run", "true")
    assert shop.freshness() == ["outdated", "current"]
    shop.commit()
    shop.git("commit", "-q", "--amend", "--allow-empty", "-m", "Reworded")
    assert shop.freshness() == ["outdated", "current"]


@pytest.mark.parametrize("options", [{"paths": ("shop.py",)}, {"untracked": False}])
def test_an_edit_that_the_review_leaves_out_outdates_a_run(shop, options):
    shop.write("helper.py", "x = 1\n")
    review = opened(shop, **options)
    shop.run("run", "sh", "-c", "echo x > out.txt")
    assert shop.freshness(*review) == ["current"]
    shop.run("run", "sh", "-c", "echo x >> helper.py")
    assert shop.freshness(*review) == ["outdated"] * 2
    assert shop.runs(*review)[1]["changed_while_running"] == ["helper.py"]


def test_a_narrowed_review_of_commits_needs_a_run_of_all_their_code(shop):
    shop.commit({"other.py": "LIMIT = 2\n"})
    review = opened(shop, rev="main..work", paths=("shop.py",))
    shop.run("run", "true")
    shop.write("other.py", "LIMIT = 3\n")
    shop.run("run", "true")
    assert shop.freshness(*review) == ["current", "outdated"]
    shop.commit()
    assert shop.freshness(*review) == ["outdated", "current"]


def test_a_narrowed_review_runs_no_filter_of_a_repository_that_took_its_place(shop, tmp_path):
    review = open_review(shop.root, TargetOptions(paths=("shop.py",))).review
    shop.run("run", "true")
    change = review.change()
    (shop.root / ".git").rename(tmp_path / "old.git")
    shop.git("init", "-q")
    shop.commit({".gitattributes": "* filter=own\n"})
    shop.git("config", "filter.own.clean", f"touch {tmp_path}/ran; cat")
    shop.write("other.py", "LIMIT = 2\n")
    assert review.is_gone
    assert len(Evidence(review, change).runs) == 1
    assert not (tmp_path / "ran").exists()


def test_a_narrowed_reviews_run_stays_current_while_another_branch_is_checked_out(shop):
    shop.commit({"other.py": "LIMIT = 2\n"})
    review = opened(shop, paths=("shop.py",))
    shop.run("run", "true")
    shop.git("switch", "-q", "main")
    assert shop.freshness(*review) == ["current"]


@pytest.mark.parametrize("paths", [(), ("shop.py",)])
def test_a_withheld_file_outdates_a_run_if_it_is_edited_and_not_if_it_is_touched(shop, paths):
    opened(shop, paths=paths)
    shop.write(".env", "KEY=1\n")
    shop.run("run", "true")
    shop.shell("cp .env copy; mv copy .env")
    assert shop.freshness() == ["current"]
    shop.write(".env", "KEY=2\n")
    assert shop.freshness() == ["outdated"]
    shop.shell("rm .env")
    assert shop.freshness() == ["outdated"]


def test_a_run_cannot_have_files_read_by_calling_them_withheld(shop):
    shop.run("run", "true")
    log = RunLog(shop.root)
    [run] = log.read()
    log.add(replace(run, code=replace(run.code, withheld={"no\0path": ""})))
    assert shop.freshness() == ["current", "outdated"]


def test_undoing_an_edit_makes_a_run_current_again(shop):
    shop.run("run", "true")
    shop.replace("shop.py", "* 3", "* 4")
    assert shop.freshness() == ["outdated"]
    shop.replace("shop.py", "* 4", "* 3")
    assert shop.freshness() == ["current"]


@pytest.mark.parametrize("paths", [(), ("shop.py",)])
def test_a_rebase_onto_other_code_outdates_a_run(shop, paths):
    shop.commit({"notes.txt": "Outside the narrowed review."})
    opened(shop, paths=paths)
    shop.run("run", "true")
    shop.shell("git switch -q main; git commit -q --allow-empty -m None; git rebase -q main work")
    assert shop.freshness() == ["current"]
    shop.shell("git switch -q main; echo x >> other.py; git commit -qam On; git switch -q work")
    assert shop.freshness() == ["current"]
    shop.git("rebase", "main")
    assert shop.freshness() == ["outdated"]


@pytest.mark.parametrize(
    ("script", "path"),
    [
        ("echo '# x' >> shop.py", "shop.py"),
        ("echo x > new.py", "new.py"),
        ("echo x > add_report.sql", "add_report.sql"),
        ("echo x > page.html; echo x > report.html", "page.html"),
        ("mkdir reports site; echo x | tee reports/a.html site/a.html page.html", "page.html"),
        ("git stash -q; git stash pop -q", "shop.py"),
    ],
)
def test_a_run_during_which_source_changed_proves_nothing(shop, script, path):
    shop.run("run", "--", "sh", "-c", f"git log > /dev/null; {script}")
    [run] = shop.runs()
    assert (run["freshness"], run["changed_while_running"]) == ("outdated", [path])
    assert "proves nothing" in shop.run("status").stdout


def test_an_edit_during_a_run_is_seen_outside_git(tmp_path):
    folder = Repo(tmp_path / "plain")
    folder.write("shop.py", "x = 1\n")
    review = opened(folder, plain=(".",))
    folder.run("run", "sh", "-c", "sleep 0.1; echo x >> shop.py; echo x > out.txt; sleep 0.1")
    [run] = folder.json("status", "--json", *review)["runs"]
    assert (run["freshness"], run["changed_while_running"]) == ("outdated", ["shop.py"])


@pytest.mark.parametrize("named", ["plan.md", ".", "../../plan.md"])
def test_a_plain_review_finds_its_files_wherever_it_was_opened(shop, named):
    for path in ("docs/plan.md", "../plan.md"):
        shop.write(path, "One\n")
    review = open_review(shop.root / "docs", TargetOptions(plain=(named,))).review
    shop.run("run", "true")
    assert shop.freshness("--review", review.id) == ["current"]
    for path in ("docs/plan.md", "../plan.md"):
        shop.write(path, "Two\n")
    assert shop.freshness("--review", review.id) == ["outdated"]


def test_what_runs_leave_behind_outdates_none_until_somebody_edits_it(shop):
    for text in "ab":
        shop.run(
            "run", "sh", "-c", f"echo {text} > out.txt; mkdir -p __pycache__; >__pycache__/{text}"
        )
    assert shop.freshness() == ["current"] * 2
    shop.write("out.txt", "by hand")
    assert shop.freshness() == ["outdated"] * 2
    shop.shell("rm out.txt")
    assert shop.freshness() == ["current"] * 2


@pytest.mark.parametrize("paths", [(), ("shop.py",)])
def test_a_review_of_what_is_staged_needs_a_run_of_just_that(shop, paths):
    shop.git("add", "-A")
    review = opened(shop, staged=True, paths=paths)
    shop.run("run", "true")
    shop.write("other.py", "LIMIT = 2\n")
    shop.run("run", "true")
    assert shop.freshness(*review) == ["current", "outdated"]
    shop.git("add", "-A")
    assert shop.freshness(*review) == ["outdated", "current"]


def test_odd_files_and_a_repository_without_commits(repo, tmp_path):
    repo.write(".gitattributes", "*.txt text eol=crlf\n")
    repo.write("a b\n.txt", "one\r\n")
    repo.write("caf\udce9.py", "x = 1\n")
    repo.run("run", "true")
    assert repo.json("status", "--json")["runs"][0]["freshness"] == "current"
    library = Repo.create(tmp_path / "library")
    library.commit({"lib.py": "x = 1\n"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", str(library.root), "lib")
    repo.commit()
    repo.write("lib/lib.py", "x = 2\n")
    repo.run("run", "true")
    assert repo.json("status", "--json")["runs"][-1]["freshness"] == "current"
    repo.write("lib/lib.py", "x = 33\n")
    assert repo.json("status", "--json")["runs"][-1]["freshness"] == "outdated"


def test_a_review_has_the_runs_of_its_own_work(shop):
    shop.run("run", "false")
    shop.commit()
    shop.git("switch", "-q", "main")
    shop.write("other.py", "LIMIT = 2\n")
    shop.run("run", "true")
    shop.git("switch", "-qc", "second")
    shop.write("other.py", "LIMIT = 3\n")
    assert [run["id"] for run in shop.runs()] == ["r2"]


def test_runs_outlive_git_clean_even_if_a_sandbox_starts_again_at_r1(shop, monkeypatch):
    def in_sandbox(*command):
        with monkeypatch.context() as sandbox:
            sandbox.setenv("XDG_DATA_HOME", "/dev/null/nothing")
            return shop.run("run", *command).stderr

    opened(shop)
    assert "r1" in in_sandbox("false")
    assert len(shop.runs()) == 1
    shop.git("clean", "-xfdq")
    assert "r1" in in_sandbox("true")
    first, second = shop.runs()
    assert (first["exit"], second["exit"], second["id"]) == (1, 0, "r1") and first["id"] != "r1"
    shutil.rmtree(shop.root / ".reviewtool")
    assert "r2" in shop.run("run", "true").stderr


def test_a_damaged_run_is_left_out_and_old_ones_are_dropped(shop, monkeypatch):
    shop.run("run", "true")
    shop.write(".reviewtool/runs/r2-000000000000.json", '{"v": 1, "command": []')
    log = RunLog(shop.root)
    [run] = log.read()
    monkeypatch.setattr(limits, "RUNS", 2)
    log.add(run), log.add(run)
    assert [each.id for each in log.read()] == ["r3", "r4"]
    assert len(list(shop.root.glob(".reviewtool/runs/*"))) == 2


def test_export_gives_each_commands_latest_run_and_no_probe(shop):
    for _ in range(2):
        shop.run("run", "false")
    shop.run("run", "--probe", "echo", "7")
    exported = shop.run("export").stdout
    assert "- `false` (r2): `failed, exit 1`" in exported
    assert "r1" not in exported and "echo" not in exported
    runs = shop.json("export", "--format", "json")["runs"]
    assert [run.get("probe") for run in runs] == [None, None, True]


def test_forgetting_a_review_deletes_its_runs_and_no_others(shop, home):
    first = opened(shop)
    shop.run("run", "false")
    shop.commit()
    shop.git("switch", "-qc", "second", "main")
    shop.write("other.py", "LIMIT = 2\n")
    second = opened(shop)
    shop.run("run", "true")
    assert shop.run("forget", *first, "--yes").returncode == 0
    assert [run.id for run in RunLog(shop.root).read()] == ["r2"]
    assert shop.run("forget", *second, "--yes").returncode == 0
    assert RunLog(shop.root).read() == []
    assert list(home.glob(".local/share/reviewtool/reviews/*")) == []


@pytest.mark.parametrize("later", ["read", "sync", "run"])
def test_a_run_whose_backup_failed_is_backed_up_later(shop, later):
    review = open_review(shop.root, TargetOptions()).review
    (blocked := run_folders(shop.root)[1]).touch()
    shop.run("run", "false")
    assert len(review.runs.read()) == 1
    blocked.unlink()
    ways = {"read": review.runs.read, "sync": review.store.sync}
    ways.get(later, lambda: shop.run("run", "true"))()
    shop.git("clean", "-xfdq")
    assert [run.exit for run in RunLog(shop.root).read()] == [1, *[0] * (later == "run")]


def test_the_backups_of_runs_follow_a_moved_worktree(shop, tmp_path):
    opened(shop)
    shop.run("run", "false")
    shop.git("clean", "-xfdq")
    left = run_folders(shop.root)[1]
    moved = shop.root.rename(tmp_path / "moved")
    assert stores_in(moved) and not left.exists()
    assert [run.exit for run in RunLog(moved).read()] == [1]
