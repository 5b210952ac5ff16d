"""What would make a validation error too good to be true. docs/checks.md gives the rules."""
