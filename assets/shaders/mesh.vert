// One instance of a mesh. SHADOW_PASS is defined when only its depth from the sun is wanted,
// and PICK_PASS when one pixel is to fill the target.

uniform float layer;  // 0 draws all but glass; of that, -1 what is static and 1 what can move; 2 glass.
uniform vec2 aim;     // That pixel, in clip space.

in vec3 vertex;
in vec3 vertex_normal;
in vec4 vertex_paint;  // a: gloss
in vec3 position;
in vec4 rotation;
in vec3 scale;
in vec4 tint;  // a: the kind of surface
in float owner;  // An actor's id, negative if it is static.

out vec3 world;
out vec3 normal;
out vec3 local;
flat out vec3 local_normal;
flat out vec4 size_and_surface;
out vec4 paint;
flat out float actor;

const float FLAT = 4.0, GLASS = 5.0;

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
    paint = tint.a == FLAT ? vec4(tint.rgb, 0.0) : vertex_paint * vec4(tint.rgb, 1.0);
    actor = owner;
    gl_Position = to_clip * vec4(world, 1.0);
#endif
#ifdef PICK_PASS
    gl_Position.xy = (gl_Position.xy - aim * gl_Position.w) * screen.xy;
#endif
    bool is_left_out = layer == 2.0 ? tint.a != GLASS : tint.a == GLASS || layer * owner < 0.0;
    if (is_left_out) gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
}
