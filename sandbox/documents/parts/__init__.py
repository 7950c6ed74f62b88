"""Measured parts that go into an existing vehicle: an engine's curve, and a tire."""
