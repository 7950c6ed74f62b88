"""Frames, and where they come from: a live run on its worker thread, or a recording."""
