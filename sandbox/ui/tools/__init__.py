"""What the mouse can do in the view besides looking. Each is imported when it is first used."""
