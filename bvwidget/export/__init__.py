"""Exported files: reports, settings and hand-outs."""
