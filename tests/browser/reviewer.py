"""What a person at the page does, and what they can see."""

import time

import pytest
from playwright.sync_api import expect

from scripts.install_browser import chromium_on_path

PHONE = (390, 844)
DESKTOP = (1440, 900)
PATIENCE = 20_000
both_sizes = pytest.mark.parametrize(
    "size", [PHONE, pytest.param(DESKTOP, marks=pytest.mark.slow)], ids=["phone", "desktop"]
)

_SEEN = """element => {
  const box = element.getBoundingClientRect();
  const x = box.left + Math.min(box.width / 2, 60);
  const edges = [box.top + 3, box.bottom - 3];
  return edges.every(y => element.contains(document.elementFromPoint(x, y)));
}"""
# The page lets a tap pass if a new control has just come under the last one, unless a wheel or a
# finger scrolled it there. Playwright scrolls with neither, and always to the same spot.
_DELIBERATE = """addEventListener("pointerdown", () => dispatchEvent(new Event("wheel")), true)"""


def launch(playwright):
    return playwright.chromium.launch(executable_path=chromium_on_path())


def open_page(
    browser, server, size, faults, *, at_once=False, hasty=False, has_live_page=False, **options
):
    """Unless `at_once`, it comes after the search for leads. Unless `hasty`, every tap is meant."""
    if not at_once:
        server.client.get("/ui/findings")
    touch = size[0] < 900
    context = browser.new_context(
        viewport={"width": size[0], "height": size[1]},
        has_touch=touch,
        is_mobile=touch,
        **{"reduced_motion": "reduce", **options},
    )
    context.set_default_timeout(PATIENCE)
    if not hasty:
        context.add_init_script(_DELIBERATE)
    page = context.new_page()
    own = ("http://127.0.0.1:" if has_live_page else server.origin, "data:", "blob:")
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("request", lambda each: each.url.startswith(own) or faults.append(each.url))
    page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
    page.goto(server.url)
    ready(page)
    return page


def ready(page):
    page.wait_for_selector("html[data-ready]", state="attached")


def reload(page):
    page.reload()
    ready(page)


def press(target, **options):
    """A tap on a phone, a click on a desktop."""
    if target.page.viewport_size["width"] < 900:
        target.tap(**options)
    else:
        target.click(**options)


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def card(page, id):
    return page.locator(f'[data-card][data-id="{id}"]')


def file(page, path):
    return page.locator(f'[data-file="{path}"]')


def row(page, path, number, side="new"):
    return file(page, path).locator(f'[data-{side}="{number}"]')


def gutter(page, path, number, side="new"):
    return row(page, path, number, side).locator("i")


def badges(page):
    return page.locator('nav[aria-label="Questions"] a[href^="#"]')


def sheet(page):
    return page.get_by_role("dialog")


def from_menu(page, name, role="button"):
    press(button(page, "Menu"))
    press(sheet(page).get_by_role(role, name=name))


def set_view(page, name, role="switch"):
    from_menu(page, "View settings")
    press(sheet(page).get_by_role(role, name=name))


def unfold(page, name):
    press(sheet(page).locator("summary", has_text=name))


def set_quiz(page, name):
    from_menu(page, "Quiz overview")
    unfold(page, "Quiz settings")
    switch = sheet(page).get_by_role("switch", name=name)
    press(switch)
    expect(switch).to_be_checked()
    close_sheet(page)


def close_sheet(page):
    press(button(sheet(page), "Close"))
    expect(sheet(page)).to_be_hidden()


def answer(question, option, confirm="Check answer"):
    press(question.get_by_role("radio", name=option))
    press(button(question, confirm))
    expect(question.locator(".verdict")).to_be_visible()


def reply(annotation, text):
    press(button(annotation, "Reply"))
    annotation.get_by_label("Message to the agent").fill(text)
    press(button(annotation, "Send"))
    expect(annotation.locator(".thread")).to_contain_text(text)
    expect(button(annotation, "Send")).to_be_hidden()


def start_picking(question):
    """Waits for the bar, which comes with a script of its own. An earlier tap starts a comment."""
    press(button(question, "Pick the line"))
    expect(question.page.locator("#locating")).to_be_visible()


def send_comment(page, text):
    composer = page.locator("#composer")
    composer.locator("textarea").fill(text)
    press(button(composer, "Send"))
    expect(composer).to_be_hidden()
    return page.locator('[data-card="comment"]', has_text=text)


def keep_toasts(page):
    """Until the next load, no timer of over two seconds goes off, so no toast is raced."""
    page.evaluate("""() => {
      const usual = setTimeout;
      window.setTimeout = (run, delay) => usual(delay > 2000 ? () => {} : run, delay);
    }""")


def lose_the_answer(route):
    route.fetch()
    route.abort()


def top(target):
    return target.evaluate("element => element.getBoundingClientRect().top")


def scroll_to(target, y):
    target.evaluate("(element, y) => scrollBy(0, element.getBoundingClientRect().top - y)", y)


def eventually(page, holds, message=""):
    deadline = time.monotonic() + PATIENCE / 1000
    while not holds():
        assert time.monotonic() < deadline, message
        page.wait_for_timeout(30)


def assert_seen(target):
    """Visible, inside the viewport and not covered."""
    expect(target).to_be_visible()
    eventually(target.page, lambda: target.evaluate(_SEEN), f"{target} is off screen or covered")


def assert_under(annotation, line):
    def holds():
        above, below = line.bounding_box(), annotation.bounding_box()
        return above and below and 0 <= below["y"] - above["y"] - above["height"] <= 16

    eventually(line.page, holds, f"{annotation} is not under {line}")


def long_file(lines, name="value"):
    return "".join(f"{name}_{number} = {number}\n" for number in range(1, lines + 1))


def queue(repo):
    return repo.json("status", "--json")["queue"]
