"""Classifies a file by its path: source, test, docs or settings, and its language."""

import re
from functools import lru_cache
from typing import Literal

Role = Literal["source", "test", "docs", "settings"]

_SUFFIXES = {
    "python": "py pyi",
    "javascript": "js jsx mjs cjs ts tsx mts cts vue svelte",
    "go": "go",
    "rust": "rs",
    "ruby": "rb rake",
    "java": "java",
    "other": "c cc cpp h hpp cs kt scala swift php ex exs dart lua",
}
_LANGUAGES = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}

_TEST = re.compile(
    r"(?:^|/)(?:tests?|specs?|__tests__|e2e|testdata|cypress)/"
    # `test.py` counts as a test only at the repository's root, and `test.go` never does.
    r"|(?:^|/)(?:test_[^/]*|conftest|tests|test(?!\.(?:py|go)))\.\w+$|^test\.py$"
    r"|[._-](?:tests?|test-d|spec|cy)\.\w+$"
    r"|^(?!(?:.*/)?src/main/).*(?:Tests?|IT|Spec)\.(?:java|kt|scala|cs|swift|php)$"
)
_NOT_OURS = re.compile(r"(?:^|/)(?:_?vendor|node_modules|third[_-]party|dist)/")
_EXAMPLE = re.compile(r"(?:^|/)(?:docs?|examples?|benchmarks?|benches)/")
_BUILDS = re.compile(r"(?:^|/)(?:setup|noxfile)\.py$|\.(?:config|\w+rc)\.[cm]?[jt]s$")
_DOCS = re.compile(
    r"(?i:\.(?:mdx?|markdown|rst|adoc|rdoc|txt)$)|(?:^|/)(?:docs?|documentation|examples?|man)/"
    r"|(?:^|/)(?:README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CHANGE(?:S|LOG)|NEWS)(?:[-_][A-Z\d]+)*$"
)
_SETTINGS = re.compile(
    r"\.(?:jsonc?|ya?ml|toml|ini|cfg|conf|properties|xml|lock|gradle|kts|gemspec|cmake|in)$"
    r"|\.(?:config|\w+rc)\.[cm]?[jt]s$|(?:^|/)\.[^/]+$|(?:^|/)\.(?:github|circleci|ci)/"
    r"|(?:^|/)(?:(?:Make|Docker|Gem|Rake|Pip|Proc|Jenkins|[Jj]ust)file|go\.(?:mod|sum|work)"
    r"|(?:setup|noxfile)\.py|CMakeLists\.txt|CODEOWNERS"
    r"|(?:requirements/[^/]*|[^/]*(?:requirements|constraints)[^/]*)\.txt)$"
)


@lru_cache(maxsize=20_000)  # every update of the page asks again for each changed file
def role_of(path: str) -> Role:
    """Classify a path. Anything unrecognised, such as a template or a script, is source."""
    if is_test(path):
        return "test"
    if _SETTINGS.search(path) and not path.endswith(".md"):
        return "settings"
    return "docs" if _DOCS.search(path) else "source"


def language_of(path: str) -> str | None:
    return _LANGUAGES.get(path.rpartition(".")[2])


def is_vendored(path: str) -> bool:
    return bool(_NOT_OURS.search(path))


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def is_example(path: str) -> bool:
    return bool(_EXAMPLE.search(path))


def is_code(path: str) -> bool:
    return language_of(path) is not None


def is_source(path: str) -> bool:
    """Whether the path is the product's own code, and not a test, example or build script."""
    return is_code(path) and not (is_test(path) or is_example(path) or _BUILDS.search(path))


def may_hold_tests(path: str) -> bool:
    return is_code(path) and not is_example(path) and (is_test(path) or language_of(path) == "rust")
