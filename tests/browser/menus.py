"""Reaches the actions that are a level down."""

from tests.browser.reviewer import button, press, sheet, unfold


def from_more(page, name, role="button"):
    press(button(page, "Menu"))
    unfold(page, "More")
    press(sheet(page).get_by_role(role, name=name))


def from_question_menu(question, name):
    press(button(question, "More for this question"))
    press(button(question, name))
