"""A small change to review, and payloads about it."""

PAYMENT = "src/payment.py"
NOTES = "docs/notes.md"

_TAIL = "".join(
    f"\n\ndef fee_{number}(cents):\n    return cents + {number}\n" for number in range(5)
)
OLD_PAYMENT = f'''"""Charges a card through the gateway."""

from gateway import post


def charge(card, cents):
    return post(card, cents)
{_TAIL}'''
NEW_PAYMENT = f'''"""Charges a card through the gateway."""

import time
from uuid import uuid4

from gateway import Timeout, post

ATTEMPTS = 3


def charge(card, cents):
    for attempt in range(ATTEMPTS):
        try:
            return post(card, cents, key=uuid4())
        except Timeout:
            time.sleep(2**attempt)
    return None
{_TAIL}'''
FILES = {
    NOTES: ("# Notes\n", "# Notes\n\nPayments are retried.\n"),
    PAYMENT: (OLD_PAYMENT, NEW_PAYMENT),
}
UNCHANGED = {"README.md": "# Shop\n"}
REFERENCE = "key = uuid4()\nfor tried in range(1 + RETRIES):\n    send(card, cents, key=key)"


def write_change(repo):
    """Commits the old side on main, and leaves the new side in the work tree of a branch."""
    repo.commit({path: old for path, (old, _) in FILES.items()} | UNCHANGED)
    repo.git("switch", "-qc", "retry")
    for path, (_, new) in FILES.items():
        repo.write(path, new)
    return repo


def choice(**fields):
    return {
        "probe": "consequence",
        "from_line": 12,
        "to_line": 14,
        "prompt": "The reply times out. What happens next?",
        "options": ["The retry is ignored", "The card pays twice", "The money is refunded"],
        "answer": 1,
        "why": "Each attempt makes a new key.",
        **fields,
    }


def written(**fields):
    return {
        "type": "open",
        "probe": "rationale",
        "from_line": 15,
        "prompt": "Why catch only this error?",
        "rubric": ["A time-out may pass", "A decline would recur"],
        "why": "Only a passing fault is worth a retry.",
        **fields,
    }


def predict(**fields):
    return {
        "type": "predict",
        "probe": "consequence",
        "from_line": 12,
        "to_line": 16,
        "prompt": "Every attempt times out at once. How many seconds does the caller wait?",
        "answer": 7,
        "why": "It sleeps for 1, 2 and 4 seconds.",
        **fields,
    }


def multi(**fields):
    return {
        "type": "multi",
        "probe": "consequence",
        "from_line": 15,
        "prompt": "What is true once the last attempt has timed out?",
        "options": ["It sleeps again", "It raises", "It returns nothing", "It logs"],
        "answer": [0, 2],
        "why": "The loop sleeps after every time-out, and then falls through.",
        **fields,
    }


def locate(**fields):
    return {
        "type": "locate",
        "probe": "localization",
        "prompt": "Which line lets the card be charged twice?",
        "target": {"quote": "key=uuid4()"},
        "why": "Each attempt makes a key of its own.",
        **fields,
    }


def quiz(*questions, **fields):
    return {"file": PAYMENT, "questions": list(questions or [choice()]), **fields}


def suggestion(**fields):
    return {
        "file": PAYMENT,
        "from_line": 17,
        "original": "    return None",
        "proposed": "    raise Timeout(card)",
        "note": "None looks like success.",
        **fields,
    }


def comment(**fields):
    return {"file": PAYMENT, "from_line": 8, "body": "Three is a guess.", **fields}
