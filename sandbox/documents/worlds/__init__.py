"""Makes scenes of meshes, heightmaps and centre lines, and bodies of models."""
