import pytest

from reviewtool.syntax.spacing import is_respaced


def respaced(path, old, new):
    return is_respaced(path, old.split("\n"), new.split("\n"))


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "def f(a,b):  \n    return a+b", "def f(a, b):\n\n    return a + b\n"),
        (
            "a.go",
            "package a\nconst (\n\tA = 1\n\tBc = 2\n)",
            "package a\nconst (\n\tA  = 1\n\tBc = 2\n)",
        ),
        (
            "a.js",
            "if (a) {\n  /* x\n  y */\n  f('a b')\n}",
            "if(a){\n\t/* x\n\ty */\n\tf( 'a b' )\n}",
        ),
        ("a.rs", "fn f() {\n  g(1,2);\n}", "fn f() {\n    g(1, 2);\n}"),
        ("a.rb", "def f\n g(1,2)\nend", "def f\n  g(1, 2)\nend"),
        ("A.java", "class A {\nint a=1;\n}", "class A {\n    int a = 1;\n}"),
        ("a.json", '{\n"a": 1\n}', '{\n  "a": 1\n}'),
        ("a.c", "int f() {\nreturn 1;\n}", "int f() {\n\treturn 1; \n}"),
    ],
)
def test_layout_is_harmless(path, old, new):
    assert respaced(path, old, new) and respaced(path, new, old)


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "if a:\n    f()\n    g()", "if a:\n    f()\ng()"),
        ("a.py", "if a:\n    f()\n    g()", "if a:\n    f()\n     g()"),
        ("a.py", "a = 'x y'", "a = 'x  y'"),
        ("a.py", "a = 'x\\n y'", "a = 'x\\n  y'"),
        ("a.py", "a = f'{x=}'", "a = f'{x = }'"),
        ("a.py", 'a = """x\ny"""', 'a = """x \n\ny"""'),
        ("a.py", "a = 1 + \\\n    2", "a = 1 + \\\n\n    2"),
        ("a.py", "a = 1", "a\xa0= 1"),
        ("a.py", "#!/usr/bin/env python\nf()", "\n#!/usr/bin/env python\nf()"),
        ("a.py", "f(a, b", "f(a,  b"),
        ("a.js", "function f() { return 1 }", "function f() { return\n1 }"),
        ("a.js", "a = b + +c", "a = b++ c"),
        ("a.js", "a = `x\n  y`", "a = `x\n    y`"),
        ("a.js", "a = /x y/", "a = /xy/"),
        ("a.jsx", "a = <p><b/> <i/></p>", "a = <p><b/><i/></p>"),
        ("a.go", "package a\n//go:embed x\nvar a string", "package a\n// go:embed x\nvar a string"),
        ("a.go", "package a\nvar a = `x\n\ty`", "package a\nvar a = `x\ny`"),
        ("a.rb", "f -1", "f - 1"),
        ("a.rb", "a = <<EOS\n x\nEOS", "a = <<EOS\n  x\nEOS"),
        ("a.rs", "const A: char = ' ';", "const A: char = '\t';"),
        ("a.yml", "a:\n  b: 1\n  c: 2", "a:\n  b: 1\nc: 2"),
        ("Makefile", "a:\n\tb", "a:\n    b"),
        ("a.md", "a  \nb", "a\nb"),
        ("a.sh", "rm -r a/b", "rm -r a/ b"),
        ("a.css", "a b {}", "ab {}"),
        ("a.json", '["a b"]', '["a  b"]'),
        ("a.toml", 'a = """\n x"""', 'a = """\n  x"""'),
        ("a.c", "#define A \\\n  1", "#define A \\ \n  1"),
    ],
)
def test_white_space_that_may_mean_something_is_not(path, old, new):
    assert not respaced(path, old, new) and not respaced(path, new, old)
