"""Turns the log of a vehicle in a game into a recording."""
