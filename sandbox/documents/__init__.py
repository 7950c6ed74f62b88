"""Scene and vehicle files, and the importers of other formats."""
