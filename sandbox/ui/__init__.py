"""The window, its input, and one file for each panel."""
