// A body of another run: glass of one colour, which is densest at its edges.

uniform vec3 glass;

in vec3 world;
in vec3 normal;
in vec4 paint;
out vec4 colour;

void main() {
    vec3 n = normalize(normal);
    float edge_on = pow(1.0 - max(dot(n, normalize(eye.xyz - world)), 0.0), 2.0);
    float light = 0.62 + 0.38 * max(dot(n, sun.xyz), 0.0);
    float darkness = 1.0 - smoothstep(0.02, 0.12, max(paint.r, max(paint.g, paint.b)));
    colour = vec4(glass * light * (1.0 - 0.5 * darkness), 0.48 + 0.35 * edge_on);
}
