"""Plots and sheets as plain data, and the drawers that show them."""
