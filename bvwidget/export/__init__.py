"""Files to hand on: reports, settings and hand-outs."""
