from collections import Counter

import numpy as np
import pytest

import sim
from sim.network import LinkParams, Rehearsal
from sim.vehicle import vehicle_of
from tests.sim.network.sessions import (
    BAD,
    CRATE,
    DT,
    Session,
    crates,
    field,
    gaps,
    stop,
    tumblers,
    weave,
)

SCHEMES = ["prediction", "authority"]


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("link", [BAD, LinkParams(delay=0.25, jitter=0.08, loss=0.3)])
def test_a_freely_driven_car_never_snaps(scheme, link):
    session, errors = Session(scheme=scheme), []
    client = session.join(link)
    session.run(30, lambda it, time: (weave(it.car, time), errors.append(it.report.car_error)))
    assert abs(client.car.read()["speed"]) > 20
    assert client.report.car_snaps == 0
    assert max(errors) < 0.25 and np.median(errors) < 0.01


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("seed", range(3))
def test_all_sides_agree_two_seconds_after_a_crash_has_come_to_rest(scheme, seed):
    session = Session(crates, scheme=scheme)
    clients = [session.join(LinkParams(delay=0.1, jitter=0.01 * it, loss=0.05)) for it in (1, 2)]

    def charge(client, time):
        client.car.drive(throttle=0.6 + 0.1 * seed, steer=-0.17 * (client.car.id == 3) * (time > 1))

    session.run(4.5, charge)
    session.run_to_rest()
    session.run(2, lambda it, _: stop(it.car))
    assert np.sort(gaps(session.scene, field(crates)))[-8] > 1
    for client in clients:
        assert gaps(session.scene, client.scene).max() < 0.01


@pytest.mark.parametrize(("push", "snaps"), [(0.3, 0), (3.0, 1)])
def test_a_small_error_fades_and_a_large_one_snaps(push, snaps):
    session, places = Session(lambda it: it.add_dynamic(CRATE, position=(0, 0.4, 9))), []
    client = session.join()
    session.run(2)
    session.scene.actor(4).set_pose((push, 0.4, 9))
    session.run(2, lambda it, _: places.append(it.scene.actor(4).position.x))
    assert client.report.snaps == snaps
    assert places[-1] == pytest.approx(push, abs=2e-3)
    assert max(places) < 1.05 * push
    assert (np.diff(places).max() > 0.25 * push) == bool(snaps)


def test_five_hundred_moving_bodies_fit_the_budget_and_near_ones_come_more_often():
    for budget in 256, 512:
        session, counts = Session(tumblers, budget=budget), Counter()
        client = session.join()
        session.run(3)
        before = session.guests[client][0].ends[1].sent
        session.run(10, lambda it, _, counts=counts: counts.update(it.heard["id"].tolist()))
        assert (session.guests[client][0].ends[1].sent - before) * 8 / 10 <= budget * 1001
        assert min(counts[it] for it in range(4, 504)) >= 30
        assert client.report.snaps == 0
    by_distance = np.linalg.norm(session.scene.read_actors()["position"][3:], axis=1).argsort() + 4
    near, far = (
        np.mean([counts[it] for it in ids]) for ids in (by_distance[:20], by_distance[-20:])
    )
    assert near > 1.5 * far


def test_debris_and_what_rests_are_not_sent():
    def furnish(scene):
        scene.add_dynamic(sim.Sphere(0.1), position=(0, 0.1, 9), velocity=(3, 0, 0))
        scene.add_dynamic(CRATE, position=(0, 0.4, 12))

    session, early, late = Session(furnish), set(), set()
    session.join()
    session.run(3, lambda it, _: early.update(it.heard["id"].tolist()))
    session.run(3, lambda it, _: late.update(it.heard["id"].tolist()))
    assert early == {2, 3, 5} and not late & {4, 5}


def test_a_kinematic_body_follows_the_server():
    session = Session(lambda it: it.add_kinematic(CRATE, position=(0, 5, 0)))
    client = session.join()
    for _ in range(240):
        session.scene.actor(4).move_to((3 * (session.server.tick + 1) * DT, 5, 0))
        session.run(DT)
    assert client.scene.actor(4).position.x == pytest.approx(3 * client.tick * DT, abs=0.01)
    session.run(2)
    assert gaps(session.scene, client.scene)[3] < 1e-3


def test_a_client_has_authority_over_what_it_pushes_until_it_is_overruled():
    def furnish(scene):
        scene.add_dynamic(CRATE, position=(0, 0.4, 4), mass=15)

    session = Session(furnish, scheme="authority")
    client = session.join()
    client.scene.actor(4).change("mass", 150)  # So that the two would differ.
    session.run(4, lambda it, _: it.car.drive(throttle=0.3))
    assert session.server.owners == {2: 2, 4: 2} and client.claimed == [2, 4]
    assert client.report.error < 1e-3 and client.report.overruled == 0
    session.server.overrule(session.scene.actor(4))
    session.run(0.5)
    assert 4 not in session.server.owners and 4 not in client.claimed
    assert client.report.overruled == 1


def test_a_claim_to_have_jumped_is_overruled():
    session = Session(scheme="authority")
    client = session.join()
    session.run(2, lambda it, _: it.car.drive(throttle=0.1))
    client.car.set_pose((40, 0.6, 0))
    session.run(2)
    assert abs(session.scene.actor(2).position.x) < 0.1 and abs(client.car.position.x) < 0.1


def test_a_client_that_stalls_catches_up():
    session = Session()
    client = session.join()
    session.run(3, lambda it, _: it.car.drive(throttle=0.5))
    guest = session.guests.pop(client)
    for _ in range(180):
        session.run(DT)
        guest[0].advance(DT)
    assert vehicle_of(session.scene, 2).commands.handbrake == 1
    session.guests[client] = guest
    session.run_to_rest()
    session.run(2, lambda it, _: stop(it.car))
    assert gaps(session.scene, client.scene).max() < 0.01
    assert 0 < client.tick - session.server.tick < 15


def test_steps_of_another_length_are_refused():
    rehearsal = Rehearsal(Session().server, scene := field(), BAD)
    rehearsal.exchange()
    scene.step(DT / 2)
    with pytest.raises(sim.ParameterError, match="60 Hz"):
        rehearsal.exchange()


def test_a_rehearsal_begins_in_step():
    session = Session(crates)
    rehearsal = Rehearsal(session.server, scene := field(crates), BAD)
    for _ in range(300):
        rehearsal.client.car.drive(throttle=0.7)
        rehearsal.exchange()
        scene.step(DT)
    assert rehearsal.client.tick == 300 and 280 < session.server.tick < 295
    assert rehearsal.client.report.car_snaps == 0
    assert session.scene.actor(2).position.z > 12
