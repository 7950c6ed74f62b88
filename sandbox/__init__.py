"""The Jounce application."""
