"""The schema: every guess about a table. docs/checks.md gives the rules."""
