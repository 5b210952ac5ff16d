"""A problem, the candidates for it, and the engine that scores them."""
