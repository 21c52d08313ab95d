"""Definitions and uses in each language, and what cannot be parsed."""

import subprocess
import sys

import pytest
from msgspec.structs import astuple

from reviewtool.syntax.grammars import parsed_language
from reviewtool.syntax.names import definitions, identifier_lines
from reviewtool.syntax.trees import PARSED_BYTES

# The text, its definitions, and the lines that use `total`.
CASES = {
    "a.py": (
        "LIMIT = 3\nlow, high = 1, 2\nclass Cart:\n    size: int = 0\n    @property\n"
        '    def total(self):\n        local = "total"  # total\n        return f"{self.total}"\n',
        [
            ("LIMIT", "constant", 1, 1, 1, None),
            ("low", "variable", 2, 2, 2, None),
            ("high", "variable", 2, 2, 2, None),
            ("Cart", "class", 3, 3, 8, None),
            ("size", "variable", 4, 4, 4, "Cart"),
            ("total", "method", 6, 5, 8, "Cart"),
        ],
        [6, 8],
    ),
    "a.js": (
        "export const limit = 3;\nlet count;\nconst total = () => {\n  const local = 'total';\n};\n"
        "class Cart {\n  pay() { return `${total()}`; }\n  undo = () => 1; // total\n}\n",
        [
            ("limit", "constant", 1, 1, 1, None),
            ("count", "variable", 2, 2, 2, None),
            ("total", "function", 3, 3, 5, None),
            ("Cart", "class", 6, 6, 9, None),
            ("pay", "method", 7, 7, 7, "Cart"),
            ("undo", "method", 8, 8, 8, "Cart"),
        ],
        [3, 7],
    ),
    "a.ts": (
        "type Id = string;\ninterface Cart {\n  total(): Id;\n}\nenum Size { Big }\n"
        "export function pay(cart: Cart) { return <number>cart.total(); }\n",
        [
            ("Id", "type", 1, 1, 1, None),
            ("Cart", "type", 2, 2, 4, None),
            ("total", "method", 3, 3, 3, "Cart"),
            ("Size", "type", 5, 5, 5, None),
            ("pay", "function", 6, 6, 6, None),
        ],
        [3, 6],
    ),
    "a.tsx": (
        "const Sum = ({ total }: Props) => (\n  <p>total\n    {total}</p>\n);\n",
        [("Sum", "function", 1, 1, 4, None)],
        [1, 3],
    ),
    "a.go": (
        "package a\nconst Limit = 3\nvar (\n\tcount int\n)\ntype Cart struct{}\n// total\n"
        "func (c *Cart) total() int {\n\tvar local = 1\n\treturn c.total()\n}\nfunc Pay() {}\n",
        [
            ("Limit", "constant", 2, 2, 2, None),
            ("count", "variable", 4, 4, 4, None),
            ("Cart", "type", 6, 6, 6, None),
            ("total", "method", 8, 8, 11, "Cart"),
            ("Pay", "function", 12, 12, 12, None),
        ],
        [8, 10],
    ),
    "a.rs": (
        "const LIMIT: u8 = 3;\nstruct Cart<T>(T);\nimpl<T> Cart<T> {\n    fn total(&self) {}\n}\n"
        '/// total\nmod shop {\n    fn pay() { println!("{}", c.total()); }\n}\n',
        [
            ("LIMIT", "constant", 1, 1, 1, None),
            ("Cart", "type", 2, 2, 2, None),
            ("total", "method", 4, 4, 4, "Cart"),
            ("shop", "module", 7, 7, 9, None),
            ("pay", "function", 8, 8, 8, "shop"),
        ],
        [4, 8],
    ),
    "a.rb": (
        "module Shop\n  LIMIT = 3\n  class Cart\n    memoize :total\n    def total\n"
        "      'total'\n    end\n  end\nend\n",
        [
            ("Shop", "module", 1, 1, 9, None),
            ("LIMIT", "constant", 2, 2, 2, "Shop"),
            ("Cart", "class", 3, 3, 8, "Shop"),
            ("total", "method", 5, 5, 7, "Cart"),
        ],
        [4, 5],
    ),
    "Cart.java": (
        "class Cart {\n  static final int LIMIT = 3;\n  Cart() { total(); }\n  @Override\n"
        "  int total() {\n    return 1; /* total */\n  }\n}\n",
        [
            ("Cart", "class", 1, 1, 8, None),
            ("LIMIT", "constant", 2, 2, 2, "Cart"),
            ("Cart", "method", 3, 3, 3, "Cart"),
            ("total", "method", 5, 4, 7, "Cart"),
        ],
        [3, 5],
    ),
}


@pytest.mark.parametrize("path", CASES)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_each_language_gives_its_definitions_and_uses(path, ending):
    text, defined, used = CASES[path]
    text = text.replace("\n", ending)
    assert [astuple(definition) for definition in definitions(path, text)] == defined
    assert identifier_lines(path, text, "total") == used
    assert identifier_lines(path, text, "tot") == []


def test_an_unknown_language_is_not_an_empty_file():
    assert [parsed_language(path) for path in ("a.c", "go", "a.tsx")] == [None, None, "typescript"]
    assert definitions("a.c", "int a;") is identifier_lines("a.c", "int a;", "a") is None
    assert definitions("a.py", "") == identifier_lines("a.py", "", "a") == []


def test_other_scripts_and_a_syntax_error_leave_the_rest_readable():
    text = f"# {'é' * 2_000}\ndef größe(): ...\nx = = \udc80\ndef after(): größe()\n"
    assert {"größe", "after"} <= {each.name for each in definitions("a.py", text)}
    assert identifier_lines("a.py", text, "größe") == [2, 4]


@pytest.mark.parametrize("text", ["a;" * PARSED_BYTES, "(" * 50_000, "/* " * 50_000], ids=len)
def test_what_would_cost_too_much_is_not_parsed(text):
    assert definitions("a.ts", text) is None


def test_deep_nesting_is_cut_off():
    text = "function f() {" * 2_000 + "}" * 2_000
    assert 50 < len(definitions("a.js", text)) < 200


def test_tree_sitter_loads_only_when_something_is_parsed():
    code = "import sys, reviewtool.syntax.structure; print(*sys.modules)"
    assert "tree_sitter" not in subprocess.check_output([sys.executable, "-c", code], text=True)
