import pytest
from playwright.sync_api import expect

from tests.browser.reviewer import DESKTOP, card, row, sheet
from tests.support.payments import PAYMENT, comment

_IS_AT_THE_RIGHT = """element => {
  const text = new Range();
  text.selectNodeContents(element);
  const [inner, outer] = [text, element.closest(".prose")].map(e => e.getBoundingClientRect());
  return outer.right - inner.right < inner.left - outer.left;
}"""


@pytest.mark.slow
def test_shortcuts_work_on_a_russian_layout_and_keep_their_letters_on_dvorak(shop, serve, visit):
    page = visit(serve(shop), DESKTOP)
    keys = page.context.new_cdp_session(page)

    def press(key, code, **more):
        keys.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": key, "code": code, **more})

    press("о", "KeyJ")
    expect(row(page, PAYMENT, 1)).to_be_focused()
    press("j", "KeyC")
    expect(row(page, PAYMENT, 2)).to_be_focused()
    press("А", "KeyF", modifiers=8)
    expect(sheet(page)).to_contain_text("Finish the review")


def test_the_keys_of_an_input_method_stay_with_it(shop, serve, visit):
    page = visit(serve(shop), DESKTOP)
    page.keyboard.press("/")
    field = sheet(page).get_by_role("searchbox")
    field.fill("uuid4")
    expect(sheet(page).locator("a.item").first).to_be_visible()
    for key in ("Enter", "Escape"):
        for sign in ({"isComposing": True}, {"keyCode": 229}):
            field.dispatch_event("keydown", {"key": key, **sign})
            expect(field).to_be_focused()
    field.press("Enter")
    expect(sheet(page)).to_be_hidden()


@pytest.mark.slow
def test_each_block_of_a_comment_runs_the_way_of_its_script(shop, serve, visit):
    body = "למה `two` ולא שלוש?\n\n- אחת\n\nAnd in English."
    shop.json("comment", "--file", "-", stdin=comment(body=body))
    page = visit(serve(shop))
    blocks = card(page, "a1").locator(".prose :is(p, li)").all()
    assert [each.evaluate(_IS_AT_THE_RIGHT) for each in blocks] == [True, True, False]
    box = card(page, "a1").locator("textarea")
    expect(box).to_have_css("unicode-bidi", "plaintext")
