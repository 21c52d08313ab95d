"""What a file is, going by its path."""

import re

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
    r"|(?:^|/)(?:test_[^/]*|conftest|tests?)\.\w+$|[._-](?:tests?|spec|cy)\.\w+$"
    r"|(?:Tests?|IT|Spec)\.(?:java|kt|scala|cs|swift|php)$"
)
_NOT_OURS = re.compile(r"(?:^|/)(?:_?vendor|node_modules|third[_-]party|dist)/")
_NOT_SHIPPED = re.compile(
    r"(?:^|/)(?:docs?|examples?|benchmarks?|benches)/|(?:^|/)(?:setup|noxfile)\.py$"
    r"|\.(?:config|\w+rc)\.[cm]?[jt]s$"
)


def language_of(path: str) -> str | None:
    return _LANGUAGES.get(path.rpartition(".")[2])


def is_vendored(path: str) -> bool:
    return bool(_NOT_OURS.search(path))


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def is_code(path: str) -> bool:
    return language_of(path) is not None


def is_source(path: str) -> bool:
    """Code of the product itself."""
    return is_code(path) and not is_test(path) and not _NOT_SHIPPED.search(path)


def may_hold_tests(path: str) -> bool:
    return is_code(path) and (is_test(path) or language_of(path) == "rust")
