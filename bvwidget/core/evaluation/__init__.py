"""Scoring candidates: the engine, its cache, and where fits run."""
