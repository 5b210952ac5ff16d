"""Exporting a model as Python source."""
