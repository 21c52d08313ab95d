from playwright.sync_api import expect

from tests.browser.reviewer import assert_seen, press, queue, row, send_comment

PATH = "prices.json"
LINE = ", ".join(f'"item{n}": {n}' for n in range(3_000))


def test_an_edit_far_into_a_line_is_seen_takes_a_comment_and_opens(repo, serve, visit):
    edited = LINE.replace(": 2500,", ": 9999,")
    repo.commit({PATH: f"{LINE}\n"})
    repo.write(PATH, f"{edited}\n")
    page = visit(serve(repo))
    added = row(page, PATH, 1)
    expect(added.locator(".word")).to_have_text("9999")
    assert_seen(added.locator(".word"))

    added.locator(".word").evaluate("word => getSelection().selectAllChildren(word)")
    press(page.locator("#comment-on-text"))
    send_comment(page, "Why so dear?")
    [comment] = queue(repo)
    assert edited[comment["from_col"] : comment["to_col"]] == "9999"

    press(added.get_by_role("button", name="unchanged characters").first)
    expect(added.locator("code")).to_have_text(edited)
