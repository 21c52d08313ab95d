"""Lints a quiz: warns of questions that can be answered without reading the change."""
