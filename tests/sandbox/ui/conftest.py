import pyglet

pyglet.options.shadow_window = False  # Or importing its keys and pads would want a display.
