"""Parses Markdown and notebooks into blocks, such as paragraphs, and diffs the blocks. No I/O.

`drafts` parses one version of a document, `comparison` pairs the blocks of two versions, and
`layout` arranges them for the page. `words` and `markings` make the word diff of a visible block.
"""

_SUFFIXES = (".md", ".markdown", ".mdown", ".mkd", ".mdx", ".mdc", ".livemd", ".ipynb")


def is_document(path: str) -> bool:
    return path.lower().endswith(_SUFFIXES)


def is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


class Unrenderable(Exception):
    """Raised if a document must be shown as source. The message is the reason, as a clause."""
