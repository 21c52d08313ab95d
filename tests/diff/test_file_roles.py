import pytest

from reviewtool.diff.file_roles import role_of

ROLES = {
    "source": "pay.py src/a.tsx templates/page.html static/a.css bin/run src/license.go q.sql",
    "test": "tests/a.py a_test.go src/a.spec.ts tests/data/a.json src/test/java/CartTest.java",
    "docs": "README.md LICENSE-MIT docs/a.png notes.txt examples/a.py .github/CONTRIBUTING.md",
    "settings": "pyproject.toml go.mod Makefile .gitignore requirements-dev.txt vite.config.ts",
}


@pytest.mark.parametrize("role", ROLES)
def test_a_path_tells_its_role(role):
    paths = ROLES[role].split()
    assert {path: role_of(path) for path in paths} == dict.fromkeys(paths, role)
