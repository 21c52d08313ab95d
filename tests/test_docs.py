import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = sorted((ROOT / "docs").glob("*.md"))
LINKING = [*sorted(ROOT.glob("*.md")), *PAGES, *sorted((ROOT / "references").glob("*.md"))]


def headings(page):
    titles = re.findall(r"(?m)^#+ (.+)", page.read_text())
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def prose(page):
    """The page without its code, in which a link is only an example."""
    return re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text())


@pytest.mark.parametrize("page", LINKING, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_and_picture_leads_somewhere(page):
    links = re.findall(r'(?:\]\(|src=")(?!https?:)([^)#"]*)#?([^)"]*)', prose(page))
    for path, heading in links:
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not heading or heading in headings(target), f"{path}#{heading}"


def test_every_page_that_the_code_names_exists():
    sources = [*(ROOT / "reviewtool").rglob("*.py"), *(ROOT / "scripts").glob("*.py")]
    named = {name for each in sources for name in re.findall(r"docs/(\w+\.md)", each.read_text())}
    assert named <= {page.name for page in PAGES}


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in PAGES if f"(docs/{page.name})" not in readme] == []


def test_the_manual_stays_short():
    """The reference that `make goldens` writes does not count."""
    written = (page.read_text().partition("<!-- From here on")[0] for page in PAGES)
    assert len(PAGES) <= 12
    assert sum(len(text.split()) for text in written) <= 15_000
