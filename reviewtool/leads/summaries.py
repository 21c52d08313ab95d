"""Words a rule's findings in one file as one lead."""

from reviewtool.diff.change import Side
from reviewtool.leads.contrasts import VALUE_CHARS, signature_contrast, value_contrast
from reviewtool.leads.facts import Difference, Fact
from reviewtool.leads.lead import Lead, listed, shortened
from reviewtool.leads.rules import Rule


def folded(rule: Rule, path: str, found: Difference) -> list[Lead]:
    """At most one lead each for what was gained, lost and changed, at the first of them."""
    kinds: tuple[tuple[str, list[tuple[Fact, Side, str]]], ...] = (
        (rule.gained, [(fact, "new", _named(fact)) for fact in found.gained if fact.changed]),
        (rule.lost, [(fact, "old", _named(fact)) for fact in found.lost if fact.changed]),
        (rule.changed, [_changed(rule, old, new) for old, new in found.changed]),
    )
    leads = []
    for heading, items in kinds:
        if heading and items:
            items.sort(key=lambda item: item[0].line)
            first, side, _ = items[0]
            texts = [text for _, _, text in items]
            places = f" ({len(texts):,} places)" if len(set(texts)) < len(texts) else ""
            summary = f"{heading}: {listed(texts, '; ')}{places}"
            sorts = tuple(rule.sort_of(fact) for fact, _, _ in items) if rule.sort_of else ()
            leads.append(Lead(rule.name, path, first.line, side, summary, sorts))
    return leads


def _named(fact: Fact) -> str:
    return f"{fact.name} {shortened(fact.shown, VALUE_CHARS)}".strip()


def _changed(rule: Rule, old: Fact, new: Fact) -> tuple[Fact, Side, str]:
    before, after = " ".join(old.shown.split()), " ".join(new.shown.split())
    if max(len(before), len(after)) <= VALUE_CHARS:
        how = f"{before or 'any'} → {after or 'any'}"
    elif rule.name == "signature":
        how = signature_contrast(before, after)
    else:
        how = value_contrast(before, after)
    # Or `f() () → None` would read as a call.
    colon = ":" if new.name.endswith(")") and how.startswith("(") else ""
    text = f"{new.name}{colon} {how}"
    return (old, "old", text) if old.changed and not new.changed else (new, "new", text)
