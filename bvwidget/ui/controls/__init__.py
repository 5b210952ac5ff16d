"""Widgets that write to the state, and follow it."""
