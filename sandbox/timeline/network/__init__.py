"""Runs as the two sides of a network: served, joined, or both at once as a rehearsal."""
