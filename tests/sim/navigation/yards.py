import sim
from sim.navigation import GraphParams
from tests.sim.character.grounds import add_block

YARD = GraphParams(low=(-10, -1, -10), high=(10, 8, 10))


def yard(*doors):
    """A wall along z = 0, with a doorway 2 m wide at each x."""
    scene = sim.Scene()
    scene.add_static(sim.Plane())
    ends = [-30, *(x + side for x in sorted(doors) for side in (-1, 1)), 30]
    for left, right in zip(ends[::2], ends[1::2], strict=True):
        add_block(scene, (left, 0, -0.15), (right, 3, 0.15))
    return scene


def add_crate(scene, x, z=0.0):
    return scene.add_dynamic(sim.Box((0.7, 0.7, 0.7)), position=(x, 0.7, z), mass=50)


def add_panel(scene, x):
    panel = scene.add_dynamic(sim.Box((0.95, 1.2, 0.1)), position=(x, 1.22, 0), mass=40)
    return panel, scene.add_joint(sim.Fixed(), None, panel, (x, 1.22, 0))
