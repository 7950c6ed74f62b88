// A liquid's surface: the sky and the sun in it, and what is behind, bent and tinted by its bulk.

uniform sampler2D ranges;
uniform sampler2D bulk;
uniform sampler2D behind;

in vec3 ray;
out vec4 colour;

vec3 point_at(ivec2 pixel) {
    vec4 far = from_clip * vec4((vec2(pixel) + 0.5) / screen.xy * 2.0 - 1.0, 0.9, 1.0);
    float range = texelFetch(ranges, clamp(pixel, ivec2(0), ivec2(screen.xy) - 1), 0).x;
    return normalize(far.xyz / far.w - eye.xyz) * range;
}

// Of the steps to either side, a far longer one has left the surface.
vec3 slope(ivec2 pixel, ivec2 way, vec3 own) {
    vec3 ahead = point_at(pixel + way) - own, back = own - point_at(pixel - way);
    float a = dot(ahead, ahead), b = dot(back, back);
    return normalize(ahead * b + back * a + 1e-18);
}

float covers(ivec2 pixel) { return float(texelFetch(ranges, clamp(pixel, ivec2(0), ivec2(screen.xy) - 1), 0).x > 0.0); }

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec2 surface = texelFetch(ranges, pixel, 0).xy;
    if (surface.x == 0.0) discard;
    vec3 own = point_at(pixel), to_eye = -normalize(ray);
    int stride = 1 + int(0.2 * surface.y / pixel_at(surface.x));
    vec3 n = cross(slope(pixel, ivec2(stride, 0), own), slope(pixel, ivec2(0, stride), own));
    n = normalize(n + 1e-6 * to_eye);
    n = faceforward(n, -to_eye, n);

    // The bulk of single balls would show, so it is taken from around the pixel.
    vec2 at = gl_FragCoord.xy / screen.xy, around = 0.5 * surface.y / pixel_at(surface.x) / screen.xy;
    vec4 held = 0.2 * texture(bulk, at) + 1e-6;
    for (int i = 0; i < 4; i++) held += 0.2 * texture(bulk, at + around * vec2(cos(1.571 * float(i) + 0.5), sin(1.571 * float(i) + 0.5)));
    vec3 tint = held.rgb / held.a;
    vec2 bent = at - 1.8 * around * min(2.0 * held.a, 1.0) * (to_clip * vec4(n - to_eye * dot(n, to_eye), 0.0)).xy;
    if (texture(ranges, bent).x == 0.0) bent = at;
    vec3 seen = texture(behind, bent).rgb;
    seen = -log(1.0 - min(seen * seen, 0.99)) / 1.4;  // Undoes develop().

    vec3 passed = exp(-(held.a + 0.25) * (1.0 + 2.0 * (1.0 - tint / max(max(tint.r, tint.g), tint.b))));
    vec3 glow = tint * (0.45 * SUNLIGHT * max(dot(n, sun.xyz), 0.0) + 0.5);
    vec3 light = mix(glow, seen, passed), mirrored = reflect(-to_eye, n);
    float fresnel = 0.05 + 0.8 * pow(1.0 - clamp(dot(n, to_eye), 0.0, 1.0), 3.0);
    light = mix(light, mix(0.4 * HAZE, sky(mirrored), smoothstep(-0.2, 0.05, mirrored.y)), fresnel);
    light += 0.6 * SUNLIGHT * pow(max(dot(mirrored, sun.xyz), 0.0), 200.0);
    float inside = covers(pixel + ivec2(1, 0)) + covers(pixel - ivec2(1, 0)) + covers(pixel + ivec2(0, 1)) + covers(pixel - ivec2(0, 1));
    colour = vec4(develop(mix(HAZE, light, exp(-max(surface.x / eye.w - 0.05, 0.0)))), 0.2 + 0.05 * inside * inside);
}
