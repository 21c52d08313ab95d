"""Harmless edits that look like a lead, each beside the edit that is one."""

import pytest

from reviewtool.leads import find_leads
from tests.support.changes import make_change

PY = "def run(options):\n    start()\n{}    serve()\n    stop()\n"
IF_OPEN = "    if not options.auth:\n        {}\n"
BASIC = "    if scheme != 'Basic'{}:\n        raise Denied(401)\n"
COMPARES = (
    "    for each in known:\n        if same(each, given):\n            break\n"
    "    else:\n        raise Denied(401)\n"
)
HANDLER = "    try:\n        load()\n    except OSError:\n        {}\n"
GO = "package a\nfunc f() {{\n\ta()\n{}\tb()\n}}\n"
JOB = "jobs:\n  test:\n    steps:\n    - name: Old\n{}    - name: New\n"
RUBOCOP = "Lint/Void:\n  Exclude:\n    - db/schema.rb\n{}"
CARGO = '[dependencies]\nserde = "1.0"\n{}'


def summaries(files):
    return [lead.summary for lead in find_leads(make_change(files))]


@pytest.mark.parametrize(
    ("path", "template", "harmless", "harmful", "said"),
    [
        (
            "a.py",
            PY,
            (IF_OPEN.format("logger.warning('Open to all')"), ""),
            (IF_OPEN.format("raise Denied(401)"), ""),
            "Access check removed: not options.auth",
        ),
        (
            "a.py",
            PY,
            (BASIC.format(" or given not in known"), BASIC.format("") + COMPARES),
            (BASIC.format(" or given not in known"), BASIC.format("")),
            "Guard's condition narrowed: scheme != 'Basic'",
        ),
        (
            "a.py",
            PY,
            (HANDLER.format("raise gen.Return([])"), HANDLER.format("return []")),
            (HANDLER.format("raise Broken([])"), HANDLER.format("return []")),
            "Error swallowed: run",
        ),
        (
            "a.py",
            PY,
            ("    raise gen.Return(reply)\n", "    return reply\n"),
            ("    raise Broken(reply)\n", "    return reply\n"),
            "Error exit removed: raise Broken(reply)",
        ),
        (
            "a.go",
            GO,
            ('\tlog.Println("off")\n\terr := wait()\n', '\tlog.Println("on")\n'),
            ("\terr := wait()\n", "\twait()\n"),
            "Error swallowed: wait()",
        ),
        (
            ".github/workflows/ci.yml",
            JOB,
            ("      tools: mocha@6.2.2 nyc@14.1.1\n", ""),
            ("      run: mocha\n", ""),
            "Check's command removed: mocha",
        ),
        (
            ".rubocop.yml",
            RUBOCOP,
            ("", "    - spec/models/feed_spec.rb\n"),
            ("", "    - app/**/*.rb\n"),
            "Check's setting changed: app/**/*.rb is left out",
        ),
        (
            "eslint.config.js",
            "export default {{\n  {},\n}}\n",
            ('"sort-keys": "error"', '"sort-keys": "off"'),
            ('"no-undef": "error"', '"no-undef": "off"'),
            "Check's setting changed: no-undef error → off",
        ),
        (
            "a.rs",
            "{}fn main() {{\n    go();\n}}\n",
            ("#[allow(clippy::panic)]\n", "#[expect(clippy::panic)]\n"),
            ("", "#[expect(clippy::panic)]\n"),
            "Check silenced: #[expect(clippy::panic)]",
        ),
        (
            "Cargo.toml",
            CARGO,
            ("", 'a = { workspace = true }\nb.workspace = true\nc = { path = "../c" }\n'),
            ("", 'askama = "0.14"\n'),
            "Dependency added: askama",
        ),
    ],
)
def test_only_the_harmful_edit_is_a_lead(path, template, harmless, harmful, said):
    assert summaries({path: tuple(map(template.format, harmless))}) == []
    assert summaries({path: tuple(map(template.format, harmful))}) == [said]


def test_a_dependency_that_moves_up_to_the_workspace_is_not_new():
    own, shared = CARGO.format('askama = "0.14"\n'), CARGO.format("askama.workspace = true\n")
    files = {"Cargo.toml": (CARGO.format(""), own), "web/Cargo.toml": (own, shared)}
    assert summaries(files) == []


def test_a_function_that_became_a_method_is_a_lead_only_for_its_other_edits():
    steps = "".join(f"    total += weigh(request.part{n}, scale={n})\n" for n in range(12))
    function = f"def count(request):\n    total = first(request)\n{steps}    return total\n"
    method = function.replace("count(", "count(self, ").replace("first", "self.first")

    def moved(text):
        indented = "".join(f"    {line}\n" for line in text.splitlines())
        return summaries({"a.py": (function, ""), "b.py": ("class B:\n", f"class B:\n{indented}")})

    assert moved(method) == []
    assert moved(method.replace("scale=7", "size=7")) == ["Edited while it moved: scale → size"]


def test_an_edit_to_moved_code_is_quoted_with_its_opening_bracket():
    steps = "".join(f"  total += weigh(request.part{n}, {n});\n" for n in range(12))
    old = f"function count(request) {{\n{steps}  send(all.map((f) => f.path));\n{steps}}}\n"
    new = old.replace("(f) => f.", "(file) => file.")
    said = summaries({"a.js": (old, ""), "b.js": ("", new)})
    assert said == ["Edited while it moved: (f) => f → (file) => file"]
