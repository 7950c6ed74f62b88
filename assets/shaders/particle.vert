// A square that faces the eye around one particle, drawn out along its streak.

in vec3 centre;
in float radius;
in vec3 streak;
in vec4 tint;  // a: how far one sees into it, in m

out vec2 corner;
out vec3 world;
flat out vec3 middle;
flat out vec4 paint;
flat out float size;
flat out float cover;  // Below 1 where it is drawn larger than it is.

void main() {
    corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    vec3 to_eye = normalize(eye.xyz - centre), seen = cross(to_eye, streak);
    vec3 across = normalize(length(seen) > 1e-6 ? seen : cross(to_eye, vec3(0.01, 1.0, 0.02)));
    size = max(radius, pixel_at(distance(eye.xyz, centre)));
    float half_length = size + 0.5 * length(seen);
    world = centre + across * (corner.x * size) + cross(to_eye, across) * (corner.y * half_length);
    middle = centre;
    paint = tint;
    cover = radius / sqrt(size * half_length);
    gl_Position = to_clip * vec4(world, 1.0);
}
