import pytest

from reviewtool.syntax import lookup
from reviewtool.syntax.lookup import PLACES, find_text, look_up
from tests.support.changes import make_change

CALLER = {"app/pay.py": ("", "wait = timeout()\n")}


def places(found):
    return [(place.path, place.line) for place in found.places]


def test_a_name_has_its_definition_and_then_its_uses_nearest_first():
    others = {
        "README.md": "Set the timeout.\n",
        "lib/jobs.py": "timeouts = 1\ntimeout()\n",
        "app/settings.py": "# The timeout\n@cache\ndef timeout():\n    return 5\n",
        "app/zone.py": "timeout()\n",
    }
    found = look_up(make_change(CALLER, unchanged=others), "timeout", "app/pay.py")
    [defined] = found.defined
    assert (defined.path, defined.definition.first_line) == ("app/settings.py", 2)
    assert places(found) == [
        *(("app/pay.py", 1), ("app/zone.py", 1), ("lib/jobs.py", 2), ("README.md", 1)),
        ("app/settings.py", 1),
    ]
    assert [place.is_prose for place in found.places] == [False] * 4 + [True]
    assert not (found.has_more_places or found.may_be_defined_elsewhere)


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("z.py", "def timeout(): pass\n"),
        ("z.py", "timeout = 5\n"),
        ("z.js", "class A {\n  timeout() {}\n}\n"),
        ("z.ts", "export const timeout = () => 5;\n"),
        ("z.go", "package z\nfunc (c *C) timeout() {}\n"),
        ("z.rs", "pub fn timeout() {}\n"),
        ("z.rb", "def timeout\nend\n"),
        ("z.java", "class A {\n  int timeout() { return 5; }\n}\n"),
    ],
)
def test_a_definition_is_found_behind_more_uses_than_can_be_parsed(path, source, monkeypatch):
    monkeypatch.setattr(lookup, "_PARSED_CHARS", 100)
    near = f"app/pay{path[1:]}"
    uses = {f"app/use_{number}{path[1:]}": "timeout()\n" for number in range(3 * PLACES)}
    change = make_change({near: ("", "timeout()\n")}, unchanged={**uses, path: source})
    read, peek = [], type(change.contents).peek
    monkeypatch.setattr(type(change.contents), "peek", lambda *a: read.append(a) or peek(*a))
    found = look_up(change, "timeout", near)
    assert [each.path for each in found.defined] == [path]
    assert (len(found.places), found.has_more_places) == (PLACES, True)
    assert len(read) < PLACES + 5


@pytest.mark.parametrize(
    ("name", "defined", "used"), [("pay", 1, [1, 4]), ("pay!", 3, [2]), ("pay?", 5, [3])]
)
def test_in_ruby_a_final_mark_makes_another_name(name, defined, used):
    files = {"job.rb": ("", "a.pay\na.pay!\na.pay? && b\na.pay!=b\n")}
    others = {"order.rb": "def pay\nend\ndef pay!\nend\ndef pay?\nend\n"}
    found = look_up(make_change(files, unchanged=others), name, "job.rb")
    assert [each.definition.line for each in found.defined] == [defined]
    assert places(found) == [("job.rb", line) for line in used]
    assert not any(place.is_prose for place in found.places)


def test_it_says_when_definitions_were_left_unread(monkeypatch):
    monkeypatch.setattr(lookup, "_PARSED_CHARS", 50)
    others = {f"lib/{number}.py": "def timeout(): pass\n" for number in range(5)}
    found = look_up(make_change(CALLER, unchanged=others), "timeout")
    assert (len(found.defined), found.may_be_defined_elsewhere) == (2, True)


def test_files_of_other_kinds_are_searched_unless_its_own_fill_the_list():
    def found(uses):
        others = {"app/pay.py": "timeout()\n" * uses, "web/pay.js": "function timeout() {}\n"}
        return look_up(make_change({}, unchanged=others), "timeout", "app/pay.py")

    few, many = found(PLACES), found(PLACES + 1)
    assert ([each.path for each in few.defined], few.has_more_places) == (["web/pay.js"], False)
    assert (many.defined, many.may_be_defined_elsewhere, many.has_more_places) == ((), True, True)


def test_other_languages_get_a_word_search():
    found = look_up(make_change({"a.c": ("", "int timeout() {}\nint timeouts;\n")}), "timeout")
    assert (found.defined, places(found)) == ((), [("a.c", 1)])


def test_text_is_found_in_any_case_unless_it_has_a_capital():
    change = make_change(CALLER, unchanged={"README.md": "Timeout() is 5\n"})
    assert places(find_text(change, "timeout(")) == [("app/pay.py", 1), ("README.md", 1)]
    assert places(find_text(change, "Timeout(")) == [("README.md", 1)]
