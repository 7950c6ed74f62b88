uniform float opacity;

flat in vec4 colour_and_reach;
noperspective in float across;
out vec4 colour;

void main() {
    colour = vec4(colour_and_reach.rgb, opacity * clamp(colour_and_reach.a - abs(across), 0.0, 1.0));
}
