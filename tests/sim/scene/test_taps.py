import sim
from sim.scene.taps import counts

BOX = sim.Box((0.5, 0.5, 0.5))


def test_counts_are_those_of_a_scene_built_to_have_them():
    scene = sim.Scene()
    scene.add_static(sim.Plane())
    for x, height in (0, 3), (5, 2), (10, 1):
        for level in range(height):
            scene.add_dynamic(BOX, position=(x, 0.5 + level, 0))
    flying = [scene.add_dynamic(BOX, position=(x, 1000, 0)) for x in (0, 5, 10)]
    joint = scene.add_joint(sim.Fixed(), flying[0], flying[1], (2, 1000, 0))
    scene.step(1 / 60, 3)
    before = scene.state_hash()
    built = {"bodies": 10, "awake": 9, "pairs": 6, "contacts": 24, "joints": 1, "islands": 5}
    assert (counts(scene), scene.state_hash()) == (built, before)
    scene.apply(sim.RemoveJoint(joint.id))
    scene.step(1 / 60, 120)  # The stacks sleep.
    assert counts(scene) == built | {"awake": 3, "contacts": 0, "joints": 0, "islands": 3}
