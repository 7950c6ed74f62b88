"""The finishes that bodies share."""

from sandbox.render.meshes import Paint

TRIM: Paint = (0.012, 0.012, 0.014, 0.1)
SHADOW: Paint = (0.004, 0.004, 0.005, 0.0)
RUBBER: Paint = (0.016, 0.016, 0.018, 0.06)
IRON: Paint = (0.045, 0.047, 0.052, 0.2)
ALLOY: Paint = (0.55, 0.57, 0.6, 0.7)
GLASS: Paint = (0.006, 0.012, 0.02, 1.5)
IVORY: Paint = (0.8, 0.8, 0.78, 0.8)
WOOD: Paint = (0.42, 0.24, 0.09, 0.0)
HEADLIGHT: Paint = (2.2, 2.2, 2.0, 0.6)
TAIL_LIGHT: Paint = (2.4, 0.03, 0.015, 0.6)
AMBER: Paint = (2.0, 0.55, 0.02, 0.6)


def shaded(paint: Paint, share: float, gloss: float | None = None) -> Paint:
    """Return a darker or lighter paint."""
    red, green, blue, own_gloss = paint
    return red * share, green * share, blue * share, own_gloss if gloss is None else gloss
