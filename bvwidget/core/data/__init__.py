"""The user's table and target, made ready."""
