"""How predictions are scored: our metrics, scikit-learn's and the user's own."""
