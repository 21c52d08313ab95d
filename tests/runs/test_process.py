"""`run` behaves as the bare command does."""

import os
import signal
import subprocess
import sys

import pytest

from reviewtool.base import limits
from reviewtool.runs.log import RunLog
from tests.support.command import REVIEWTOOL


def start(shop, code, **streams):
    command = [*REVIEWTOOL, "run", "--", sys.executable, "-uc", code]
    return subprocess.Popen(command, cwd=shop.root, **{"stdout": subprocess.PIPE, **streams})


def last(shop):
    return RunLog(shop.root).read()[-1]


def test_input_output_and_exit_status_are_passed_on_and_recorded(shop):
    done = shop.run(
        "run", "--label", "Echo", "--", "sh", "-c", "cat; echo no >&2; exit 3", stdin="é\n"
    )
    assert (done.returncode, done.stdout) == (3, "é\n")
    assert done.stderr == "no\nreviewtool: recorded as r1: failed, exit 3\n"
    assert sorted(last(shop).output.split()) == ["no", "é"]
    [run] = shop.runs()
    assert (run["id"], run["command"][0], run["label"], run["exit"]) == ("r1", "sh", "Echo", 3)
    assert shop.git("status", "--porcelain") == "M shop.py"


def test_a_command_that_is_not_installed_is_a_recorded_failure(shop):
    done = shop.run("run", "no-such-runner", "--label", "x")
    assert done.returncode == 127 and "command not found" in done.stderr
    assert [(run["command"], run["exit"]) for run in shop.runs()] == [
        (["no-such-runner", "--label", "x"], 127)
    ]


def test_a_script_with_no_shebang_runs_as_it_does_in_a_shell(shop):
    shop.write("check", 'echo "$1"\n')
    (shop.root / "check").chmod(0o755)
    done = shop.run("run", "./check", "a b")
    assert (done.returncode, done.stdout) == (0, "a b\n")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_output_streams_and_a_signal_reaches_the_command(shop, number):
    def heed_it():  # a test suite that is run in the background inherits an ignored SIGINT
        signal.signal(number, signal.SIG_DFL)

    code = "import time; print('ready'); time.sleep(900)"
    process = start(shop, code, start_new_session=True, preexec_fn=heed_it)
    assert process.stdout.readline() == b"ready\n"
    process.send_signal(number)
    assert process.wait() == -number
    assert last(shop).exit == 128 + number


def test_a_reader_that_leaves_ends_the_command(shop):
    process = start(shop, "while True: print('y' * 99)", stderr=subprocess.DEVNULL)
    process.stdout.readline()
    process.stdout.close()
    assert process.wait() != 0 and last(shop).exit != 0


def test_a_terminal_stays_a_terminal(shop):
    screen, terminal = os.openpty()
    process = start(shop, "import os; print(os.isatty(1))", stdout=terminal, stderr=terminal)
    assert process.wait() == 0
    assert os.read(screen, 100).startswith(b"True\r\n") and last(shop).output == "True\n"
    os.close(screen), os.close(terminal)


def test_a_process_left_in_the_background_is_not_waited_for(shop):
    done = shop.run("run", "--", "sh", "-c", "sleep 900 & echo $!")
    os.kill(int(done.stdout), signal.SIGKILL)
    assert done.returncode == 0


def test_long_output_keeps_both_ends(shop):
    code = "print('first'); [print('x' * 999_999) for _ in range(200)]; print('last')"
    process = start(shop, code, stdout=subprocess.DEVNULL)
    assert process.wait() == 0
    output = last(shop).output
    assert output.startswith("first\n") and output.endswith("x\nlast\n")
    assert "200,000,011 bytes" in output and len(output) < limits.RUN_OUTPUT_CHARS + 100


def test_secrets_and_terminal_codes_are_not_kept(shop, monkeypatch):
    monkeypatch.setenv("SHOP_API_KEY", "s3cret-from-env")
    token = "ghp_" + "a1B2" * 9
    script = rf"printf '\033[31m1%%\r99%%\033[0m \377 '; echo $SHOP_API_KEY {token}"
    shop.run("run", "--", "sh", "-c", f"({script}) | tr '\\377' '!'", "--password", "hunter22")
    assert last(shop).output == "99% ! [redacted] [redacted]\n"
    stored = b"".join(file.read_bytes() for file in shop.root.glob(".reviewtool/runs/*"))
    assert [each for each in (b"s3cret", token.encode(), b"hunter22") if each in stored] == []


def test_a_secret_that_crosses_the_cut_is_masked(shop):
    before = limits.RUN_OUTPUT_CHARS // 2 - 15
    shop.python(f"print(' ' * {before} + 'ghp_' + 'a1B2' * 9 + ' ' * 99_000)")
    assert "a1B2" not in last(shop).output


def test_a_run_that_cannot_be_stored_keeps_its_exit_status(shop):
    shop.write(".reviewtool/runs", "")
    done = shop.run("run", "--", "sh", "-c", "exit 5")
    assert done.returncode == 5 and "not recorded" in done.stderr


def test_a_command_is_run_even_if_git_cannot_say_on_what(shop):
    shop.run("run", "true")
    shop.git("config", "status.showUntrackedFiles", "nonsense")
    done = shop.run("run", "echo", "ran")
    assert (done.returncode, done.stdout) == (0, "ran\n") and "unknown which code" in done.stderr


def test_runs_at_once_get_different_ids(shop):
    for process in [start(shop, "pass") for _ in range(4)]:
        process.communicate()
    assert sorted(run["id"] for run in shop.runs()) == ["r1", "r2", "r3", "r4"]


def test_it_does_not_pay_for_importing_pydantic(shop):
    command = [sys.executable, "-X", "importtime", *REVIEWTOOL[1:], "run", "true"]
    done = subprocess.run(command, cwd=shop.root, capture_output=True, text=True)
    assert "recorded as r1" in done.stderr and "pydantic" not in done.stderr


def with_closed(shop, streams, *args):
    command = ["sh", "-c", f'"$@" {streams}', "sh", *REVIEWTOOL, *args]
    return subprocess.run(command, cwd=shop.root, capture_output=True, text=True, input="")


@pytest.mark.parametrize("streams", [">&-", "2>&-", "<&- >&- 2>&-"])
def test_it_runs_and_records_with_a_standard_stream_closed(shop, streams):
    script = "cat; echo out; echo err >&2; exit 3"
    assert with_closed(shop, streams, "run", "--probe", "sh", "-c", script).returncode == 3
    run = last(shop)
    assert (run.exit, run.input, sorted(run.output.split())) == (3, "", ["err", "out"])


def test_other_commands_take_a_closed_stream_as_an_empty_one(shop):
    assert with_closed(shop, ">&-", "status", "--json").returncode == 0
    assert "The payload is empty" in with_closed(shop, "<&-", "quiz", "--file", "-").stderr
