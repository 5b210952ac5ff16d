"""Questions put to a problem, about candidates. No analysis names a family."""
