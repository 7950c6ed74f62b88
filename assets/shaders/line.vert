// A line as a strip of four corners, since core OpenGL has no wide lines.

in vec3 start;
in vec3 end;
in vec3 line_colour;
in float width;

flat out vec4 colour_and_reach;
noperspective out float across;

void main() {
    vec4 a = to_clip * vec4(start, 1.0), b = to_clip * vec4(end, 1.0);
    float depth_a = a.z + a.w, depth_b = b.z + b.w;  // Clip to the near plane before dividing by w.
    if (depth_a < 0.0 && depth_b < 0.0) {
        gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
        return;
    }
    if (depth_a < 0.0) a = mix(a, b, depth_a / (depth_a - depth_b));
    if (depth_b < 0.0) b = mix(b, a, depth_b / (depth_b - depth_a));
    vec2 along = normalize((b.xy / b.w - a.xy / a.w) * screen.xy + 1e-9);
    colour_and_reach = vec4(line_colour, 0.5 * width * screen.z + 0.5);
    across = colour_and_reach.a * float((gl_VertexID & 1) * 2 - 1);
    gl_Position = gl_VertexID < 2 ? a : b;
    gl_Position.xy += vec2(-along.y, along.x) * across * 2.0 / screen.xy * gl_Position.w;
}
