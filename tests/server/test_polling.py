import asyncio
from types import SimpleNamespace

import pytest

from reviewtool.server import polling


@pytest.mark.parametrize(
    ("is_on_screen", "is_open", "polls"), [(True, False, 60), (False, True, 12), (False, False, 2)]
)
def test_github_is_asked_less_often_in_an_hour_when_nobody_looks(
    monkeypatch, is_on_screen, is_open, polls
):
    start, environments = 1_000_000, []
    clock = SimpleNamespace(now=start - 10, time=lambda: clock.now)
    monkeypatch.setattr(polling, "time", clock)
    monkeypatch.setattr(polling, "_FIRST_SECONDS", 0)

    async def run(*_, environment):
        environments.append(environment)
        return is_open

    async def an_hour():
        review = SimpleNamespace(
            closed=asyncio.Future(),
            is_open_after=lambda seconds: asyncio.sleep(0),
            launch=SimpleNamespace(environment={"GH_TOKEN": "dummy"}),
            store=SimpleNamespace(places=SimpleNamespace(path=None, trusted=None)),
        )

        def tick():
            clock.now += 10
            if clock.now == start + 3590:
                review.closed.set_result(None)
            return is_on_screen

        await polling.keep_polling(review, SimpleNamespace(run=run), tick)

    asyncio.run(an_hour())
    assert environments == [{"GH_TOKEN": "dummy"}] * polls
