"""Code to move about, and random refactors of it."""

from hypothesis import strategies as st

from tests.support.changes import make_change


def function(name, size=10):
    body = [f"    {name}_step_{number} = compute({number})" for number in range(1, size - 1)]
    return [f"def {name}(order, gateway):", *body, f"    return finish_{name}(order)"]


def indented(lines, by="    "):
    return [line and by + line for line in lines]


def change_of(files, **fields):
    """`files` maps a path to its old and its new lines."""

    def text(lines):
        return None if lines is None else "".join(f"{line}\n" for line in lines)

    return make_change({path: tuple(map(text, sides)) for path, sides in files.items()}, **fields)


def moved(old, new):
    """A change in which `old` leaves a.py, and `new` is all of b.py."""
    return change_of({"a.py": (["stays = True", *old], ["stays = True"]), "b.py": (None, new)})


@st.composite
def refactors(draw):
    """Three files whose lines were moved, copied, re-indented and edited at random."""
    random = draw(st.randoms(use_true_random=True))

    def line():
        common = random.choice(["", "", "}", "  ", "return nil", "log.debug(the_same_message)"])
        text = common if random.random() < 0.35 else f"value_{random.randrange(300)} = compute()"
        return random.choice(["", "    ", "    ", "\t"]) + text

    old = {path: [line() for _ in range(random.randrange(70))] for path in ("a", "b", "c")}
    new = {path: list(lines) for path, lines in old.items()}
    for _ in range(random.randint(1, 4)):
        source, target = (new[random.choice("abc")] for _ in range(2))
        start = random.randint(0, len(source))
        cut = slice(start, start + random.randint(3, 45))
        block = indented(source[cut], random.choice(["", "", "  ", "\t"]))
        if random.random() < 0.9:
            del source[cut]
        for _ in range(random.randrange(4)):
            at = random.randint(0, len(block))
            some = block[at : at + random.choice([0, 1, 1, 2, 20])]
            edits = [[], [line()], indented(some, " "), [f"{each} " for each in some]]
            block[at : at + len(some)] = random.choice(edits)
        at = random.randint(0, len(target))
        target[at:at] = block
    return {path: (old[path], new[path]) for path in old}
