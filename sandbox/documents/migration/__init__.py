"""From the vehicles of PhysX 3 and 4 to those of PhysX 5."""
