"""Finds a quote in prose, ignoring letter case, spacing, emphasis and quotation marks."""

import re
from functools import lru_cache
from itertools import islice

_IGNORED = "\\s\"'`‘’“”*"
_NOISE, _KEPT = re.compile(f"[{_IGNORED}]+"), re.compile(f"[^{_IGNORED}]")


def find_wording(quote: str, text: str) -> range | None:
    wanted = _squeezed(quote).rstrip(".,;:!?")
    first = _squeezed(text).find(wanted) if wanted else -1
    if first < 0:
        return None
    found = list(islice(_KEPT.finditer(text), first, first + len(wanted)))
    return range(found[0].start(), found[-1].end())


@lru_cache(maxsize=512)
def _squeezed(text: str) -> str:
    # Replace "İ" first: `lower` turns it into two characters, which would shift later offsets.
    return _NOISE.sub("", text).replace("İ", "i").lower()
