"""Recognises the files that are likely to hold secrets."""

import re
from fnmatch import translate
from pathlib import PurePosixPath

from reviewtool.base.credentials import PRIVATE_KEY

_SECRET_NAMES = """
    .env .env[._-]* *.env .envrc .dev.vars .netrc _netrc .npmrc .pypirc .pgpass .htpasswd .dockercfg
    .git-credentials id_rsa* id_dsa* id_ecdsa* id_ed25519* *.pem *.key *.p8 *.p12 *.pfx *.jks *.ppk
    *.keystore *.kdbx *.tfvars *.tfvars.json *.tfstate *.tfstate.* kubeconfig *.kubeconfig auth.json
    *service?account*.json token.json token.txt .token .vault?pass* .s3cfg .my.cnf
""".split()  # noqa: SIM905
_SECRET_NAME = re.compile("|".join(map(translate, _SECRET_NAMES)))
_SECRET_FOLDERS = {".ssh", ".aws", ".gnupg", ".kube", ".docker", ".secrets"}
# secrets.yaml is likely to hold some; secrets.py is likely to be about them.
_SECRET_WORDS = ("secret", "credential", "password", "apikey", "api_key", "api-key")
_DATA_SUFFIXES = {"", ".json", ".yaml", ".yml", ".toml", ".ini", ".txt", ".xml", ".csv", ".conf"}
_DATA_SUFFIXES |= {".cfg", ".properties", ".enc"}
_COPY = re.compile(r"(?<=[^/])(?:~|\.(?:bak|backup|old|orig|save))$")


def has_secret_name(path: str) -> bool:
    file = PurePosixPath(_COPY.sub("", path.lower()))
    return (
        bool(_SECRET_NAME.match(file.name))
        or not _SECRET_FOLDERS.isdisjoint(file.parts)
        or (file.suffix in _DATA_SUFFIXES and any(word in str(file) for word in _SECRET_WORDS))
    )


def has_private_key(data: bytes) -> bool:
    narrow = data.replace(b"\0", b"")  # as UTF-16 and UTF-32 pad it
    return b"PRIVATE KEY" in narrow and bool(PRIVATE_KEY.search(narrow.decode("latin-1")))
