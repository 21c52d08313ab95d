import itertools
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from reviewtool.diff.change import UNKNOWN_LINE, Text
from reviewtool.web.highlight import Highlighter
from reviewtool.web.highlight.languages import language_of
from reviewtool.web.highlight.pool import LexerProcess, lexer_parent
from reviewtool.web.highlight.restart_points import section_starts
from tests.bench.processes import family
from tests.support.models import Held
from tests.support.waiting import PATIENCE, until

# Each of these lines makes the lexer search the whole rest of the file.
PATHOLOGICAL = "a.tsx", Text(("const a = 1",) * 50 + ('\\"' * 400,) * 400)


@pytest.fixture(scope="module")
def highlighter():
    highlighter = Highlighter()
    yield highlighter
    highlighter.close()


@pytest.fixture
def own_highlighter():
    made = []
    yield lambda: made.append(Highlighter()) or made[-1]
    for highlighter in made:
        highlighter.close()


def tokens(highlighter, path, text, upto):
    return list(highlighter.lines(path, text, range(1, upto + 1)).values())


def styled(highlighter, path, *lines):
    text = Text(lines, complete=UNKNOWN_LINE not in lines)
    return tokens(highlighter, path, text, len(lines))


def test_code_gets_a_few_classes_with_neighbours_merged(highlighter):
    assert styled(highlighter, "a.py", "@cached", 'def f(): return g("<a>", 1, int)  # why') == [
        [("a", "@cached")],
        [
            *[("k", "def"), ("", " "), ("f", "f"), ("", "(): "), ("k", "return"), ("", " ")],
            *[("f", "g"), ("", "("), ("s", '"<a>"'), ("", ", "), ("n", "1"), ("", ", ")],
            *[("t", "int"), ("", ")  "), ("c", "# why")],
        ],
    ]


@pytest.mark.parametrize(
    "path", ["a.py", "a.md", "a.tsx", "a.robot", "a.sh-session", "a.yaml", "Makefile", "a.unknown"]
)
def test_the_pieces_join_to_exactly_the_line(highlighter, path):
    lines = ("", "", "\ufeffa\rb", "\tif x:\f", "```py", "é😀\u2028\ud800", "```", "$ ls  ", "")
    assert tuple("".join(t for _, t in line) for line in styled(highlighter, path, *lines)) == lines


@pytest.mark.parametrize(
    ("path", "line", "piece"),
    [
        ("a.mts", "const a = 1", ("k", "const")),
        ("a.svelte", "<div>", ("a", "div")),
        ("a.jsonc", "// note", ("c", "// note")),
        ("a.sql", "SELECT 1", ("k", "SELECT")),
        ("go.mod", "// note", ("c", "// note")),
        ("src/a.rs", "fn main() {}", ("k", "fn")),
        ("bin/run", "#!/usr/bin/env python3", ("c", "#!/usr/bin/env python3")),
    ],
)
def test_a_file_gets_the_lexer_of_its_language(highlighter, path, line, piece):
    assert piece in styled(highlighter, path, line)[0]


@pytest.mark.parametrize(
    ("first_line", "language"),
    [
        ("#!/bin/bash -e", "bash"),
        ("#!/usr/bin/env -S python3.12 -u", "python"),
        ("#!/usr/share/node/bin/node", "javascript"),
        ("#!/usr/bin/env pwsh", None),
        ("#!/usr/bin/tclsh", None),
    ],
)
def test_a_script_is_known_by_the_whole_name_of_its_interpreter(first_line, language):
    assert language_of("bin/run", first_line) == language


def test_error_tokens_are_plain(highlighter):
    assert styled(highlighter, "a.py", "a ? $") == [[("", "a ? $")]]


def test_a_long_line_is_plain_and_the_next_is_not(highlighter):
    long = "1 + " * 250_000
    assert styled(highlighter, "a.py", long, "pass") == [[("", long)], [("k", "pass")]]


def test_a_string_left_open_before_a_gap_does_not_swallow_the_next_hunk(highlighter):
    lines = styled(highlighter, "a.py", UNKNOWN_LINE, 'a = """', UNKNOWN_LINE, "pass")
    assert lines[2:] == [[("", UNKNOWN_LINE)], [("k", "pass")]]


def test_a_snippet_is_lexed_by_the_name_of_its_language(highlighter):
    lines = [highlighter.snippet_line("Python", ["pass", "", "1"], index) for index in range(3)]
    assert lines == [[("k", "pass")], [], [("n", "1")]]
    assert highlighter.snippet_line("no-such", ["pass"], 0) == [("", "pass")]


def test_lexing_goes_on_in_the_state_where_it_stopped(highlighter, calls):
    text = Text(('a = """', *["pass"] * 300, '"""', "pass"))
    asked = calls(LexerProcess, "ask")
    tokens(highlighter, "a.py", text, 10)
    assert tokens(highlighter, "a.py", text, 120)[119] == [("s", "pass")]
    for n in range(5):  # makes the worker forget the first file
        styled(highlighter, "a.py", *[str(n)] * 60)
    assert tokens(highlighter, "b.py", text, 999)[-3:] == [
        [("s", "pass")],
        [("s", '"""')],
        [("k", "pass")],
    ]
    assert [start for _, (*_, start, _) in asked] == [0, 10, 0, 0, 0, 0, 0, 120]


def test_a_pathological_file_is_given_up_once(own_highlighter, calls):
    highlighter = own_highlighter()
    lines = tokens(highlighter, *PATHOLOGICAL, 450)
    assert ("k", "const") in lines[39]
    assert lines[449] == [("", PATHOLOGICAL[1].lines[449])]
    asked = calls(LexerProcess, "ask")
    assert (len(tokens(highlighter, *PATHOLOGICAL, 450)), asked) == (450, [])


def test_a_file_that_is_slow_throughout_is_given_up_at_the_deadline(own_highlighter, monkeypatch):
    clock = itertools.count(0, 10)  # each batch of 50 lines seems to take ten seconds
    monkeypatch.setattr("reviewtool.web.highlight.pool.monotonic", clock.__next__)
    highlighter = own_highlighter()
    lines = tokens(highlighter, "a.py", Text(("pass",) * 200), 200)
    assert (lines[99], lines[100]) == ([("k", "pass")], [("", "pass")])
    assert styled(highlighter, "b.py", "pass") == [[("k", "pass")]]


def test_a_slow_file_holds_up_no_other(own_highlighter, monkeypatch):
    highlighter, ask, held = own_highlighter(), LexerProcess.ask, Held()

    def ask_slowly(worker, request):
        monkeypatch.setattr(LexerProcess, "ask", ask)
        held.arrived.set()
        held.released.wait(PATIENCE)
        return ask(worker, request)

    monkeypatch.setattr(LexerProcess, "ask", ask_slowly)
    with ThreadPoolExecutor() as threads:
        slow = threads.submit(styled, highlighter, "a.py", "1")
        held.arrived.wait()
        assert styled(highlighter, "a.py", "pass") == [[("k", "pass")]]
        assert not slow.done()
        held.release()
    assert slow.result() == [[("n", "1")]]


def test_many_threads_each_get_their_own_file(highlighter):
    with ThreadPoolExecutor(8) as threads:
        results = threads.map(lambda n: styled(highlighter, "a.py", str(n % 20)), range(60))
        assert list(results) == [[[("n", str(n % 20))]] for n in range(60)]


def test_the_worker_imports_nothing_from_the_current_folder(own_highlighter, tmp_path, monkeypatch):
    for name in ("pygments", "fnmatch", "sitecustomize"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", f".{os.pathsep}{tmp_path}")
    monkeypatch.setattr(sys, "path", ["", str(tmp_path), *sys.path])
    end_lexer_parent()
    assert styled(own_highlighter(), "a.py", "pass") == [[("k", "pass")]]


def end_lexer_parent():
    _, process = lexer_parent()
    process.kill()
    process.wait()


def test_colours_go_on_after_the_lexers_parent_has_died(own_highlighter):
    earlier = own_highlighter()
    assert styled(earlier, "a.py", "pass") == [[("k", "pass")]]
    end_lexer_parent()
    for highlighter in (earlier, own_highlighter()):
        assert styled(highlighter, "a.py", "return") == [[("k", "return")]]


def test_colours_go_on_after_an_idle_lexer_has_died(own_highlighter):
    highlighter, parent = own_highlighter(), lexer_parent()[1].pid
    before = {parent, *family(parent)}
    styled(highlighter, "a.py", "pass")
    (lexer,) = family(parent).keys() - before
    os.kill(lexer, signal.SIGKILL)
    until(lambda: not is_running(lexer))
    assert styled(highlighter, "a.py", "return") == [[("k", "return")]]


PARENT = """
import marshal, sys
from reviewtool.diff.change import Text
from reviewtool.web.highlight import Highlighter
from reviewtool.web.highlight.pool import lexer_parent
highlighter = Highlighter()
highlighter.snippet_line("tsx", ["const a = 1"], 0)
def wait_to_be_killed(*_):
    print("pygments" in sys.modules, lexer_parent()[1].pid, flush=True)
    input()
if sys.argv[1] == "busy":
    marshal.load = wait_to_be_killed  # the request has been sent by then
    highlighter.lines("a.tsx", Text(('\\\\"' * 400,) * 2000), [2000])
wait_to_be_killed()
"""


def is_running(pid):
    try:
        os.kill(int(pid), 0)
    except ProcessLookupError:
        return False
    # In a container, nothing may reap an orphan.
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    return True


@pytest.mark.parametrize("state", ["idle", "busy"])
@pytest.mark.slow
def test_the_lexers_die_with_a_server_that_never_imported_pygments(state):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", PARENT, state], **pipes) as parent:
        has_pygments, first = parent.stdout.readline().split()
        lexers = list(family(int(first)))
        parent.send_signal(signal.SIGKILL)
    assert (has_pygments, len(lexers)) == ("False", 2)
    until(lambda: not any(map(is_running, lexers)))


@pytest.mark.parametrize(
    ("path", "head", "opener", "closer", "tail"),
    [
        ("a.py", "def f():", '    """', '    """', """    return '\"\"\"'  # '''"""),
        ("a.go", "func f() {", "x := `\\", "\\`", '_ = "`" }'),
        ("a.ts", "function f() {", "x = `\\`", "`", "} // `"),
        ("a.java", "class A {", "/* '", "*/", 'String s = "/*"; }'),
        ("a.rs", "fn f<'a>() {", 'r#" "', '"#', "'\"' }"),
    ],
)
def test_the_end_of_a_long_file_is_lexed_as_it_would_be_from_the_top(
    highlighter, path, head, opener, closer, tail
):
    text = Text((head, opener, *["", head] * 60, closer, tail, "") * 4)
    numbers = range(1, len(text.lines) + 1)
    assert section_starts(path, text) == [0, 125, 250, 375]
    language = Path(path).suffix[1:].replace("rs", "rust")
    whole = [highlighter.snippet_line(language, text.lines, number - 1) for number in numbers]
    assert highlighter.lines(path, text, numbers) == dict(zip(numbers, whole, strict=True))


@pytest.mark.parametrize(("path", "count"), [("a.py", 15), ("a.md", 5_000), ("a.php", 5_000)])
def test_a_short_file_or_one_with_nested_languages_is_lexed_whole(path, count):
    assert section_starts(path, Text(("", "class A:") * count)) == [0]


@pytest.mark.timeout(30)
@pytest.mark.parametrize("path", ["a.py", "a.cs", "a.js", "a.go", "a.rs", "a.c"])
@pytest.mark.parametrize("unclosed", ['\\"', "\\'", "/* ", 'r#"', 'R"('])
def test_strings_that_never_end_do_not_slow_the_search_for_sections(path, unclosed):
    assert section_starts(path, Text((unclosed * 200_000, *["x"] * 200))) == [0]
