// One particle: as a ball, as a drop, or as its part of a liquid's bulk or of its nearest surface.

in vec2 corner;
in vec3 world;
flat in vec3 middle;
flat in vec4 paint;
flat in float size;
flat in float cover;
out vec4 colour;

const float SOLID_SHARE = 0.47;  // The volume of a particle over that of its ball.

void main() {
    float squared = 1.0 - dot(corner, corner);
    if (squared <= 0.0) discard;
    float bulge = sqrt(squared);
    vec3 to_eye = normalize(eye.xyz - world);
#if defined(BULK_PASS)
    // Colour, weighted by opacity; and that opacity.
    colour = vec4(paint.rgb, 1.0) * min(2.0 * bulge * size * SOLID_SHARE / paint.a, 8.0);
#elif defined(DROP_PASS)
    vec3 light = paint.rgb * (0.8 * SUNLIGHT + HAZE);
    colour = vec4(develop(light), min(1.1 * cover, 0.85) * squared);
#elif defined(RANGE_PASS)
    // The depth stays near that of the centre, so that a ball does not show through a thin wall.
    colour = vec4(distance(eye.xyz, world) - bulge * size, size, 0.0, 1.0);
    gl_FragDepth = depth_of(world + to_eye * (0.3 * bulge * size));
#else
    vec3 n = (world - middle) / size + to_eye * bulge;
    colour = vec4(develop(paint.rgb * (SUNLIGHT * max(dot(n, sun.xyz), 0.0) + 0.35 + 0.35 * bulge)), 0.0);
    gl_FragDepth = depth_of(world + to_eye * (bulge * size));
#endif
}
