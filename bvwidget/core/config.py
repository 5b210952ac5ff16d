"""scikit-learn's configuration, which it keeps for each thread."""

from typing import Any

from sklearn import get_config

#: The settings that decide whether a fit works and what it gives, with their defaults.
DEFAULTS = {"transform_output": "default", "enable_metadata_routing": False}


def changed() -> dict[str, Any]:
    """Return the settings in DEFAULTS that the user has changed on this thread."""
    return {name: v for name, v in get_config().items() if v != DEFAULTS.get(name, v)}
