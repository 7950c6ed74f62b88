// One instance of a mesh. SHADOW_PASS is defined when only its depth from the sun is wanted.

in vec3 vertex;
in vec3 vertex_normal;
in vec4 vertex_paint;  // a: gloss
in vec3 position;
in vec4 rotation;
in vec3 scale;
in vec4 tint;  // a: the kind of surface

out vec3 world;
out vec3 normal;
out vec3 local;
flat out vec3 local_normal;
flat out vec4 size_and_surface;
out vec4 paint;

vec3 turn(vec3 v) { return v + 2.0 * cross(rotation.xyz, cross(rotation.xyz, v) + rotation.w * v); }

void main() {
    local = vertex * scale;
    world = position + turn(local);
#ifdef SHADOW_PASS
    gl_Position = to_shadow * vec4(world, 1.0);
#else
    normal = turn(vertex_normal / scale);
    local_normal = vertex_normal;
    size_and_surface = vec4(scale, tint.a);
    paint = vertex_paint * vec4(tint.rgb, 1.0);
    gl_Position = to_clip * vec4(world, 1.0);
#endif
}
