"""The Scene, its handles, its edits and its snapshots."""
