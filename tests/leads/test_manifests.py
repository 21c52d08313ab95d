from dataclasses import replace

import pytest

from reviewtool.leads import find_leads
from tests.support.changes import MemoryContents, make_change

POM = """<dependency>
<groupId>g</groupId>
<artifactId>{}</artifactId>
<version>{}</version>
</dependency>
"""
# The path, a manifest with places for its own version and its entries, and an entry.
MANIFESTS = [
    ("requirements.txt", "# release {}\n{}", "{}=={}\n"),
    ("pyproject.toml", '[project]\nversion = "{}"\ndependencies = [\n{}]\n', '  "{}[x]>={}",\n'),
    (
        "pyproject.toml",
        '[a]\nb = "{}"\n[project.optional-dependencies]\nfast = [\n{}]\n',
        '  "{}>={}",\n',
    ),
    ("pyproject.toml", '[a]\nb = "{}"\n[tool.poetry.dependencies]\n{}', '{} = "^{}"\n'),
    ("Pipfile", '[requires]\npython_version = "{}"\n[packages]\n{}', '{} = "=={}"\n'),
    ("setup.py", 'setup(\n  version="{}",\n  install_requires=[\n{}])\n', "    '{}>={}',\n"),
    ("package.json", '{{\n"version": "{}",\n"dependencies": {{\n{}}}\n}}\n', '"{}": "^{}",\n'),
    ("go.mod", "go {}\nrequire (\n{})\n", "\texample.org/{} v{}\n"),
    ("Cargo.toml", '[package]\nversion = "{}"\n[dependencies]\n{}', '{} = {{ version = "{}" }}\n'),
    ("Cargo.toml", '[package]\nversion = "{}"\n{}', '[dependencies.{}]\nversion = "{}"\n'),
    ("Gemfile", "ruby '{}'\n{}", "gem '{}', '~> {}'\n"),
    ("shop.gemspec", "s.version = '{}'\n{}", '  s.add_runtime_dependency "{}", ">= {}"\n'),
    ("pom.xml", "<artifactId>shop</artifactId>\n<version>{}</version>\n{}", POM),
    ("build.gradle", "version '{}'\ndependencies {{\n{}}}\n", "  implementation 'g:{}:{}'\n"),
]
OLD = {f"lib{number}": "1.0.0" for number in range(12)}
each_manifest = pytest.mark.parametrize("manifest", MANIFESTS, ids=lambda manifest: manifest[0])


def edited(manifest, entries, own_version="1.0"):
    path, frame, entry = manifest
    old, new = (
        frame.format(version, "".join(entry.format(*item) for item in listed.items()))
        for version, listed in (("1.0", OLD), (own_version, entries))
    )
    return make_change({path: (old, new)})


class OnlyHunks(MemoryContents):
    def text(self, file, side):
        return None


def as_a_patch(change):
    files = tuple(replace(file, version=f"patch-{file.version}") for file in change.files)
    return replace(change, files=files, contents=OnlyHunks({}, {}))


@each_manifest
@pytest.mark.parametrize("known", [lambda change: change, as_a_patch], ids=["whole", "patch"])
def test_an_added_dependency_is_a_lead_at_its_line(manifest, known):
    change = edited(manifest, OLD | {"leftpad": "2.0.0"})
    (lead,) = find_leads(known(change))
    assert (lead.rule, lead.side) == ("dependency", "new")
    assert lead.summary.startswith("Dependency added")
    assert "leftpad" in lead.summary
    lines = change.text(change.files[0], "new").lines
    assert "leftpad" in "".join(lines[lead.line - 2 : lead.line])


@each_manifest
@pytest.mark.parametrize("known", [lambda change: change, as_a_patch], ids=["whole", "patch"])
def test_a_new_version_of_the_project_or_of_a_dependency_is_no_lead(manifest, known):
    assert find_leads(known(edited(manifest, OLD | {"lib7": "3.1.0"}, own_version="1.1"))) == []


@each_manifest
def test_reordered_dependencies_are_no_lead(manifest):
    assert find_leads(edited(manifest, dict(reversed(OLD.items())))) == []


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("package.json", '{"scripts": {"a": "1.0"}}', '{"scripts": {"a": "1.0", "b": "2.0"}}'),
        ("package.json", "{\n}", '{\n"devDependencies": {\n"a": "1.0"\n}\n}'),
        ("requirements-dev.txt", "a", "a\nb"),
        ("requirements.txt", "pytest==8", "pytest==8\nbuild==1"),
        ("Gemfile", "group :test do\nend", "group :test do\n  gem 'a'\nend"),
        ("pom.xml", "", POM.format("a", "1").replace("</dep", "<scope>test</scope>\n</dep")),
        ("pyproject.toml", 'keywords = ["a"]', 'keywords = ["a", "requests"]'),
        ("go.mod", "go 1.22", "go 1.22\nrequire example.org/a v1.0.0 // indirect"),
        ("requirements.txt", "Foo_Bar>=1,<2", "foo-bar <2, >=1  # pinned"),
    ],
)
def test_the_rest_of_a_manifest_is_no_lead(path, old, new):
    assert find_leads(make_change({path: (old, new)})) == []


def test_a_long_list_of_dependencies_ends_at_its_bracket():
    entries = "".join(f'  "lib{number}>=1",\n' for number in range(500))
    old = f'[project]\ndependencies = [\n{entries}]\nkeywords = ["a"]\n'
    assert find_leads(make_change({"pyproject.toml": (old, old.replace('"a"', '"b"'))})) == []
