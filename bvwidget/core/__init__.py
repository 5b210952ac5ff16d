"""The data made ready, splits, metrics, knobs, families and the cached engine."""
