"""The live drawers of plots and sheets."""
