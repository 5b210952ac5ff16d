"""The parts of a model: its family, knobs, inputs, solver and decision."""
