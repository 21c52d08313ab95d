"""Recognises the files that are likely to hold secrets.

`has_secret_name` is broad, since a false positive only stops the reviewer from opening an unchanged
file. `secret_in` is strict, since a false positive hides a changed file from the review.
"""

import re
from collections.abc import Callable
from fnmatch import translate
from pathlib import PurePosixPath

from reviewtool.base.credentials import ISSUED_TOKEN, PRIVATE_KEY, SECRET_NAME


def _any_of(patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, patterns.split())))


_SECRET_NAME = _any_of("""
    .env .env[._-]* *.env *.env.* .envrc .envrc.* .dev.vars .dev.vars.* .netrc _netrc .npmrc .pypirc
    .pgpass .htpasswd .dockercfg .git-credentials id_rsa* id_dsa* id_ecdsa* id_ed25519* *.pem *.key
    *.p8 *.p12 *.pfx *.jks *.ppk *.keystore *.kdbx *.tfvars *.tfvars.json *.tfstate *.tfstate.*
    kubeconfig *.kubeconfig *service?account*.json token.json token.txt .token .vault?pass* .s3cfg
    .my.cnf
""")
_SECRET_PLACE = re.compile(r"(?:^|/)(?:\.(?:ssh|aws|gnupg|secrets)/|\.kube/config$)")
# Matches secrets.prod.yaml and db_password.txt, but not password-reset.json.
_NAMED_FOR_SECRETS = re.compile(
    r"\.?(?:secrets?|credentials?|passwords?|api[_-]?keys?)(?:\.|$)"
    r"|.*[._-](?:secret|password|api[_-]?key)(?:\.txt)?$"
)
# Paths that only sometimes hold secrets, such as locales/auth.json and .docker/Dockerfile.
_DOUBTFUL_PLACE = re.compile(r"(?:^|/)(?:\.(?:kube|docker)/|auth\.json$)")
_SECRET_WORDS = ("secret", "credential", "password", "apikey", "api_key", "api-key")
_DATA_SUFFIXES = {"", ".json", ".yaml", ".yml", ".toml", ".ini", ".txt", ".xml", ".csv", ".conf"}
_DATA_SUFFIXES |= {".cfg", ".properties", ".enc"}
# Source and docs never count as secret by name alone: vite.env.d.ts, for one, holds no secrets.
_CODE_OR_PROSE = re.compile(r"\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kt|cs|php|swift|mdx?|rst|html)$")
_FOR_SHARING = re.compile(r"(?:^|[._-])(?:example|sample|template|tmpl|tpl|dist)(?:\.|$)|\.pub$")
_COPY = re.compile(r"(?<=[^/])(?:~|\.(?:bak|backup|old|orig|save))$")

# Matches a real private key. A BEGIN line alone in mid-file is not enough, since docs quote it.
_WHOLE_KEY = re.compile(
    r"\A\s*-----BEGIN [A-Z ]*PRIVATE KEY"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?s:.){0,200}?[A-Za-z0-9+/]{60}"
)
# Matches what looks like a random token: 16 or more characters that mix letters and digits.
_RANDOM = r"(?=[\w+/=.~-]{0,99}\d)(?=[\w+/=.~-]{0,99}[a-z])[\w+/=.~-]{16,}"
_FIELD = rf"""(?:{SECRET_NAME}|auth)["']? {{0,9}}[:=] {{0,9}}["']?"""
_SECRET_VALUE = re.compile(rf"(?i)\A{_RANDOM}\s*\Z|{_FIELD}{_RANDOM}")


def has_secret_name(path: str) -> bool:
    file = _original(path)
    is_data = file.suffix in _DATA_SUFFIXES
    return bool(
        (_SECRET_NAME.match(file.name) and not is_code_or_prose(file.name))
        or _SECRET_PLACE.search(str(file))
        or _DOUBTFUL_PLACE.search(str(file))
        or (is_data and any(word in str(file) for word in _SECRET_WORDS))
    )


def is_code_or_prose(path: str) -> bool:
    return bool(_CODE_OR_PROSE.search(path))


def has_private_key(data: bytes) -> bool:
    narrow = _narrow(data)
    return b"PRIVATE KEY" in narrow and bool(PRIVATE_KEY.search(narrow.decode("latin-1")))


def secret_in(path: str, read: Callable[[], bytes]) -> str | None:
    """Return why a changed file seems to hold secrets, by name or content, or None to show it."""
    file = _original(path)
    is_suspect = has_secret_name(path) and not (
        _FOR_SHARING.search(file.name) or is_code_or_prose(file.name)
    )
    if is_suspect and (
        _SECRET_NAME.match(file.name)
        or _SECRET_PLACE.search(str(file))
        or (file.suffix in _DATA_SUFFIXES and _NAMED_FOR_SECRETS.match(file.name))
    ):
        return "is named like a file of secrets"
    data = _narrow(read())
    if b"PRIVATE KEY" in data and _WHOLE_KEY.search(data.decode("latin-1")):
        return "holds a private key"
    text = data.decode("latin-1") if is_suspect else ""
    if ISSUED_TOKEN.search(text) or _SECRET_VALUE.search(text):
        return "seems to hold a password or a token"
    return None


def _original(path: str) -> PurePosixPath:
    return PurePosixPath(_COPY.sub("", path.lower()))


def _narrow(data: bytes) -> bytes:
    return data.replace(b"\0", b"")  # UTF-16 and UTF-32 pad ASCII with zero bytes
