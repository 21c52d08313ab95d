"""Finds templates/, static/ and SKILL.md, in an installed wheel or in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


def resource(name: str) -> Path:
    # Avoid importlib.resources: an editable install leaves stale copies in site-packages.
    packaged = _PACKAGE / name
    return packaged if packaged.exists() else _PACKAGE.parent / name
