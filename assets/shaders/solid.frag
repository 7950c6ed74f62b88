// Sun, sky, shadow and haze, on a surface whose pattern is computed rather than stored.

uniform sampler2DShadow shadow_map;
uniform float layer;
uniform float selected;

in vec3 world;
in vec3 normal;
in vec3 local;
flat in vec3 local_normal;
flat in vec4 size_and_surface;
in vec4 paint;
flat in float actor;
out vec4 colour;

const float GROUND = 1.0, CRATE = 2.0, RAMP = 3.0;
const float PAINT_DEPTH = 0.001;  // Road paint covers what is no higher than this.
const vec3 GLOW = vec3(1.6, 0.8, 0.08);

// The cover of lines at whole numbers. Far off it fades to its mean, so there is no moire.
float lines(float at, float width, float pixel) {
    float drawn = clamp(width, pixel, 0.5);
    float cover = 1.0 - smoothstep(drawn - 1.5 * pixel, drawn + 1.5 * pixel, 1.0 - abs(fract(at) * 2.0 - 1.0));
    return mix(cover * width / drawn, width, clamp(pixel * 2.0 - 1.0, 0.0, 1.0));
}

float grid(vec2 at, float width, vec2 pixel) {
    return max(lines(at.x, width, pixel.x), lines(at.y, width, pixel.y));
}

vec2 on_face(vec3 v) {
    return abs(local_normal.x) > 0.5 ? v.zy : abs(local_normal.y) > 0.5 ? v.xz : v.xy;
}

vec3 patterned(vec3 base) {
    float surface = size_and_surface.w;
    vec2 at = on_face(local), half_size = on_face(size_and_surface.xyz), pixel = fwidth(at) + 1e-6;
    if (surface == GROUND)
        return base + 0.035 * grid(at, 0.02, pixel) + 0.1 * grid(at / 10.0, 0.005, pixel / 10.0);
    vec2 inset = half_size - abs(at);
    float blur = max(pixel.x, pixel.y);
    if (surface == CRATE) {
        float batten = 0.2 * min(half_size.x, half_size.y), plank = 0.4 * half_size.y;
        float within = min(inset.x, inset.y) - batten;
        float gaps = lines(at.y / plank, 0.06, pixel.y / plank);
        float recess = mix(0.45, 0.85, smoothstep(0.0, 0.6 * batten + blur, within)) * (1.0 - 0.55 * gaps);
        return base * mix(1.1, recess, smoothstep(-blur, blur, within));
    }
    if (surface == RAMP && local_normal.y > 0.5) {
        vec3 hazard = mix(vec3(0.75, 0.48, 0.02), vec3(0.02), lines(at.x + at.y, 0.5, pixel.x + pixel.y));
        return mix(hazard, base, smoothstep(-blur, blur, inset.x - 0.3));
    }
    return base;
}

float sunlit(vec3 point) {
    vec3 at = (to_shadow * vec4(point, 1.0)).xyz;
    float fade = smoothstep(0.85, 1.0, max(abs(at.x), max(abs(at.y), abs(at.z))));
    if (fade >= 1.0) return 1.0;
    at = at * 0.5 + vec3(0.5, 0.5, 0.4998);
    vec2 step = vec2(0.6, -0.6) / vec2(textureSize(shadow_map, 0));
    float lit = texture(shadow_map, at + vec3(step.xx, 0.0)) + texture(shadow_map, at + vec3(step.xy, 0.0))
              + texture(shadow_map, at + vec3(step.yx, 0.0)) + texture(shadow_map, at + vec3(step.yy, 0.0));
    return mix(0.25 * lit, 1.0, fade);
}

void main() {
    vec3 n = normalize(normal), to_eye = eye.xyz - world;
    float range = length(to_eye);
    to_eye /= range;
    float lit = max(dot(n, sun.xyz), 0.0) * sunlit(world + n * 2.0 * sun.w);
    vec3 ambient = mix(vec3(0.42, 0.39, 0.36), vec3(0.36, 0.43, 0.56), n.y * 0.5 + 0.5);
    vec3 light = patterned(paint.rgb) * (SUNLIGHT * lit + ambient);
    if (paint.a > 0.0) {
        vec3 mirrored = reflect(-to_eye, n);
        float fresnel = 0.05 + 0.5 * pow(1.0 - clamp(dot(n, to_eye), 0.0, 1.0), 4.0);
        vec3 around = mix(vec3(0.06), sky(mirrored), smoothstep(-0.08, 0.04, mirrored.y));
        float glint = 0.6 * pow(max(dot(mirrored, sun.xyz), 0.0), 600.0);
        light += paint.a * (fresnel * around + SUNLIGHT * lit * glint);
    }
    float edge_on = pow(1.0 - clamp(dot(n, to_eye), 0.0, 1.0), 3.0);
    if (abs(actor) == selected && size_and_surface.w != GROUND) light = mix(light, GLOW, 0.05 + 0.2 * edge_on);
    // A see-through body needs its opacity. Anything else says whether paint may cover it.
    float alpha = layer > 0.0 ? 0.3 + 0.3 * edge_on : float(world.y < PAINT_DEPTH);
    if (layer == 2.0) alpha = 0.1 + 0.35 * edge_on;
    colour = vec4(develop(mix(HAZE, light, exp(-max(range / eye.w - 0.05, 0.0)))), alpha);
}
