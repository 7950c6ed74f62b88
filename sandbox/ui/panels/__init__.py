"""One file for each panel. A panel reads the frame on show, and submits edits."""
