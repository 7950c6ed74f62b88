"""Other ways that a stretch of time could have gone, shown beside the way that it went."""
