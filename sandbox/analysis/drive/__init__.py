"""What happened in a drive: its events, its force budget, and what of it is only numerical."""
