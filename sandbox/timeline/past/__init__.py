"""The past of a run: its edits, its checkpoints, and its frames, kept or simulated again."""
