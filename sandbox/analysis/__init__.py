"""What can be worked out about a vehicle, a scene or a drive: figures, faults and tunes."""
