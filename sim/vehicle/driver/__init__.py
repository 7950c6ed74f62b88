"""The driver model, which follows a line at a speed. It plugs into a scene on first use."""
