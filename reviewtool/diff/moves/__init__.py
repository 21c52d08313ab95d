"""Detects moved code. docs/checks.md gives the rules.

`finder` is the entry point. It uses `track` to list the changed lines, `pool` to index them,
`blocks` to match removed with added lines, `edges` to adjust where each match ends, and
`indentation` to turn matches into `Move` objects. `folds` lays the moves out for display.
"""
