import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewtool.records.diagram import diagram_kind, diagram_problem, diagram_size

# Mermaid 13's own parser accepts each of these.
SOUND = [
    "flowchart TD\n  A[Start] --> B{Paid?}\n  B -->|yes| C([Done])\n  B -- no --> A",
    "graph LR; A-->B; B-->C;",
    "%% the retry\nflowchart LR\n  %% a stray ( and <b>html</b>\n  A --> B",
    'flowchart TD\n  A["items[0) and {"] --> B["List<String>"]',
    "flowchart TD\n  A[one<br>two] --> B[three<br/>four]",
    "flowchart TD\n  A>flag] --> B[/lean/] --> C[(store)] --> D{{hex}} --> E(((stop)))",
    "flowchart TD\n  A -- 1) first --> B\n  B -. maybe ( .-> C",
    "flowchart TD\n  A --- B[one] --- C[two]\n  C --x D(three) --o E(four)",
    "flowchart TD\n  A[run --strict] --> B[a == b] --> C(x -- y)",
    "flowchart TD\n  A[a > b] --> B[c>d]\n  B -->|n>3| C[Stop]\n  C --o D>flag]",
    "flowchart TD\n  subgraph api [The API]\n    direction LR\n    A --> B\n  end\n"
    "  B --> endpoint",
    "flowchart TD\n  subgraph one\n  subgraph two\n  A\n  end\n  end",
    "flowchart TD; subgraph one; A-->B; end; B-->C",
    "flowchart TD\n  A[wait; end of list] --> End",
    "flowchart TD\n  A -- wait; end now --> B",
    'flowchart TD\n  A["`one\n  end\n  two`"] --> B',
    'flowchart TD\n  A["one\n  click here\n  two"] --> B[stop; click here]',
    'flowchart TD\n  A@{ shape: rounded, label: "Go" } --> B\n  classDef hot fill:#f96',
    "flowchart TD\n  clicked --> link\n  link --> callback",
    'flowchart TD\n  accTitle: The 5" (wide\n  accDescr {\n    an [ open\n  }\n  A --> B',
    'flowchart TD\n  A["a <b and c = d> e"] --> B["if i<p then"]',
    'sequenceDiagram\n  A->>B: charge(\n  B-->>A: 5" :)\n  A-)B: later',
    "sequenceDiagram\n  loop 3 times\n    alt ok\n      A->>B: go\n    else\n      A->>B: stop\n"
    "    end\n  end",
    "sequenceDiagram\n  box Grey Ours\n    participant A\n  end\n  par one\n    A->>B: x\n"
    "  and two\n"
    "    A->>C: y\n  end",
    "sequenceDiagram\n  Looper->>Options: click here\n  Note over Looper: end of loop",
    "sequenceDiagram\n  A->>B: one #59; loop again\n  B->>A: Promise<Option<T>>",
    "sequenceDiagram\n  A->>B: one # a comment; loop again",
    "stateDiagram-v2\n  [*] --> Idle\n  state Busy {\n    [*] --> Sending\n  }\n"
    "  Idle --> Busy: go {",
    "stateDiagram-v2\n  [*] --> A\n  note right of A\n    returns {\n    }\n    }\n    click here\n"
    "  end note",
    'stateDiagram\n  state "Long { name" as L\n  state pick <<choice>>\n  L --> pick: }',
    "stateDiagram-v2\n  state Busy\n  {\n    A --> B\n  }",
    "stateDiagram-v2\n  state Busy {\n    A --> B }",
    "classDiagram\n  class Card {\n    <<interface>>\n    +charge(List~int~ cents) bool\n  }\n"
    "  Card <|-- Visa",
    "classDiagram\n  namespace Pay {\n    class Card { +id }\n  }\n  Card : +meta {}",
    "classDiagram\n  class Card {\n    +id: int }\n  Card --> Bank",
    "classDiagram\n  class Card:::hot {\n    link string\n    callback: Fn\n    links list\n  }",
    "erDiagram\n  USER ||--o{ ORDER : places\n  ORDER }|..|{ ITEM : holds\n  ORDER {\n"
    "    int id PK\n  }",
    'erDiagram\n  USER ||--o{ ORDER : "has {"\n  ORDER{\n    string link "a url"\n  }',
    "erDiagram\n  Photo{\n    int id\n  }\n  p[Person] {\n    int id }",
    'pie title Time\n  "Waiting" : 3\n  "Working" : 1',
    'pie "Waiting" : 3',
    "gitGraph:\n  commit\n  branch fix\n  commit",
    "mindmap\n  root((Pay))\n    a))bang((\n    click here",
    "timeline\n  title Retries\n  First : fails\n  Second : works",
    "journey\n  section Pay\n    click Buy: 5: Me",
    "xychart-beta\n  x-axis [a, b]\n  bar [1, 2]",
]
# The parser rejects each of these too.
MALFORMED = [
    ("  \n", "is empty"),
    ("A --> B", "does not start with a kind"),
    ("flowchat TD\n  A --> B", "does not start with a kind"),
    ("sequencediagram\n  A->>B: x", "does not start with a kind"),
    ("piece of prose", "does not start with a kind"),
    ("```mermaid\nflowchart TD\n  A --> B\n```", "code fence"),
    ("flowchart TD\n  A[Start --> B", "unbalanced [ ]"),
    ("flowchart TD\n  A(Start)) --> B", "unbalanced ( )"),
    ("flowchart TD\n  A --> B{Paid?", "unbalanced { }"),
    ("flowchart TD\n  A[Start --> B[Stop]\n  B --> C]", "quotes"),
    ("flowchart TD\n  A[charge(card)] --> B", "quotes"),
    ("flowchart TD\n  A -->|retry(3)| B", "quotes"),
    ('flowchart TD\n  A["Start] --> B', "never closed"),
    ("flowchart TD\n  A --> B\n  B -->", "arrow to nothing"),
    ("flowchart TD\n  subgraph api\n  A --> B", "no `end`"),
    ("flowchart TD\n  A --> B\n  end", "`end` too many"),
    ("sequenceDiagram\n  loop forever\n  A->>B: x", "no `end`"),
    ("sequenceDiagram\n  A->>B: x\n  end", "`end` too many"),
    ("stateDiagram-v2\n  state Busy {\n  A --> B", "no `}`"),
    ("classDiagram\n  class Card {\n  +id", "no `}`"),
    ("erDiagram\n  ORDER {\n  int id", "no `}`"),
]
UNWANTED = [
    ("flowchart TD", "nothing to draw"),
    ("sequenceDiagram\n  %% to do\n  autonumber", "nothing to draw"),
    ("flowchart TD\n" + "A --> B\n" * 101, "too large for a phone"),
    (f"flowchart TD\n  A[{'x' * 5000}]", "too large for a phone"),
    ("%%{init: {'theme': 'dark'}}%%\nflowchart TD\n  A --> B", "directive"),
    ("flowchart TD\n  A --> B\n  %%{init: {'theme': 'dark'}}%%", "directive"),
    ("---\nconfig:\n  theme: dark\n---\nflowchart TD\n  A --> B", "front matter"),
    ("flowchart TD\n  A --> B\n  click A showIt", "click handler"),
    ('flowchart TD; A --> B; click A "/page"', "click handler"),
    ('flowchart TD\n  A --> B\n  click A href "/page"', "click handler"),
    ("flowchart TD\n  A --> B\n  click A call show()", "click handler"),
    ('classDiagram\n  class A\n  link A "/page"', "link"),
    ("sequenceDiagram\n  participant A\n  link A: Docs @ /page", "link"),
    ('flowchart TD\n  A@{ img: "/logo.png" } --> B', "image"),
    ('flowchart TD\n  A["<img src=logo.png>"] --> B', "HTML"),
    ("flowchart TD\n  A[<b>bold</b>] --> B", "HTML"),
    ("sequenceDiagram\n  A->>B: <a href='/page'>here", "HTML"),
]


@pytest.mark.parametrize("source", SOUND)
def test_a_sound_diagram_has_no_problem(source):
    assert diagram_problem(source) is None
    assert diagram_problem(source.replace("\n", "\r\n")) is None


@pytest.mark.parametrize(("source", "words"), MALFORMED + UNWANTED)
def test_a_problem_says_what_is_wrong(source, words):
    assert words in (diagram_problem(source) or "")


def test_the_spellings_of_a_kind_are_one_kind():
    assert diagram_kind("graph LR\nA") == diagram_kind("%% x\nflowchart TD\nA") == "flowchart"
    assert diagram_kind("stateDiagram-v2\nA") == diagram_kind("stateDiagram\nA") == "stateDiagram"
    assert diagram_kind("A --> B") is None


def test_size_counts_what_is_drawn_however_it_is_written():
    chained = "graph LR; A[a --> b] --> B -- yes --> C -.-> D"
    spread = "flowchart LR\n  %% note\n  A --> B\n  B -->|yes| C\n  C ==> D\n  style A fill:#f96"
    assert diagram_size(chained) == diagram_size(spread) == 3


@given(st.text(alphabet='AB[](){}|"<>-=.%;: \n', max_size=60))
def test_any_text_gets_a_verdict_of_one_line(body):
    for header in ("flowchart TD", "sequenceDiagram", "classDiagram", "erDiagram"):
        assert "\n" not in (diagram_problem(f"{header}\n{body}") or "")


@pytest.mark.timeout(10)
@pytest.mark.parametrize(
    "start", [">", ">-. ", "-. ", ";link a:", "note a\n", "[", "|", "@{", "![", "<a ", " ", "\n"]
)
@pytest.mark.slow
def test_a_source_full_of_starts_is_read_once(monkeypatch, start):
    """At this length, reading on from each start would run far past the time-out."""
    monkeypatch.setattr("reviewtool.records.diagram.MAX_CHARS", 10**7)
    for kind in ("flowchart TD", "stateDiagram"):
        diagram_problem(f"{kind}\na --> b\n{start * 40_000}x")
        assert diagram_kind(f"{kind}\n{start * 40_000}x") == kind.split()[0]


def test_a_note_with_no_end_hides_nothing_after_it():
    assert "no `}`" in diagram_problem('stateDiagram\n  note "a" as N\n  state Busy {\n  A --> B')


def test_a_link_is_found_past_a_semicolon():
    assert "link" in diagram_problem("sequenceDiagram\n  link A: one; link B: two; three @ /page")
