import contextlib
import json
import socket
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

from sim.network import JoinError, Server, quic
from sim.vehicle import vehicle_of
from tests.places import ROOT
from tests.sim.network.sessions import field


@pytest.fixture
def start():
    """Starts the sides in processes of their own, and ends them afterwards."""
    with contextlib.ExitStack() as stack:

        def started(*arguments):
            command = [sys.executable, "-m", "tests.sim.network.far_side", *map(str, arguments)]
            process = stack.enter_context(
                subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE)
            )
            stack.callback(process.kill)
            stack.callback((watchdog := threading.Timer(240, process.kill)).cancel)
            watchdog.start()
            return lambda: json.loads(process.stdout.readline())

        yield started


@pytest.mark.parametrize("scheme", ["prediction", "authority"])
def test_two_clients_drive_with_delay_and_loss_and_all_end_alike(start, scheme):
    server = start("serve", "crates", scheme)
    port = server()["port"]
    clients = [start("drive", "crates", port, 10) for _ in range(2)]
    truth, ends = server(), sorted((it() for it in clients), key=lambda it: it["car"])
    assert [it["car"] for it in ends] == [2, 3] and not truth["dropped"]
    assert ends[1]["snaps"] == 0 and truth["positions"][2][2] > 60
    assert max(it[2] for it in truth["positions"][3:]) > 14
    for end in ends:
        assert (
            np.linalg.norm(np.subtract(end["positions"], truth["positions"]), axis=1).max() < 0.01
        )


def test_five_hundred_bodies_fit_the_budget_with_all_headers(start):
    server = start("serve", "tumblers", "prediction")
    assert start("count", "tumblers", server()["port"], 15)()["least_rate"] >= 3
    assert 200 < server()["kilobits"] <= 256


@contextlib.contextmanager
def served(**listening):
    scene, done = field(), threading.Event()
    with quic.Listener(port=0, **listening) as door:
        server = Server(scene, [vehicle_of(scene, 2)], door=door, greeting=bytes(300_000))

        def work():
            while not done.wait(0.01):
                server.exchange()

        (thread := threading.Thread(target=work)).start()
        try:
            yield door, server
        finally:
            done.set()
            thread.join()


def soon(condition):
    end = time.monotonic() + 30
    while not condition() and time.monotonic() < end:
        time.sleep(0.01)
    return condition()


def test_it_listens_on_loopback_with_no_token_and_ignores_what_is_not_quic():
    with served() as (door, _), socket.socket(type=socket.SOCK_DGRAM) as stray:
        assert (door.host, door.token) == ("127.0.0.1", "")
        for size in 0, 7, 1300, 9000:
            stray.sendto(np.random.default_rng(size).bytes(size), ("127.0.0.1", door.port))
        channel, welcome = quic.join(port=door.port)
        channel.close()
    assert (welcome.vehicle, len(welcome.greeting)) == (2, 300_000)


def test_off_loopback_it_needs_its_token(monkeypatch):
    assert quic.is_loopback("127.0.0.9") and quic.is_loopback("::1")
    assert not any(map(quic.is_loopback, ["0.0.0.0", "::", "192.0.2.1"]))
    with monkeypatch.context() as patch, contextlib.ExitStack() as stack:
        patch.setattr(quic, "is_loopback", lambda _: False)
        door, _ = stack.enter_context(served())
        patch.undo()
        for token, word in (
            ("", "needs a join token"),
            ("0" * 20 + door.token[20:], "is wrong"),
            (door.token[:20] + "0" * 20, "not this server's"),
            ("abc", "40 digits"),
        ):
            with pytest.raises(JoinError, match=word):
                quic.join(port=door.port, token=token)
        quic.join(port=door.port, token=f" {door.token.upper()}\n")[0].close()


def test_a_client_that_vanishes_or_sends_too_much_loses_its_seat(monkeypatch):
    monkeypatch.setattr(quic, "IDLE_TIME", 1.0)
    with served() as (door, server):
        channel, _ = quic.join(port=door.port)
        channel.tell(bytes(5000))
        assert soon(lambda: not server.players and "too long" in channel.closed)
        channel.close()
        channel, _ = quic.join(port=door.port)
        assert server.players == [2]
        channel._thread.stop()  # With no goodbye.
        assert soon(lambda: not server.players)


def test_with_no_server_joining_fails_in_words():
    with socket.socket(type=socket.SOCK_DGRAM) as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(JoinError, match="no server answers"):
            quic.join(port=deaf.getsockname()[1], timeout=0.3)
