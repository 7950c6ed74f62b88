"""Bundled vehicles and shaders."""
