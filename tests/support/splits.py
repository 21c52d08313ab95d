"""A module of look-alike functions, split at random into three, with slips made on the way."""

from random import Random
from typing import NamedTuple

from tests.support.moved_code import change_of

SLIPS = ("first line", "last line", "inner line", "edit", "new last line", "decorator", "order")


class Language(NamedTuple):
    suffix: str
    decorators: tuple[str, ...]
    header: str
    end: str  # of a statement
    closer: tuple[str, ...]


PYTHON = Language("py", ("@login_required", "@retry(times=3)"), "def {}(request):", "", ())
RUST = Language("rs", ("#[inline]", "#[cfg(unix)]"), "fn {}(request: Request) {{", ";", ("}",))
# No parser is at hand for this one.
KOTLIN = Language("kt", ("@Secured", "@Retry(3)"), "fun {}(request: Request) {{", "", ("}",))


class Split(NamedTuple):
    change: object
    texts: dict  # by path, the old and the new lines
    homes: dict  # by a function's name: its new path, and its lines there
    slips: dict  # by a function's name


def split(seed, language, slips=SLIPS):
    random = Random(seed)

    def statement(text):
        return f"    {text}{language.end}"

    def function(name):
        decorators = [each for each in language.decorators if random.random() < 0.4]
        body = [statement(f"prepare(request, step_{n})") for n in range(random.randint(0, 4))]
        body += [statement(f"handle_{name}(request, {n})") for n in range(random.randint(5, 8))]
        body += [""] * random.randint(0, 1) + [statement("audit(request)")]
        return decorators, body

    def text(name):
        decorators, body = functions[name]
        return [*decorators, language.header.format(name), *body, *language.closer]

    functions = {f"view_{n}": function(f"view_{n}") for n in range(random.randint(4, 12))}
    old = [line for name in functions for line in (*text(name), "")][:-1]
    made = {}
    for name in random.sample(list(functions), random.randint(0, 3) if slips else 0):
        made[name] = _slip(random, random.choice(slips), *functions[name], statement, language)
    paths = [f"{name}.{language.suffix}" for name in ("views", "orders", "users")]
    new, homes = {path: [] for path in paths}, {}
    choices = paths[random.randint(0, 1) :]  # half of the time, the old file is deleted
    for name in random.sample(list(functions), len(functions)) if seed % 3 == 0 else functions:
        lines = new[path := random.choice(choices[-2:] if seed % 3 == 0 else choices)]
        lines += [""] * bool(lines)
        homes[name] = path, range(len(lines) + 1, len(lines) + len(text(name)) + 1)
        lines += text(name)
    texts = {path: (old if path == paths[0] else None, new[path] or None) for path in paths}
    texts = {path: sides for path, sides in texts.items() if any(sides)}
    return Split(change_of(texts), texts, homes, made)


def _slip(random, kind, decorators, body, statement, language):
    own = [n for n, line in enumerate(body) if "handle" in line]
    if kind == "first line" and decorators:
        del decorators[0]
    elif kind == "decorator" and not decorators:
        decorators.append(language.decorators[0])
    elif kind == "inner line":
        del body[random.choice(own)]
    elif kind == "edit":
        at = random.choice(own)
        body[at] = body[at].replace("request", "session")
    elif kind == "new last line":
        body.append(statement("release(request)"))
    elif kind == "order":
        body.insert(own[0], body.pop(own[-1]))
    else:
        kind = "last line"
        del body[-2 if body[-2] == "" else -1 :]
    return kind
