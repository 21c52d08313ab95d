"""A measured figure beside its target, and the table of them."""

from dataclasses import dataclass
from statistics import median


@dataclass(frozen=True)
class Figure:
    name: str
    measured: str
    beside: str  # what it is compared with, if anything
    target: str
    met: bool | None  # None if the comparison gave up too soon to tell


class AtLeast(float):
    """A measurement that was cut short."""


def middle(samples):
    """The median, which is only a lower bound if half of the samples are."""
    samples = list(samples)
    value = median(samples)
    is_bound = any(isinstance(each, AtLeast) and each <= value for each in samples)
    cut_short = sum(isinstance(each, AtLeast) for each in samples)
    return AtLeast(value) if is_bound or 2 * cut_short >= len(samples) else value


def medians(samples):
    """Of dicts with the same keys."""
    return {key: middle(sample[key] for sample in samples) for key in samples[0]}


def seconds(value):
    return _bounded(value, f"{value:.2f} s" if value >= 1 else f"{value * 1000:.0f} ms")


def size(value):
    return _bounded(value, f"{value / 1e6:.1f} MB" if value >= 1e6 else f"{value / 1e3:.1f} KB")


def share(value):
    return f"{value * 100:.2g}% of a core"


def under(name, value, limit, spell, beside=""):
    target = spell(limit).replace(".00 ", " ").replace(".0 ", " ")
    return Figure(name, spell(value), beside, f"under {target}", value < limit)


def at_most_times(name, value, other, times, spell, other_name):
    beside = f"{other_name}: {spell(other)}"
    if other:
        beside += f" ({'≤ ' if isinstance(other, AtLeast) else ''}{value / other:.2g}×)"
    met = _verdict(value <= other * times, value, other)
    return Figure(name, spell(value), beside, f"at most {times:g}×", met)


def times_faster(name, value, other, times, other_name):
    ratio = _bounded(other, f"{other / value:.1f}×")
    beside = f"{other_name}: {seconds(other)} ({ratio})"
    met = _verdict(value * times <= other, value, other)
    return Figure(name, seconds(value), beside, f"{times:g}× faster", met)


def table(figures):
    results = {True: "met", False: "**missed**", None: "unknown"}
    rows = [("Figure", "reviewtool", "Beside", "Target", "Result")]
    rows += [(f.name, f.measured, f.beside, f.target, results[f.met]) for f in figures]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)


def _verdict(holds, value, other):
    if isinstance(value, AtLeast):
        return False
    return None if not holds and isinstance(other, AtLeast) else holds


def _bounded(value, text):
    return f"≥ {text}" if isinstance(value, AtLeast) else text
