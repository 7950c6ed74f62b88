import numpy as np
import pytest

import sim
from sim.cloth import ClothParams, Drum, Metal, Pin, Rectangle, add_cloth, cloth_of
from sim.fluid import Emitter, FluidParams, add_fluid, fluid_of
from sim.vehicle import Start, add_vehicle, vehicle_of
from tests.sim.network.sessions import CRATE, Session, gaps, stop


def test_a_late_joiner_learns_of_all_that_has_happened():
    def furnish(scene):
        scene.add_dynamic(CRATE, position=(0, 0.4, 9))
        hung = scene.add_dynamic(CRATE, position=(3, 3, 9))
        scene.add_joint(sim.Fixed(), None, hung, (3, 3, 9), break_force=1e5)

    session = Session(furnish)
    session.scene.actor(4).remove()
    session.scene.actor(5).apply_impulse((0, -1e5, 0))
    session.scene.add_dynamic(CRATE, position=(-4, 2, 9))
    session.run(1)
    session.scene.add_dynamic(CRATE, position=(-8, 2, 9)).remove()
    session.run(3)
    client = session.join()
    client.scene.add_dynamic(sim.Sphere(0.05), position=(50, 1, 0))  # It takes the next id.
    session.run(3)
    assert client.scene.joint(6).broken and client.report.snaps == 0
    ours, theirs = (it.read_actors() for it in (session.scene, client.scene))
    ours, theirs = (it[it["id"].argsort()] for it in (ours, theirs[theirs["id"] != 7]))
    assert theirs["id"].tolist() == [1, 2, 3, 5, 8]
    assert theirs["position"] == pytest.approx(ours["position"], abs=0.01)


def test_moving_actors_come_and_go_and_leave_no_facts_behind_and_debris_stays_local():
    session, made = Session(), []
    client = session.join()
    for i in range(12):
        made.append(session.scene.add_dynamic(CRATE, position=(-3 - i, 2, 9)))
        session.scene.add_dynamic(sim.Sphere(0.04), position=(0, 1, 20 + i))
        if i % 3 == 2:
            made.pop(0).remove()
        session.run(0.5)
    session.run(3)
    assert len(session.server.chronicle.facts) == 8 + 1
    assert len(client.scene.read_actors()) == 3 + 8
    for actor in made:
        copy = client.scene.actor(client.follower.local_id(actor.id))
        assert copy.position == pytest.approx(actor.position, abs=0.01)


def test_a_vehicle_that_is_added_on_every_side_is_synchronised():
    session = Session()
    client = session.join()
    session.run(1)
    for scene in session.scene, client.scene:
        add_vehicle(scene, vehicle_of(scene, 2).params, Start((-6, 0.55, 0)))
    vehicle_of(session.scene, 4).drive(throttle=0.5)
    session.run(3)
    stop(vehicle_of(session.scene, 4))
    session.run_to_rest()
    session.run(2)
    assert session.scene.actor(4).position.z > 5 and gaps(session.scene, client.scene).max() < 0.01


def test_a_joint_that_breaks_only_on_the_client_is_mended():
    def furnish(scene):
        hung = scene.add_dynamic(CRATE, position=(3, 3, 9))
        scene.add_joint(sim.Fixed(), None, hung, (3, 3, 9))

    session = Session(furnish)
    client = session.join()
    session.run(1)
    client.scene.apply(sim.BreakJoint(5))
    session.run(4)
    assert not client.scene.joint(5).broken
    assert gaps(session.scene, client.scene).max() < 0.01


def test_emitters_follow_the_server_and_particles_stay_local():
    spray = FluidParams(kind="spray", emitters=(Emitter(position=(0, 3, 9), enabled=False),))
    session = Session(lambda it: add_fluid(it, spray))
    client = session.join()
    session.run(1)
    fluid_of(session.scene, 4).change("emitters.0.enabled", True)
    session.run(1)
    assert fluid_of(client.scene, 4).params == fluid_of(session.scene, 4).params
    assert (
        0
        < fluid_of(client.scene, 4).read()["particles"]
        < fluid_of(session.scene, 4).read()["particles"]
    )


def test_cloth_tears_as_the_servers_does():
    def furnish(scene):
        paper = ClothParams(density=0.3, stretch=4000, shear=1000, thickness=0.1, tear_strain=0.15)
        pins = [Pin(high=(-2, 2, 1)), Pin(low=(2, -2, -1)), Pin(low=(-2, 1, -1))]
        add_cloth(scene, Rectangle((4, 2), (21, 11)), paper, position=(0, 1.1, 12), pins=pins)

    session = Session(furnish)
    early = session.join()
    session.run(5, lambda it, _: it.car.drive(throttle=0.8))
    late = session.join()
    session.run(5, lambda it, _: stop(it.car))
    original = cloth_of(session.scene, 4)
    assert original.read()["splits"] > 5
    for client in early, late:
        assert np.array_equal(cloth_of(client.scene, 4).triangles, original.triangles)
        assert cloth_of(client.scene, 4).masses == pytest.approx(original.masses, rel=1e-4)
    original.restart()
    session.run(1)
    assert cloth_of(early.scene, 4).read()["splits"] == 0
    early.close(), early.close()
    early.scene.add_dynamic(CRATE, position=(0, 1, 10), velocity=(0, 0, 15))
    early.scene.step(1 / 60, 60)
    assert cloth_of(early.scene, 4).read()["splits"] > 0


def test_metal_is_dented_as_the_servers_is():
    def furnish(scene):
        metal = Metal(enabled=True, yield_strain=0.03, yield_curvature=2)
        tin = ClothParams(
            density=8, stretch=1e5, shear=4e4, bend=10, bending="dihedral", damping=8, metal=metal
        )
        add_cloth(scene, Drum(0.3, 0.9, 12), tin, position=(0, 0.47, 9))

    session = Session(furnish)
    whole = cloth_of(session.scene, 4).positions
    weight = session.scene.add_dynamic(sim.Sphere(0.19), position=(0, 3, 9), mass=60)
    session.run(1.5)
    weight.remove()
    client = session.join()
    session.run(8)
    ours, theirs = (cloth_of(it, 4) for it in (session.scene, client.scene))
    assert abs(ours.positions - whole).max() > 0.1
    assert abs(ours.positions - theirs.positions).max() < 0.01
    theirs.change("friction", 0.6)  # It wakes, and keeps its dents.
    session.run(2)
    assert abs(ours.positions - theirs.positions).max() < 0.01
