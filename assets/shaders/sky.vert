// One triangle over the whole view, at the far plane.

out vec3 ray;

void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
    vec4 point = from_clip * vec4(corner, 0.99, 1.0);
    ray = point.xyz / point.w - eye.xyz;
    gl_Position = vec4(corner, 1.0, 1.0);
}
