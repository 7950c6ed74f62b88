"""Vectors, rotations, transforms, trigonometry and curves, for Python and kernels alike."""
