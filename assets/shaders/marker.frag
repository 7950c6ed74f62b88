// An arrow or a dot: its legend's colour, with just enough shading to show its form.

uniform float opacity;

in vec3 world;
in vec3 normal;
in vec4 paint;
out vec4 colour;

void main() {
    float facing = max(dot(normalize(normal), normalize(eye.xyz - world)), 0.0);
    colour = vec4(paint.rgb * (0.7 + 0.3 * facing), opacity);
}
