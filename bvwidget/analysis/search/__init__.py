"""The hyperparameter search shared by Best, Models, the remedies, the floor and Improve."""
