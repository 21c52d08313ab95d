"""Finds and masks credentials in text that is bound for a model, a log or a problem report."""

import os
import re
from collections.abc import Iterable

MASK = "[redacted]"
SECRET_NAME = (
    r"(?:pass(?:word|wd|phrase)|secret|token|credentials?|cookie"
    r"|(?:api|access|private|secret|auth|signing|encryption)[_-]?key)"
)
_SECRET_VARIABLE = re.compile(rf"(?i){SECRET_NAME}(?:_|$)|_(?:key|pass|pwd|pat|auth|dsn)$")

PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:(?s:.){0,10000}?-----END [A-Z ]+-----|[\w+/=\s]*)"
)
# API tokens with a well-known prefix, such as GitHub's and AWS's. These rarely match by chance.
ISSUED_TOKEN = re.compile(
    r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))(?:"
    r"(?:gh[pousr]|github_pat|hf|npm|gsk|whsec|[sr]k_live|[sr]k_test)_\w{20,}"
    r"|(?:sk|xai|glpat|pypi|xox[abeprs]|tskey)-(?=[\w-]{0,200}[A-Z\d])[\w-]{20,}"
    r"|(?:AKIA|ASIA)[A-Z0-9]{16}"
    r"|(?:AIza|ya29\.)[\w-]{30,}"
    r"|eyJ[\w-]{8,2000}\.eyJ[\w-]{8,8000}\.[\w-]*"
    r")"
)
URL_PASSWORD = re.compile(r"""://[^\s/:@]{0,200}:([^\s/@]{1,500}(?:@[^\s/@"',<]{1,99}){0,3})@""")


def environment_secrets() -> set[str]:
    return {
        value.strip()
        for name, value in os.environ.items()
        if _SECRET_VARIABLE.search(name)
        and len(value.strip()) >= 8
        and not name.upper().endswith(("_FILE", "_PATH", "_DIR"))
    }


def masked(text: str, known: Iterable[str] = ()) -> str:
    for secret in sorted(filter(None, known), key=len, reverse=True):
        text = text.replace(secret, MASK)
    text = URL_PASSWORD.sub(f"://{MASK}@", PRIVATE_KEY.sub(MASK, text))
    return ISSUED_TOKEN.sub(MASK, text)
