"""Questions put to a study. No analysis names a family."""
