"""Draws a frame with OpenGL 3.3. It knows no window and no ImGui."""
