// Rubber on the road. The number of its surface is how dark it is.

flat in vec4 size_and_surface;
out vec4 colour;

void main() { colour = vec4(0.03, 0.03, 0.035, size_and_surface.w); }
