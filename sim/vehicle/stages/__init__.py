"""The standard components of a vehicle's sequence, and the two ends of its step."""
