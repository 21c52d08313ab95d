import pytest

from reviewtool.diff.file_roles import role_of

ROLES = {
    "source": "pay.py src/a.tsx templates/page.html static/a.css bin/run src/license.go q.sql",
    "test": "tests/a.py a_test.go src/a.spec.ts tests/data/a.json src/test/java/CartTest.java",
    "docs": "README.md LICENSE-MIT docs/a.png notes.txt examples/a.py .github/CONTRIBUTING.md",
    "settings": "pyproject.toml go.mod Makefile .gitignore requirements-dev.txt vite.config.ts",
}


def test_a_module_called_test_is_source_within_a_package():
    paths = "werkzeug/test.py", "cmd/test.go", "test.py", "shop/tests.py", "pkg/test.js"
    assert [role_of(path) for path in paths] == ["source"] * 2 + ["test"] * 3


def test_a_class_named_like_a_test_is_source_under_src_main():
    paths = "lib/src/main/java/TypeSpec.java", "lib/shop/CartSpec.scala"
    assert [role_of(path) for path in paths] == ["source", "test"]


@pytest.mark.parametrize("role", ROLES)
def test_a_path_tells_its_role(role):
    paths = ROLES[role].split()
    assert {path: role_of(path) for path in paths} == dict.fromkeys(paths, role)
