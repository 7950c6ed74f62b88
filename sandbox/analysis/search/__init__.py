"""Sweeps and tuning: many runs of one vehicle, each with other parameters."""
