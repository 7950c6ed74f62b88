"""Shapes: their mass, their bounds, rays against them, and the tree that finds them."""
