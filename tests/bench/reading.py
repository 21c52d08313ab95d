"""A full review while it is scrolled, and while it is left alone."""

from functools import partial

from tests.bench.annotating import annotated, reviewing
from tests.bench.figures import Figure, seconds, share, under
from tests.bench.processes import idle_share

_WHEEL_STEPS = 150
_WHEEL_PIXELS = 200
_IDLE_SECONDS = 5
_IS_IN_VIEW = """card => {
  const box = card.querySelector(".prompt").getBoundingClientRect();
  return card.contains(document.elementFromPoint(box.left + 10, box.top + 10));
}"""


def scrolling(bench):
    repo = annotated(bench, "large")
    landings = []
    [cost] = bench.in_turn(partial(_scroll_and_jump, bench, repo, landings))
    longest = f"longest: {seconds(cost['longest'])}" if cost["tasks"] else ""
    name = "Tasks over 50 ms while scrolling"
    yield Figure(name, f"{cost['tasks']:g}", longest, "0", not cost["tasks"])
    landed = f"{sum(landings)} of {len(landings)}"
    yield Figure("Jumps that land on the last question", landed, "", "all", all(landings))


def idle(bench):
    repo = annotated(bench, "large")
    yield _idle_share("Idle server with a tab open", bench, repo)
    repo.write(".git/info/exclude", "node_modules/\n")
    for number in range(50_000):
        repo.write(f"node_modules/package{number // 10}/file{number % 10}.js", "")
    yield _idle_share("The same, beside 50,000 ignored files", bench, repo)


def _scroll_and_jump(bench, repo, landings):
    with reviewing(bench, repo) as (_, tab):
        before = len(tab.long_tasks)
        tab.page.mouse.move(800, 500)
        for _ in range(_WHEEL_STEPS):
            tab.page.mouse.wheel(0, _WHEEL_PIXELS)
            tab.page.wait_for_timeout(16)
        tab.settle()
        assert tab.page.evaluate("scrollY") > _WHEEL_STEPS * _WHEEL_PIXELS / 2
        lengths = tab.long_tasks[before:]

        badge = tab.page.locator('nav[aria-label="Questions"] a').last
        badge.click()
        tab.settle()
        card = tab.page.locator(badge.get_attribute("href"))
        landings.append(card.evaluate(_IS_IN_VIEW) and bool(badge.get_attribute("aria-current")))
        return {"tasks": len(lengths), "longest": max(lengths, default=0)}


def _idle_share(name, bench, repo):
    with reviewing(bench, repo) as (server, tab):
        [cost] = bench.in_turn(lambda: {"share": idle_share(server.pid, tab.wait, _IDLE_SECONDS)})
    return under(name, cost["share"], 0.01, share)
