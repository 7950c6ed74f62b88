"""The colours of overlays and plots. After Okabe and Ito, they stay apart for colour-blind eyes."""

from sandbox.render.arrays import rgb

SKY_BLUE, ORANGE, GREEN = rgb("#56b4e9"), rgb("#f0a818"), rgb("#1fd1a0")
YELLOW, VERMILLION, PURPLE = rgb("#f0e442"), rgb("#ff5a1f"), rgb("#ee8fc6")
WHITE, GREY = rgb("#f2f2f2"), rgb("#8d96a5")
GHOST_COLOURS = (ORANGE, GREEN, PURPLE, YELLOW, VERMILLION, WHITE)  # The original is sky blue.
