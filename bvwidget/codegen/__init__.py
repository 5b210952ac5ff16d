"""Taking a model away as code."""
