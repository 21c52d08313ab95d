import pytest

from reviewtool.syntax.function_texts import functions_of


def contents(path, text):
    return [(each.visibility, each.text) for each in functions_of(path, text).all]


@pytest.mark.parametrize(
    ("path", "text", "mark"),
    [
        ("a.py", "class A:\n    MARK\n    def f(self): ...\n", "@cache(\n        3)"),
        ("a.rs", "MARK\n/// Does it.\n#[test]\nfn f() {}\n", "#[ignore]"),
        ("a.rs", "MARK fn f() {}\n", "pub"),
        ("a.ts", "class A {\n  MARK\n  f() {}\n}\n", "@Guard()"),
        ("a.js", "class A {\n  MARK\n  f() {}\n}\n", "@guard"),
        ("a.js", "MARK const f = () => 1;\n", "export"),
        ("a.ts", "MARK function f() {}\n", "export default"),
        ("A.java", "class A {\n  MARK\n  void f() {}\n}\n", "@Transactional"),
        ("a.go", "package a\n\nMARK\nfunc f() {}\n", "//go:noinline"),
        ("a.rb", "class A\n  MARK def f\n  end\nend\n", "private"),
        ("a.rb", "class A\n  MARK\n\n  def f\n  end\nend\n", "private"),
    ],
)
def test_what_is_written_before_a_function_is_part_of_it(path, text, mark):
    (marked,), (bare,) = (contents(path, text.replace("MARK", each)) for each in (mark, ""))
    assert marked != bare


@pytest.mark.parametrize(
    ("path", "text", "found"),
    [
        ("a.py", "class A:\n  class B:\n    def f(s):\n      def g(): ...\n", ["A.B f"]),
        ("a.go", "package a\ntype I interface{ g() }\nfunc (a *A) f() {}\n", ["A f"]),
        ("a.rs", "impl Debug for A { fn f() {} }\ntrait T { fn g(); }\n", ["Debug for A f"]),
        (
            "a.rb",
            "module M::N\n class << self\n  def f; end\n  alias g f\n end\nend\n",
            ["M.N.self f"],
        ),
        ("a.ts", "function f(a: 1): void;\nfunction f(a) {}\nconst o = {g() {}};\n", [" f", "o g"]),
        ("A.java", "class A { A() {} void f() {} void f(int a) {} }\n", ["A A", "A f", "A f"]),
    ],
)
def test_each_outermost_function_that_has_a_body_is_found_with_its_owner(path, text, found):
    assert [f"{each.owner} {each.name}" for each in functions_of(path, text).all] == found


def test_indentation_counts_within_a_string_but_not_a_docstring():
    def as_method(text):
        return "class A:\n" + "".join(f"    {line}\n" for line in text.splitlines())

    documented = 'def f():\n    """One.\n\n    Two."""\n'
    assert contents("a.py", documented) == contents("a.py", as_method(documented))
    quoting = 'def f():\n    return """One.\n    Two."""\n'
    assert contents("a.py", quoting) != contents("a.py", as_method(quoting))
    assert contents("a.py", quoting) == contents(
        "a.py", as_method(quoting).replace("    Two", "Two")
    )


def test_a_file_with_an_error_has_no_answer():
    assert functions_of("a.py", "def f(): ...\ndef g(: ...\n") is None
