import json
import re
import shutil
from dataclasses import replace
from html import unescape
from itertools import product

import pytest

from reviewtool.diff.change import FileDiff
from reviewtool.review.agent.submissions import submit_comments
from reviewtool.review.lookup import open_review
from reviewtool.sources.targets.target import TargetOptions
from reviewtool.web import preferences
from reviewtool.web.dom_ids import file_id
from tests.support.changes import make_change
from tests.web.page import BOX, LATIN_NAME, LONG, PNG, Page, card_ids
from tests.web.route_tables import SHEETS


@pytest.fixture
def odd(repo, tmp_path):
    """A change with every kind of file."""
    (tmp_path / "secret.png").write_bytes(PNG + b"secret")
    (repo.root / "link").symlink_to("spaces.py")
    repo.commit(
        {
            "long.txt": LONG,
            "spaces.py": "if a:\n  b()\n",
            "crlf.txt": "a\r\nb\r\n",
            "emptied.txt": "a\n",
            "deleted.py": "gone = 1\n",
            "before.txt": LONG.upper(),
            "mode.sh": "true\n",
            "data.bin": b"\0\1",
            "logo.png": PNG + b"old",
            "same.png": PNG + b"same",
            "turned.png": PNG + b"file",
            "logo.svg": "<svg>\n</svg>\n",
            "package-lock.json": "{}\n",
        }
    )
    for path, content in {
        "long.txt": LONG.replace("line 5\n", "").replace("line 1", "row 1"),
        "spaces.py": "if a:\n    b()\n",
        "crlf.txt": "a\nb",
        "emptied.txt": "",
        "empty.txt": "",
        "latin.txt": b"caf\xe9\n",
        LATIN_NAME: "x\n",
        'q"<t> é\t.txt': "<script>\n",
        "data.bin": b"\0\2",
        "logo.png": PNG + b"new",
        "logo.svg": "<svg>\n<script/>\n</svg>\n",
        "package-lock.json": "{ }\n",
    }.items():
        repo.write(path, content)
    for path in ("deleted.py", "link", "turned.png"):
        (repo.root / path).unlink()
    repo.write("link", "now a file\n")
    for path in ("turned.png", "pointer.png"):
        (repo.root / path).symlink_to(tmp_path / "secret.png")
    (repo.root / "before.txt").rename(repo.root / "after.txt")
    (repo.root / "mode.sh").chmod(0o755)
    (repo.root / "module").mkdir()
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},module")
    return Page(open_review(repo.root, TargetOptions()).review)


def annotate_everything(page):
    """Whether these are grounded depends on the file, and each has to show either way."""
    anchors = [{"kind": "file"}, {"kind": "text", "from_line": 1, "from_col": 0, "to_col": 1}]
    for side in ("old", "new"):
        anchors.append({"side": side, "kind": "area", "area": BOX})
        anchors += [{"side": side, "from_line": line} for line in (1, 2)]
        anchors += [{"side": side, "quote": f"line {line}"} for line in (60, 250, 300)]
    paths = [file.path for file in page.review.change().files if file.path != LATIN_NAME]
    comments = [{"file": path, "body": "Why?", **each} for path in paths for each in anchors]
    submit_comments(page.review, comments)


def assert_each_card_shows_once(page):
    placement = page.live.current().placement
    settings = product(*(("", name) for name in ("split", "nospace", "latest")))
    for index, names in enumerate(settings):
        page.client.cookies.set(preferences.COOKIE, ".".join([*names, "nowrap" * (index % 2)]))
        for file in placement.change.files:
            wanted = sorted(card.item.id for card in placement.by_file.get(file.path, ()))
            assert card_ids(page.whole_file(file.path)) == wanted, (file.path, names)
    for path in SHEETS:
        page.get(path, q="a")


@pytest.mark.slow
def test_every_kind_of_file_shows_each_of_its_cards_once_in_every_view(odd, repo):
    odd.post("/ui/viewed", file=file_id("long.txt"), version=odd.version("long.txt"), on=1)
    repo.replace("long.txt", "line 200\n", "")
    page = Page(odd.review)
    annotate_everything(page)
    assert len(page.live.current().change.files) == 19
    assert_each_card_shows_once(page)


@pytest.mark.slow
def test_a_patch_with_gaps_shows_each_of_its_cards_once_in_every_view(repo, tmp_path):
    repo.commit({"long.txt": LONG, "data.bin": b"\0"})
    edited = LONG.replace("line 60\n", " line 60\n").replace("line 250\n", "")
    repo.commit({"long.txt": edited, "data.bin": b"\0\1", "logo.png": PNG})
    (tmp_path / "elsewhere").mkdir()
    patch = TargetOptions(patch=f"{repo.git('show')}\n".encode())
    page = Page(open_review(tmp_path / "elsewhere", patch).review)
    annotate_everything(page)
    assert_each_card_shows_once(page)


@pytest.mark.slow
def test_every_kind_of_file_can_be_viewed_commented_on_and_asked_about(odd):
    files = odd.live.current().change.files
    for file in files:
        id = file_id(file.path)
        shown = unescape(re.search(r'data-file="([^"]*)"', odd.whole_file(file.path))[1])
        anchor = json.dumps({"kind": "file", "file": shown})
        odd.post("/ui/comment", anchor=anchor, version=file.version, body="Why?")
        odd.post("/ui/viewed", file=id, version=file.version, on=1)
        odd.post("/ui/request", need="quiz", file=id)
        odd.post("/ui/focus", file=id)
    state = odd.live.current()
    assert state.viewed_count == len(files)
    assert [len(state.placement.by_file[file.path]) for file in files] == [3] * len(files)


def test_only_the_images_of_the_change_are_served_and_never_through_a_link(odd, repo, tmp_path):
    def image(path, side="new"):
        return odd.client.get("/ui/image", params={"file": file_id(path), "side": side})

    assert [image("logo.png", side).content for side in ("old", "new")] == [
        PNG + b"old",
        PNG + b"new",
    ]
    drawing = image("logo.svg")
    assert drawing.headers["content-type"] == "image/svg+xml"
    assert drawing.headers["content-security-policy"].startswith("sandbox; default-src 'none'")
    refused = ["same.png", "pointer.png", "turned.png", "data.bin", "long.txt", "../secret.png"]
    assert [image(path).status_code for path in refused] == [400] * len(refused)
    assert image("logo.png", "both").status_code == 400

    (repo.root / "logo.png").unlink()
    (repo.root / "logo.png").symlink_to(tmp_path / "secret.png")
    assert b"secret" not in image("logo.png").content


@pytest.mark.parametrize(("name", "content"), [("new.py", "a = 1\n"), ("new.png", PNG)])
def test_renaming_a_new_file_keeps_viewed_until_it_is_unticked(page, name, content):
    def viewed():
        state = Page(page.review).live.current()
        return [file.path for file in state.change.files if state.is_viewed(file)]

    page.review.files = {name: (None, content), "other.py": (None, "b = 2\n")}
    page.post("/ui/viewed", file=file_id(name), version=page.version(name), on=1)
    page.review.files[f"lib/{name}"] = None, content
    assert viewed() == [name]  # a copy has not been read
    del page.review.files[name]
    assert viewed() == [f"lib/{name}"]
    Page(page.review).post("/ui/viewed", file=file_id(f"lib/{name}"))
    assert viewed() == []


def test_an_outdated_area_comment_has_its_image_or_says_that_it_was_not_kept(page):
    page.review.files = {"shot.png": (None, PNG + b"first")}
    submit_comments(page.review, [{"file": "shot.png", "kind": "area", "area": BOX, "body": "?"}])
    page.review.files = {"shot.png": (None, PNG + b"second")}
    html = page.whole_file("shot.png")
    address = unescape(re.search(r'src="([^"]*)"[^>]*alt="The image as it was"', html)[1])
    assert page.client.get(address).content == PNG + b"first"
    assert html.count('class="area"') == 1  # and none on today's image

    for folder in page.review.store.places.both:
        shutil.rmtree(folder / "snapshots")
    assert "was not kept" in page.whole_file("shot.png")
    assert page.client.get(address).status_code == 400


@pytest.mark.parametrize(
    ("content", "said"), [("binary", "Binary file, not shown."), ("text", None)]
)
def test_a_note_on_a_file_with_no_lines_does_not_hide_that_it_is_binary(page, content, said):
    note = "Mode changed from 644 to 755"
    file = FileDiff("run", "modified", "1", content=content, notes=(note,))
    change = replace(make_change({"run": ("a\n", "b\n")}), files=(file,))
    page.review.change = lambda only=None: change
    notes = re.findall(r'"file-note">(.*?)<', page.whole_file("run"))
    assert notes == [note, *filter(None, [said])]


def test_a_search_lists_its_results_in_the_order_of_the_page(page):
    page.review.files = dict.fromkeys(("docs/a.txt", "src/z.py"), (None, "needle\n"))
    html = page.get("/ui/search", q="needle").text
    assert html.index("src/z.py:1") < html.index("docs/a.txt:1")
