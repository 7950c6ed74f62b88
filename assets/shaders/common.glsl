#version 330 core
// Prefixed to every shader. Colours are linear until develop() makes them a picture.

layout(std140) uniform View {
    mat4 to_clip;
    mat4 from_clip;
    mat4 to_shadow;
    vec4 eye;     // w: how far one sees through the haze, in m
    vec4 sun;     // w: the width of a shadow texel, in m
    vec4 screen;  // width, height, and pixels to a point
};

const vec3 HAZE = vec3(0.60, 0.70, 0.82);
const vec3 ZENITH = vec3(0.07, 0.21, 0.60);
const vec3 SUNLIGHT = vec3(1.75, 1.58, 1.32);

vec3 sky(vec3 direction) {
    float glow = pow(max(dot(direction, sun.xyz), 0.0), 12.0);
    return mix(ZENITH, HAZE, exp2(-7.0 * max(direction.y, 0.0))) + SUNLIGHT * 0.2 * glow;
}

vec3 develop(vec3 light) { return sqrt(1.0 - exp(-1.4 * light)); }

// The width of a pixel at some range, in m.
float pixel_at(float range) {
    return 2.0 * range / (screen.y * length(vec3(to_clip[0].y, to_clip[1].y, to_clip[2].y)));
}

float depth_of(vec3 point) {
    vec4 clip = to_clip * vec4(point, 1.0);
    return 0.5 + 0.5 * clip.z / clip.w;
}
