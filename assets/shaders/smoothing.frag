// Blurs a liquid's range along one axis of the screen, but not across a step to other liquid.

uniform sampler2D ranges;  // The range, or 0; and the particles' radius.
uniform ivec2 way;
uniform float reach;  // In radii.

out vec4 colour;

const int TAPS = 4;
const float STEP = 5.0;  // In radii.

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy), last = ivec2(screen.xy) - 1;
    vec2 own = texelFetch(ranges, at, 0).xy;
    if (own.x == 0.0) discard;
    float stride = max(reach * own.y / pixel_at(own.x) / float(TAPS), 0.5), sum = 0.0, total = 1.0, unbroken = 1.0;
    for (int i = 1; i <= TAPS; i++) {
        // Taps count in pairs, so that a slope stays a slope up to its edge.
        ivec2 offset = way * int(float(i) * stride + 0.5);
        float a = texelFetch(ranges, min(at + offset, last), 0).x;
        float b = texelFetch(ranges, max(at - offset, 0), 0).x;
        float bend = a + b - 2.0 * own.x, out_by = float(i) / float(TAPS);
        float weight = exp(-2.0 * out_by * out_by) * (1.0 - smoothstep(0.5, 1.0, abs(bend) / (STEP * own.y)));
        unbroken *= float(a * b > 0.0);
        sum += unbroken * weight * bend;
        total += 2.0 * unbroken * weight;
    }
    colour = vec4(own.x + sum / total, own.y, 0.0, 1.0);
}
