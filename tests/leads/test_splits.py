"""Whatever happens to a function as its file is split, it shows and has a lead."""

import pytest

from reviewtool.diff.moves.finder import find_moves
from reviewtool.diff.moves.folds import MovedRow
from reviewtool.diff.outline import outline
from reviewtool.leads import find_leads
from tests.support.changes import make_change
from tests.support.splits import KOTLIN, PYTHON, RUST, split

LANGUAGES = pytest.mark.parametrize("language", [PYTHON, RUST, KOTLIN], ids=lambda x: x.suffix)
SEEDS = pytest.mark.parametrize(
    "seeds", [range(20), pytest.param(range(90), marks=pytest.mark.slow)], ids=str
)


def edit_leads(change):
    return [lead for lead in find_leads(change) if lead.rule == "edited-move"]


def marked(change, path):
    """The new lines that are shown as added, or stand beside a line that is shown as removed."""
    file, lines, at = change.by_path[path], set(), 0
    new = change.text(file, "new")
    for part in outline(file.hunks, new, (), find_moves(change), path):
        for row in part:
            line = row.line if isinstance(row, MovedRow) else row
            if not hasattr(line, "kind"):
                at = at if getattr(row, "side", "new") == "old" else row.last
                continue
            at = line.new or at
            if line.kind != "context" and line.text:
                lines |= {at} if line.new else {at - (not new.lines[at - 1]), at + 1}
    return lines


@LANGUAGES
@SEEDS
def test_a_clean_split_has_no_edit_however_alike_its_functions_are(language, seeds):
    for seed in seeds:
        change, texts, *_ = split(seed, language, slips=())
        if texts[f"views.{language.suffix}"][1] is None:
            assert find_moves(change).total.edits == 0, seed
        if language is not KOTLIN:
            assert edit_leads(change) == [], seed


@LANGUAGES
@SEEDS
def test_a_fold_never_hides_a_slip_and_only_slips_have_leads(language, seeds):
    checked = 0
    for seed in seeds:
        change, texts, homes, slips = split(seed, language)
        source = f"views.{language.suffix}"
        # Without a parser, a lost line that the diff pairs with another shows but has no lead.
        if language is KOTLIN and texts[source][1]:
            continue
        leads = edit_leads(change)
        led = {
            name
            for name, (path, lines) in homes.items()
            if any(lead.file == path and lead.line in lines for lead in leads)
        }
        moved = {name for name in slips if homes[name][0] != source}
        assert moved <= led <= set(slips), (seed, slips)
        for name in moved if texts[source][1] is None else ():
            path, lines = homes[name]
            assert marked(change, path).intersection(lines), (seed, name, slips[name])
        checked += len(moved)
    assert checked > len(seeds) * 5 / 9


VIEW = """\
def {0}(request):
    account = find_account_for(request, "{0}")
    account.record_the_visit_to("{0}")
    return render_the_page("{0}", account)
"""
HOME, ADMIN, HELP = map(VIEW.format, ("home", "admin", "help"))


@pytest.mark.parametrize("suffix", ["py", "pyx"])
def test_a_decorator_that_lands_on_another_function_is_an_edit_of_both(suffix):
    files = {
        f"views.{suffix}": (f"{HOME}\n@login_required\n{ADMIN}\n{HELP}", None),
        f"public.{suffix}": (None, f"{HOME}\n@login_required\n{HELP}"),
        f"staff.{suffix}": (None, ADMIN),
    }
    assert [(x.file[:5], x.line, x.summary) for x in edit_leads(make_change(files))] == [
        ("publi", 6, "Added while it moved: @login_required"),
        ("staff", 1, "Lost while it moved: @login_required"),
    ]


@pytest.mark.parametrize("lost", [0, -1])
def test_a_line_lost_at_the_edge_of_a_block_that_is_no_function_is_a_lead(lost):
    rules = [f"allow {name} from 10.0.0.0/8" for name in ("web", "mail", "git", "dns", "ssh")]
    kept = [rule for rule in rules if rule != rules[lost]]
    files = {"all.rules": ("\n".join(rules), None), "lan.rules": (None, "\n".join(kept))}
    assert [x.summary for x in edit_leads(make_change(files))] == [
        f"Lost while it moved: {rules[lost]}"
    ]
