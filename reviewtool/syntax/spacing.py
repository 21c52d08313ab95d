"""Decides whether two texts differ only in insignificant white space. If unsure, it says no."""

import re
from collections import defaultdict
from collections.abc import Sequence

from reviewtool.syntax.grammars import parsed_language
from reviewtool.syntax.trees import parse

# File types with no parser here, whose indentation matters only inside multi-line strings.
_FREE_FORM = re.compile(r"\.(?:jsonc?|s?css|less|toml|proto|[ch]|cc|[ch]pp|cs|kts?)$")
_LONG_STRING = re.compile(r'"""|\'\'\'|R"|@\$?"|`')
_VERBATIM = re.compile(r"string|heredoc|regex|char|rune|symbol|template_literal|uninterpreted")
# Node types (comments and JSX) whose text is compared line by line, ignoring only indentation.
_BY_LINE = re.compile(r"comment|jsx_element")
_SPACE = " \t"

Tokens = dict[int, list[str]]  # line number -> the text or node type of each token on it


def is_respaced(path: str, old: Sequence[str], new: Sequence[str]) -> bool:
    """Whether only spacing and blank lines changed. Joining or splitting lines does not count."""
    if not lines_agree(path, old, new) or _shebang(old) != _shebang(new):
        return False
    if parsed_language(path):
        before, after = tokens_of(path, old), tokens_of(path, new)
        return before is not None and after is not None and [*before.values()] == [*after.values()]
    is_free = _FREE_FORM.search(path) and not any(map(_LONG_STRING.search, old))
    return bool(is_free) and _stripped(old) == _stripped(new)


def lines_agree(path: str, old: Sequence[str], new: Sequence[str]) -> bool:
    is_python = parsed_language(path) == "python"

    def essence(lines: Sequence[str]) -> list[str]:
        # White space can matter around a line-continuation backslash, so keep such lines exact.
        return [
            line
            if "\\" in (line.rstrip()[-1:], above[-1:])
            else line[: -len(line.lstrip())] * is_python + "".join(line.split())
            for above, line in zip(("", *lines), lines, strict=False)
            if line.strip(_SPACE) or above.endswith("\\")
        ]

    return essence(old) == essence(new)


def _shebang(lines: Sequence[str]) -> str:
    return lines[0] if lines and lines[0].startswith("#!") else ""


def _stripped(lines: Sequence[str]) -> list[str]:
    return [text for line in lines if (text := line.strip(_SPACE))]


def tokens_of(path: str, lines: Sequence[str]) -> Tokens | None:
    """Flatten the syntax tree into tokens. Return None if the text does not parse."""
    tree = parse(path, "\n".join((*lines, "")))
    if tree is None or tree.root.has_error:
        return None
    tokens: Tokens = defaultdict(list)
    nodes = tree.root.children[::-1]
    while nodes:
        node = nodes.pop()
        if _BY_LINE.search(node.type):
            token = "\n".join(_stripped(tree.text(node).split("\n")))
            # JSX may contain a template string, whose indentation matters, so keep its exact text.
            token = tree.text(node) if node.type == "jsx_element" and "`" in token else token
        elif _VERBATIM.search(node.type) or not node.child_count:
            token = tree.text(node) if node.is_named else node.type
        else:
            token = f"{node.type} {node.child_count}"
            nodes += node.children[::-1]
        tokens[node.start_point[0] + 1].append(token)
    return tokens
