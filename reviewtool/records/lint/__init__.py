"""Lints a quiz: warns of questions that can be answered without reading the change."""

from reviewtool.records.lint.rules import RULE_NAMES, LintWarning, lint

__all__ = ["RULE_NAMES", "LintWarning", "lint"]
