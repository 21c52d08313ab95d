"""Fills a review with questions and comments, spread evenly over its added lines."""

from contextlib import contextmanager

from tests.bench.tools import REVIEWTOOL, agent, serving, until_searched

# Small has only as many questions as get answered, so that the comparison is a hard one.
_QUESTIONS = {"small": 15, "large": 50}
_COMMENTS = {"small": 0, "large": 500}


def annotated(bench, name):
    repo = bench.workloads.release(name)
    lines = added_lines(repo)
    questions = [question(*line) for line in _spread(lines, _QUESTIONS[name])]
    agent(repo, "quiz", "--file", "-", payload={"questions": questions})
    if comments := [_comment(*line) for line in _spread(lines, _COMMENTS[name])]:
        agent(repo, "comment", "--file", "-", payload=comments)
    return repo


@contextmanager
def reviewing(bench, repo):
    with serving(REVIEWTOOL, repo) as server, bench.tab() as tab:
        tab.open(server.url)
        tab.page.wait_for_selector("html[data-ready]")
        until_searched(server)
        tab.settle()
        yield server, tab


def question(file, line, prompt="What does a caller see when this line raises?"):
    return {
        "probe": "consequence",
        "file": file,
        "from_line": line,
        "prompt": prompt,
        "options": ["The same error", "A default value", "Another attempt", "An empty result"],
        "answer": 0,
        "why": "Nothing between here and the caller catches it.",
    }


def added_lines(repo):
    found, path = [], None
    for row in repo.git("diff", "--no-ext-diff", "--no-prefix", "-U0", "HEAD").split("\n"):
        if row.startswith("+++ "):
            path = row.removeprefix("+++ ")
        elif row.startswith("@@ "):
            start, _, count = row.split()[2].partition(",")
            found += [(path, int(start) + offset) for offset in range(int(count or 1))]
    return found


def _comment(file, line):
    body = f"Line {line} of `{file}` now runs before the check. Is that **meant**?"
    return {"file": file, "from_line": line, "body": body}


def _spread(lines, count):
    return [lines[index * len(lines) // count] for index in range(count)]
