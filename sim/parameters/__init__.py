"""How a parameter or a channel is declared once, checked, and named by a path."""
