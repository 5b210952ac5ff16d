"""Validating, reading and encoding the user's table and target."""
