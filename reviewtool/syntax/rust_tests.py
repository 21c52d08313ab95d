"""Separates a Rust source file's own tests from its code."""

import re

from reviewtool.syntax.declarations import first_decorator
from reviewtool.syntax.trees import parse

RUST_TEST = re.compile(r"#\[(?:cfg\((?:all\()?)?(?:\w+::)?(?:rs)?test\b")


def split_tests(source: str) -> tuple[str, str]:
    """Split Rust source into (the code, its test-only items such as `mod tests`)."""
    if (tree := parse("lib.rs", source)) is None:
        return source, ""
    code, tests, end = [], [], 0
    for item in tree.root.named_children:
        if item.is_extra or item.type == "attribute_item":
            continue
        start = first_decorator(item).start_byte
        if RUST_TEST.search(tree.code_between(start, item.start_byte)):
            code.append(tree.data[end:start])
            tests.append(tree.data[start : (end := item.end_byte)])
    return b"".join([*code, tree.data[end:]]).decode(), b"\n".join(tests).decode()
