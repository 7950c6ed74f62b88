"""What follows from a vehicle's parameters, without driving it."""
