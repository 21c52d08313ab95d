"""What a person does in a preview or the live page."""

from playwright.sync_api import expect

from tests.browser.reviewer import button, eventually, press, send_comment


def framed(page):
    return page.frame_locator("iframe[data-preview]")


def start_pinning(page):
    press(button(page, "Pin"))
    expect(framed(page).locator("body")).to_have_css("cursor", "crosshair")


def pin(page, element, text):
    start_pinning(page)
    press(element)
    return send_comment(page, text)


def assert_pinned(page, element):
    """The one outline is around that element."""

    def holds():
        # All are read in one step, since a draft's outline may go at any moment.
        boxes = page.locator("#page-marks > *").evaluate_all(
            "marks => marks.map((mark) => mark.getBoundingClientRect().toJSON())"
        )
        wanted = element.bounding_box()
        return len(boxes) == 1 and all(abs(boxes[0][k] - wanted[k]) < 2 for k in wanted)

    eventually(page, holds, f"The pin is not on {element}")
