"""The one search. Best, the Models tab, the remedies, the floor and Improve read its results."""
