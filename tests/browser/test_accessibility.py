"""Every view: no serious axe violation, no sideways scroll, and no small control on a phone."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.reviewer import DESKTOP, PHONE, both_sizes, button, card, from_menu, press, sheet
from tests.browser.views import every_view
from tests.support.payments import NOTES

AXE = (Path(__file__).parents[1] / "vendor/axe/axe.min.js").read_text()

_COLOUR_RULES = ["color-contrast", "link-in-text-block"]  # no other depends on the theme
_VIOLATIONS = """async runOnly => {
  // Colours are read at rest: not as the theme changes, nor while a button is dimmed for a send.
  for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
  const ending = each => each.effect.getComputedTiming().endTime !== Infinity;
  await Promise.allSettled(document.getAnimations().filter(ending).map(each => each.finished));
  const pressed = ".htmx-request, button:active";
  while (document.querySelector(pressed)) await new Promise(requestAnimationFrame);
  const scope = document.querySelector("dialog[open]") ?? document;
  const options = { resultTypes: ["violations"], preload: false, ...(runOnly && { runOnly }) };
  const { violations } = await axe.run(scope, options);
  return violations.filter(each => ["serious", "critical"].includes(each.impact))
    .flatMap(each => each.nodes.map(node => `${each.id}: ${node.target} ${node.any[0]?.message}`));
}"""
_SMALL_CONTROLS = """() => {
  const exempt = ".fold, .card-head a, .callout a, .prose a, p > a, [data-block] a, .skip, .area";
  const controls = "a, button, summary, textarea, input:not([type=hidden])";
  return [...document.querySelectorAll(controls)].filter(each => !each.matches(exempt))
    .map(each => [each, (each.closest("label") ?? each).getBoundingClientRect()])
    .filter(([, box]) => box.width && Math.min(box.width, box.height) < 43.9)
    .map(([each, box]) => `${box.width}x${box.height} ${each.outerHTML.slice(0, 100)}`);
}"""
_SIDEWAYS = """width => {
  const dialog = document.querySelector("dialog[open]");
  const wide = [document.documentElement, dialog].filter(each => each?.scrollWidth > width);
  const bars = [...document.querySelectorAll(".topbar button, nav button, .strip button")];
  const cut = bars.filter(each => each.getBoundingClientRect().right > width + 0.5);
  return [...wide, ...cut].map(each => each.outerHTML.slice(0, 100));
}"""


@pytest.mark.slow
@both_sizes
def test_every_view_is_accessible_in_both_themes(repo, serve, visit, size):
    found, seen = [], []
    for name, page in every_view(repo, serve, lambda server: visit(server, size)):
        seen.append(name)
        if not page.evaluate("'axe' in window"):
            page.evaluate(AXE)
        for theme, rules in (("light", None), ("dark", _COLOUR_RULES)):
            page.emulate_media(color_scheme=theme)
            found += [f"{name}, {theme}: {each}" for each in page.evaluate(_VIOLATIONS, rules)]
        for width in (320, 768, 390) if size == PHONE else (900, 1440):
            page.set_viewport_size({"width": width, "height": size[1]})
            faults = page.evaluate(_SIDEWAYS, width)
            faults += page.evaluate(_SMALL_CONTROLS) if size == PHONE else []
            found += [f"{name}, {width}px: {each}" for each in faults]
    assert not found, "\n".join(found)
    assert {"empty", "waiting", "error", "offline", "finished"} <= set(seen)


@pytest.mark.slow
def test_syntax_colours_can_be_read_on_every_tint(shop, serve, visit):
    page = visit(serve(shop))
    contrasts = """() => {
      const probe = document.body.appendChild(document.createElement("span"));
      const luminance = css => {
        const parts = css.match(/[\\d.]+/g).slice(0, 3).map(value => value / 255)
          .map(v => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);
        return 0.2126 * parts[0] + 0.7152 * parts[1] + 0.0722 * parts[2] + 0.05;
      };
      const tints = ["background", "added", "added-word", "removed", "removed-word", "picked"];
      return [..."kscnfta"].flatMap(name => tints.map(tint => {
        probe.className = name;
        probe.style.background = `var(--${tint})`;
        const { color, backgroundColor } = getComputedStyle(probe);
        const ratio = luminance(color) / luminance(backgroundColor);
        return [`${name} on ${tint}`, Math.max(ratio, 1 / ratio)];
      }));
    }"""
    for theme in ("light", "dark"):
        page.emulate_media(color_scheme=theme)
        assert [name for name, ratio in page.evaluate(contrasts) if ratio < 4.5] == []


@pytest.mark.slow
def test_arrivals_are_announced_and_take_no_focus(shop, serve, visit):
    page = visit(serve(shop), DESKTOP)
    button(page, "Next").focus()
    shop.json("comment", "--file", "-", stdin={"file": NOTES, "from_line": 3, "body": "See."})
    announcer = page.locator('#announcer[aria-live="polite"]')
    expect(announcer).to_have_text("1 new comment from the agent")
    shop.json("reply", "a1", "--body", "And more.")
    expect(announcer).to_have_text("Comment: the agent replied")
    expect(button(page, "Next")).to_be_focused()

    button(card(page, "a1"), "Delete").press("Enter")
    expect(card(page, "a1")).to_have_count(0)
    expect(page.locator(f'[data-file="{NOTES}"]')).to_be_focused()


@pytest.mark.slow
@pytest.mark.parametrize(("motion", "moves"), [("reduce", False), ("no-preference", True)])
def test_reduced_motion_is_honoured(shop, serve, visit, motion, moves):
    page = visit(serve(shop), reduced_motion=motion)
    from_menu(page, "Comments")
    assert (sheet(page).evaluate("e => getComputedStyle(e).animationName") != "none") == moves
    press(button(sheet(page), "Close"))
    expect(button(page, "Menu")).to_be_focused()
