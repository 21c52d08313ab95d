"""The element with `data-it` is pinned. After the edit, the pin is on that one, or on none."""

import pytest

from reviewtool.base.resources import resource

SCRIPT = (resource("static") / "pages/elements.js").read_text().replace("export ", "")


def rows(*names, it="Bob", label="Delete"):
    row = "<li>{} <button {}>{}</button></li>"
    return "".join(row.format(name, "data-it" * (name == it), label) for name in names)


def items(*names, it="B"):
    return "".join(f"<li {'data-it' * (name == it)}>{name}</li>" for name in names)


def form(button, before="Total €40", after="Terms"):
    return f"<p>{before}</p>{button}<p>{after}</p>"


PAY = form("<button data-it class=pay>Pay nwo</button>")
STAR = "<button>★</button>"
EDITS = {
    "reworded": (PAY, form("<button data-it class=pay>Pay now</button>")),
    "reworded and restyled": (PAY, form("<button data-it class=big>Pay now</button>")),
    "reworded, as is a neighbour": (PAY, form("<button data-it class=pay>Pay</button>", "Sum")),
    "moved and wrapped": (PAY, "<nav><button data-it>Pay nwo</button></nav>" + form("")),
    "removed": (PAY, form("")),
    "removed, with a look-alike elsewhere": (PAY, form("") + "<button class=pay>Help</button>"),
    "known by its id": ("<b id=pay data-it>Pay</b>", "Other <i id=pay data-it>words</i>"),
    "a row is added above": (rows("Ann", "Bob"), rows("Al", "Ann", "Bob")),
    "its row is removed": (rows("Ann", "Bob", "Cy"), rows("Ann", "Cy")),
    "its row is removed, leaving one": (rows("Bob", "Cy"), rows("Cy")),
    "its only row is replaced": (rows("Bob"), rows("Cy")),
    "every row is reworded": (rows("Ann", "Bob"), rows("Ann", "Bob", label="Remove")),
    "a neighbour slides in": (items("A", "B", "C", "D"), items("A", "C", "D")),
    "the button beside it slides in": (
        "<p>Name</p><button data-it>Save</button><button>Cancel</button>",
        "<p>Name</p><button>Cancel</button>",
    ),
    "twins stay": (f"<p>{STAR}</p><p><button data-it></button></p><p>{STAR}</p>",) * 2,
    "one of two bare twins goes": ("<a data-it></a><a></a>", "<a></a>"),
    "ids that count rows": ("<p id=r1 data-it>Ann</p><p id=r2>Bob</p>", "<p id=r1>Bob</p>"),
}


@pytest.fixture(scope="module")
def page(browser):
    with browser.new_page() as page:
        page.add_script_tag(content=SCRIPT)
        yield page


@pytest.mark.parametrize("edit", EDITS)
def test_a_pin_follows_its_element_and_never_settles_on_another(page, edit):
    assert page.evaluate(
        """([before, after]) => {
          const it = () => document.querySelector("[data-it]");
          document.body.innerHTML = before;
          const pin = describe(it());
          if (find(pin) !== it()) return false;
          document.body.innerHTML = after;
          return find(pin) === it();
        }""",
        list(EDITS[edit]),
    )


def test_what_an_agent_names_must_fit_one_element_and_typed_text_is_never_taken(page):
    page.evaluate("html => document.body.innerHTML = html", rows("Ann", "Bob") + "<input value=pw>")
    named = [
        {"text": "Bob"},
        {"text": "Delete"},
        {"selector": "li", "text": "Ann"},
        {"selector": "["},
    ]
    found = page.evaluate("pins => pins.map(pin => find(pin)?.textContent)", named)
    assert found == ["Bob Delete", None, "Ann Delete", None]
    assert page.evaluate("describe(document.querySelector('input')).text") == ""
