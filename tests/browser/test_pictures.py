import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.reviewer import (
    DESKTOP,
    assert_seen,
    both_sizes,
    button,
    card,
    gutter,
    press,
    queue,
    reload,
    sheet,
)
from tests.support.payments import PAYMENT, comment
from tests.support.pictures import png

PASTE = """(field, bytes) => {
  const clipboardData = new DataTransfer();
  clipboardData.items.add(new File([new Uint8Array(bytes)], "a.png", { type: "image/png" }));
  field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
}"""


def assert_drawn(image):
    image.scroll_into_view_if_needed()
    expect(image).not_to_have_js_property("naturalWidth", 0)
    assert_seen(image)


def attach(form, data, type="image/png"):
    with form.page.expect_file_chooser() as chooser:
        press(button(form, "Add a picture"))
    chooser.value.set_files({"name": "shot", "mimeType": type, "buffer": data})


@both_sizes
@pytest.mark.slow
def test_the_agents_picture_takes_a_comment_on_an_area(shop, serve, visit, tmp_path, size):
    (shot := tmp_path / "shot.png").write_bytes(png())
    shop.json(
        "tour", "--file", "-", stdin={"summary": f"A new form.\n\n![The <b>form</b>]({shot})"}
    )
    shot.unlink()
    page = visit(serve(shop), size)
    assert_drawn(page.locator("[data-brief] img"))
    press(button(page, "Picture: The <b>form</b>"))
    assert_drawn(sheet(page).locator("img"))
    press(button(sheet(page), "Mark an area"))
    page.keyboard.press("ArrowRight")
    sheet(page).get_by_label("Comment", exact=True).fill("Too blue.")
    press(button(sheet(page), "Send"))
    assert_seen(card(page, "c1").locator(".area"))
    [picture] = queue(shop)[0]["pictures"]
    assert picture["area"] == {"x": 0.3, "y": 0.25, "w": 0.5, "h": 0.5}
    assert Path(picture["path"]).read_bytes() == png()


@pytest.mark.slow
def test_a_large_picture_is_shrunk_to_fit_and_kept_in_the_draft(shop, serve, visit):
    page = visit(serve(shop))
    press(gutter(page, PAYMENT, 8))
    composer = page.locator("#composer")
    attach(composer, b"Only text.")
    assert_seen(composer.get_by_text("That is not a picture"))
    attach(composer, png(1500, 1500, noise=True))
    expect(composer.locator("textarea")).to_have_value(re.compile("picture:"))
    reload(page)
    press(button(composer, "Send"))
    assert_drawn(card(page, "c1").locator("img"))
    sent = Path(queue(shop)[0]["pictures"][0]["path"])
    assert sent.suffix == ".jpeg" and 100_000 < sent.stat().st_size <= 750_000


@pytest.mark.slow
def test_a_picture_is_pasted_into_a_reply(shop, serve, visit):
    shop.json("comment", "--file", "-", stdin=comment())
    page = visit(serve(shop), DESKTOP)
    press(button(card(page, "a1"), "Reply"))
    field = card(page, "a1").get_by_label("Message to the agent")
    field.evaluate(PASTE, list(png()))
    expect(field).to_have_value(re.compile("picture:"))
    press(button(card(page, "a1"), "Send"))
    assert_drawn(card(page, "a1").locator(".thread img"))
    assert Path(queue(shop)[0]["pictures"][0]["path"]).read_bytes() == png()
