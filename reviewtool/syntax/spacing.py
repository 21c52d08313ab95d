"""Whether two texts differ only in white space that means nothing. In doubt, it means something."""

import re
from collections.abc import Sequence
from functools import lru_cache

from reviewtool.syntax.grammars import parsed_language
from reviewtool.syntax.trees import parse

# Languages without a parser here, in which the space around a line matters only in a long string.
_FREE_FORM = re.compile(r"\.(?:jsonc?|s?css|less|toml|proto|[ch]|cc|[ch]pp|cs|kts?)$")
_LONG_STRING = re.compile(r'"""|\'\'\'|R"|@\$?"|`')
_VERBATIM = re.compile(r"string|heredoc|regex|char|rune|symbol|template_literal|uninterpreted")
# Their lines may be indented in any way, but the spaces within a line count.
_BY_LINE = re.compile(r"comment|jsx_element")
_SPACE = " \t"

Token = tuple[int, str]  # the line that it starts on, and its kind or text


def is_respaced(path: str, old: Sequence[str], new: Sequence[str]) -> bool:
    """Lines may be indented, spaced or set apart differently, but not joined or split."""
    if not lines_agree(path, old, new) or _shebang(old) != _shebang(new):
        return False
    if parsed_language(path):
        return has_same_tokens(path, (old, range(len(old) + 1)), (new, range(len(new) + 1)))
    is_free = _FREE_FORM.search(path) and not any(map(_LONG_STRING.search, old))
    return bool(is_free) and _stripped(old) == _stripped(new)


def has_same_tokens(path: str, *excerpts: tuple[Sequence[str], range]) -> bool:
    """Each excerpt is all the lines of a file, and the numbers of those to compare."""
    found = []
    for lines, numbers in excerpts:
        if (tokens := _tokens(path, "\n".join((*lines, "")))) is None:
            return False
        found.append([token for line, token in tokens if line in numbers])
    return all(each == found[0] for each in found)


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


@lru_cache(2)
def _tokens(path: str, text: str) -> list[Token] | None:
    """The whole tree from left to right. None if the text does not parse."""
    tree = parse(path, text)
    if tree is None or tree.root.has_error:
        return None
    tokens: list[Token] = []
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
        tokens.append((node.start_point[0] + 1, token))
    return tokens
