"""Whether two texts differ only in white space that means nothing. In doubt, it means something."""

import re
from collections import defaultdict
from collections.abc import Sequence

from reviewtool.syntax.grammars import parsed_language
from reviewtool.syntax.trees import parse

# Languages without a parser here, in which the space around a line matters only in a long string.
_FREE_FORM = re.compile(r"\.(?:jsonc?|s?css|less|toml|proto|[ch]|cc|[ch]pp|cs|kts?)$")
_LONG_STRING = re.compile(r'"""|\'\'\'|R"|@\$?"|`')
_VERBATIM = re.compile(r"string|heredoc|regex|char|rune|symbol|template_literal|uninterpreted")
# Their lines may be indented in any way, but the spaces within a line count.
_BY_LINE = re.compile(r"comment|jsx_element")
_SPACE = " \t"

Tokens = dict[int, list[str]]  # by the line that they start on: a text, or the kind of a node


def is_respaced(path: str, old: Sequence[str], new: Sequence[str]) -> bool:
    """Lines may be indented, spaced or set apart differently, but not joined or split."""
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
        # After a backslash, a space or a blank line ends the statement that it would continue.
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
    """The whole tree from left to right. None if the text does not parse."""
    tree = parse(path, "\n".join((*lines, "")))
    if tree is None or tree.root.has_error:
        return None
    tokens: Tokens = defaultdict(list)
    nodes = tree.root.children[::-1]
    while nodes:
        node = nodes.pop()
        if _BY_LINE.search(node.type):
            token = "\n".join(_stripped(tree.text(node).split("\n")))
            # JSX may hold a template string, whose indentation is part of it.
            token = tree.text(node) if node.type == "jsx_element" and "`" in token else token
        elif _VERBATIM.search(node.type) or not node.child_count:
            token = tree.text(node) if node.is_named else node.type
        else:
            token = f"{node.type} {node.child_count}"
            nodes += node.children[::-1]
        tokens[node.start_point[0] + 1].append(token)
    return tokens
