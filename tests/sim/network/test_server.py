import numpy as np
import pytest

from sim.network import JoinError, await_welcome, say_hello
from sim.network.messages import AskRestart, Hello, message_bytes
from sim.network.packets import Inputs, inputs_bytes
from sim.network.states import STATE
from sim.vehicle import Commands, vehicle_of
from tests.sim.network.sessions import DT, Session, gaps

NO_CLAIMS = np.zeros(0, STATE)


def deliver(session, link):
    link.advance(DT)
    session.run(DT)
    link.advance(DT)


def seated(session):
    link = session.connect()
    say_hello(link.ends[0])
    deliver(session, link)
    return link, await_welcome(link.ends[0], 0)


def test_bad_packets_are_counted_and_disturb_nobody():
    session = Session()
    client, (link, _) = session.join(), seated(session)
    for packet in b"", b"\1" * 40, bytes(5000):
        link.ends[0].send(packet)
    link.ends[0].tell(b"\xc1")
    link.ends[0].tell(message_bytes(Hello(1)))
    deliver(session, link)
    assert session.server.dropped == {"malformed": 4, "oversized": 1}
    for _ in range(1000):
        link.ends[0].send(
            inputs_bytes(Inputs(0, 2**32 - 1, 2**32 - 1, 0, (Commands(),), NO_CLAIMS))
        )
    deliver(session, link)
    assert session.server.dropped["too frequent"] >= 880
    session.run(3)
    assert gaps(session.scene, client.scene).max() < 0.01


@pytest.mark.parametrize("scheme", ["prediction", "authority"])
def test_a_client_commands_only_its_own_car(scheme):
    session = Session(scheme=scheme)
    (link, welcome), alone = seated(session), Session()
    claims = np.zeros(2, STATE)
    claims["id"], claims["rotation"], claims["velocity"] = (3, 1), (0, 0, 0, 1), (0, 0, 5)
    claims["position"] = (6, 0.6, 0.3)
    for _ in range(120):
        inputs = Inputs(0, session.server.tick, 0, 0, (Commands(throttle=1),), claims)
        link.ends[0].send(inputs_bytes(inputs))
        deliver(session, link)
    alone.run(121 * DT)
    assert welcome.vehicle == 2 and session.scene.actor(2).position.z > 3
    assert session.scene.actor(3).position == alone.scene.actor(3).position


def test_seats_are_limited_and_one_that_is_left_is_parked_and_given_again():
    session = Session()
    first, _ = session.join(), session.join()
    with pytest.raises(JoinError, match="every vehicle is taken"):
        seated(session)
    session.run(2, lambda it, _: it.car.drive(throttle=1))
    first.close()
    session.run(0.1)
    assert session.server.players == [3]
    assert vehicle_of(session.scene, 2).commands.brake == 1
    assert session.join().car.id == 2


def test_a_connection_that_says_nothing_or_is_of_another_version_is_closed():
    session = Session()
    silent, old = session.connect(), session.connect()
    silent.ends[0].send(inputs_bytes(Inputs(0, 0, 0, 0, (Commands(throttle=1),), NO_CLAIMS)))
    old.ends[0].tell(message_bytes(Hello(0)))
    old.advance(0)
    deliver(session, silent)
    session.run(6)
    assert "hello" in silent.ends[0].closed and "version" in old.ends[0].closed
    assert not session.server.players


def test_a_restart_is_granted_at_most_once_a_second():
    session = Session()
    link, _ = seated(session)
    for _ in range(90):
        link.ends[0].tell(message_bytes(AskRestart()))
        deliver(session, link)
    assert session.restarts == [2, 2]
