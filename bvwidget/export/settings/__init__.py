"""Settings as a versioned JSON file. docs/reference.md describes the format."""

from bvwidget.export.settings.document import restore, save

__all__ = ["restore", "save"]
