in vec3 ray;
out vec4 colour;

void main() {
    vec3 direction = normalize(ray);
    colour = vec4(develop(mix(HAZE, sky(direction), smoothstep(0.0, 0.04, direction.y))), 1.0);
}
