from playwright.sync_api import expect

from tests.browser.reviewer import button, press, sheet


def views(page, scene):
    """In a change this small, only something new and out of sight gives Finish a line to open."""
    press(button(page, "Finish"))
    expect(sheet(page)).to_be_visible()
    added = scene.review.root / "src/shop/zz_unseen.py"
    added.write_text("import subprocess\n\nsubprocess.run(line, shell=True)\n")
    named = sheet(page).locator(".points a", has_text="zz_unseen.py")
    expect(named.first).to_be_attached()
    for summary in sheet(page).locator("summary").all():
        press(summary)
    yield "finish, with what was not seen", page
    added.unlink()
    expect(named).to_have_count(0)
    press(button(sheet(page), "Close"))
