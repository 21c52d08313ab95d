"""Checks the structure of a Mermaid diagram without rendering it.

A doubtful diagram is accepted, since the page shows the source if rendering fails. The regexes
avoid backtracking, so that a check takes linear time.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

MAX_CHARS = 5_000
MAX_SIZE = 100

_KINDS = re.compile(
    r"(flowchart|graph|sequenceDiagram|classDiagram|stateDiagram|erDiagram|gitGraph|gantt|pie"
    r"|journey|mindmap|timeline|kanban|quadrantChart|requirement(?:Diagram)?|sankey|xychart|block"
    r"|packet|architecture|treemap|eventmodeling"
    r"|C4(?:Context|Container|Component|Dynamic|Deployment)|[A-Za-z-]+(?=-beta))"
    r"(?:-v2|-beta|-elk)?(?![\w-])(?:[ \t]+(?:TB|TD|BT|LR|RL)\b)?:?"
)
_SAME_KIND = {"graph": "flowchart", "requirement": "requirementDiagram"}
_COMMENT = re.compile(r"^[ \t]*%%.*|^[ \t]*acc(?:Title|Descr)[ \t]*:.*", re.M)
_LONG_DESCRIPTION = re.compile(r"\baccDescr\s*\{[^{}]*\}")
_QUOTED = re.compile(r'"[^"]*"')
_TEXT = r"[^\[\](){}]*+"
_FLAG_TEXT = r"[^\[\](){}>]*+(?:>[^\[\](){}>]*+){0,4}+"
_ARROW_TEXT = r"[^-=.\n]*+(?:[-=.][^-=.\n]*+){0,16}?"
_LINK = r"links?[ \t]+\w[\w ]*+:"
# Matches a flowchart's labels and arrows in one regex, since each may contain the other's symbols.
_FLOWCHART_PIECE = re.compile(
    r"^[ \t]*(?:style|classDef|linkStyle)[ \t][^;\n]*|(?<=\bsubgraph )[^;\n\[]+"
    rf"|(?P<arrow>(?:--|==|-\.)(?![-=.>ox]){_ARROW_TEXT}(?:--+|==+|\.-)[>ox]?|[-=.~]{{2,}}+[>ox]?)"
    rf"|@\{{[^{{}}]*\}}|\|[^\[\](){{}}|]*\||>{_FLAG_TEXT}\]"
    rf"|(?P<opening>[\[({{]{{1,3}}+){_TEXT}(?P<closing>[\])}}]{{1,3}}+)",
    re.M,
)
_MIRROR = str.maketrans("[({", "])}")
# Regexes for comments and notes in each kind of diagram, which are removed before it is checked.
_FREE_TEXT = {
    "sequenceDiagram": re.compile(r"#.*"),
    "stateDiagram": re.compile(
        r"(?ims)^[ \t]*note [^:\n]*+$.*?(?:^[ \t]*end note|(?P<unended>\Z))"
    ),
}
_ARROW = re.compile(r"[-=.~]{2,}[>)]*|-[>)]+")
_NOT_DRAWN = re.compile(r"(?:direction|classDef|style|linkStyle|title|autonumber|end)(?:\s|$)|}$")

# The HTML tags that a diagram may not use. Other text in <>, as in List<String>, is allowed.
_TAGS = (
    "a|b|i|u|s|p|em|strong|small|big|sub|sup|code|pre|span|div|font|center|hr|h[1-6]|ul|ol|li"
    "|table|tr|td|img|image|svg|math|script|style|link|meta|base|iframe|object|embed|form|input"
    "|button|textarea|select|video|audio|details|marquee"
)
_FORBIDDEN = (
    (r"\A\s*---", "has front matter; start with the kind of diagram"),
    (r"%%\s*\{", "has a %%{...}%% directive; remove it, as the page sets the look"),
    (
        r"(?:^|;)[ \t]*(?:click[ \t]+[\w,.-]+[ \t]+(?:\"|\w+[ \t]*(?:$|[;\"(])|(?:href|call)\b)"
        rf"|(?:link|callback)[ \t]+\w+[ \t]+\"|{_LINK}(?:(?!;[ \t]*{_LINK})[^@{{\n])*+[@{{])"
        r"|\$link[ \t]*=",
        "has a click handler or a link; remove it",
    ),
    (
        r"@\{[^{}]*\bimg\"?\s*:|!\[[^\[\]]*\]\(|^[ \t]*properties[ \t]+\w+[ \t]*:"
        r"|^[ \t]*(?:style|classDef|linkStyle)\b.*url\(",
        "has an image; remove it",
    ),
    (
        rf"(?i:</(?:{_TAGS})\s*>|<(?:{_TAGS})[\s/]+[\w-]+=|<(?:img|script|iframe|svg|hr)[\s/>])"
        r"|<\w+\s[^<>]*\b(?:on[a-z]+|src|href|style)\s*=",
        "has HTML; use plain text, with <br> for a line break",
    ),
)
_START = r"(?:^|;)[ \t]*"
_END = rf"{_START}end(?![^\s;])"
_BLOCKS = {
    "flowchart": (rf"{_START}subgraph(?![^\s;])", _END),
    "sequenceDiagram": (
        rf"(?i){_START}(?:loop|alt|opt|par|par_over|critical|break|rect|box)(?![^\s;:])",
        rf"(?i){_END}",
    ),
    "classDiagram": (r"^[ \t]*(?:class|namespace) [^{}\n]*\{", r"\}"),
    "stateDiagram": (r"^[ \t]*state [^{}\n]*\{[ \t]*$", r"\}"),
    "erDiagram": (r"^[^:|\n]*\{[ \t]*$", r"\}(?![|o][-.])"),
}


def diagram_kind(source: str) -> str | None:
    """The diagram's type, such as "flowchart" (also for `graph`). None if it has no header."""
    header = _KINDS.match(_without_comments(source))
    return _SAME_KIND.get(header[1], header[1]) if header else None


def diagram_size(source: str) -> int:
    """Estimate the diagram's size: its arrows, plus its statements that have no arrow."""
    drawn = (statement for statement in _statements(source) if not _NOT_DRAWN.match(statement))
    return sum(max(1, len(_ARROW.findall(statement.partition(":")[0]))) for statement in drawn)


def diagram_problem(source: str) -> str | None:
    """Return why the Mermaid source is invalid, as a phrase such as "is empty", or None."""
    if not source.strip():
        return "is empty"
    if len(source) > MAX_CHARS:
        return f"is too large for a phone: {len(source):,} characters, of at most {MAX_CHARS:,}"
    if source.lstrip().startswith(("```", "~~~")):
        return "is in a code fence; give the Mermaid source alone"
    uncommented = re.sub(r"(?m)^[ \t]*%%(?!\s*\{).*|\r", "", source)
    for pattern, complaint in _FORBIDDEN:
        if re.search(pattern, uncommented, re.M):
            return complaint
    kind = diagram_kind(source)
    if kind is None:
        return (
            "does not start with a kind of Mermaid diagram, such as flowchart TD, "
            "sequenceDiagram, stateDiagram-v2, classDiagram or erDiagram"
        )
    size = diagram_size(source)
    if size == 0:
        return "has nothing to draw; add nodes or messages after its first line"
    if size > MAX_SIZE:
        return f"is too large for a phone: {size} arrows and statements, of at most {MAX_SIZE}"
    problem = _flowchart_problem(source) if kind == "flowchart" else None
    return problem or _block_problem(source, kind)


def _without_comments(source: str) -> str:
    return _COMMENT.sub("", _LONG_DESCRIPTION.sub("", source.replace("\r\n", "\n"))).strip()


@lru_cache(16)
def _skeleton(source: str) -> str:
    """The diagram's body with its labels and other free text removed."""
    text = _without_comments(source)
    header = _KINDS.match(text)
    body, kind = text[header.end() if header else 0 :], diagram_kind(source)
    if kind == "flowchart":
        return _FLOWCHART_PIECE.sub(_bare, _QUOTED.sub("'", body))
    return _FREE_TEXT[kind].sub(_if_unended, body) if kind in _FREE_TEXT else body


def _if_unended(note: re.Match[str]) -> str:
    return note[0] if note.lastgroup == "unended" else ""


def _bare(piece: re.Match[str]) -> str:
    if piece["arrow"]:
        return " --> "
    mirrored = not piece["opening"] or piece["opening"][::-1].translate(_MIRROR) == piece["closing"]
    return " " if mirrored else piece[0]


def _statements(source: str) -> Iterator[str]:
    parts = re.split(r"[;\n]", _skeleton(source))
    return (statement for part in parts if (statement := part.strip()))


def _flowchart_problem(source: str) -> str | None:
    skeleton = _skeleton(source)
    if '"' in skeleton or re.search(r'[\[({|]"', _QUOTED.sub("", _without_comments(source))):
        return 'has a " that is never closed'
    for pair in ("[ ]", "( )", "{ }", "| |"):
        if pair[0] in skeleton or pair[-1] in skeleton:
            return f'has unbalanced {pair}, or a label with brackets; put such a label in "quotes"'
    return "ends with an arrow to nothing" if skeleton.rstrip("; \n").endswith("-->") else None


def _block_problem(source: str, kind: str) -> str | None:
    if kind not in _BLOCKS:
        return None
    skeleton = _skeleton(source)
    opened, closed = (len(re.findall(pattern, skeleton, re.M)) for pattern in _BLOCKS[kind])
    if kind not in ("flowchart", "sequenceDiagram"):
        # Extra closing braces are allowed, since a label may hold one.
        return "has a block with no `}`" if opened > closed else None
    if opened > closed:
        return "has a block with no `end`"
    return "has one `end` too many" if closed > opened else None
