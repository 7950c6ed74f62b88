import contextlib
import signal
import subprocess
import sys

import msgspec
import pytest
import zstandard

from sandbox.documents.files import SCENES, bundled_names
from sandbox.documents.scene_file import load_scene
from sandbox.errors import InputError
from sandbox.timeline.network.greeting import document_from, greeting_of, networked
from sandbox.timeline.network.joined import Joined
from sandbox.timeline.run import Run
from sim import RemoveActor
from sim.network import quic
from tests.places import ROOT
from tests.sandbox.timeline.test_history import take_over
from tests.sim.network.test_sockets import soon


@contextlib.contextmanager
def serving(*arguments):
    """Yield the words after ``jounce join``, and afterwards hold what it said."""
    command = [sys.executable, "-m", "sandbox", "serve", "--port", "0", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=ROOT, text=True, **pipes) as process:
        try:
            yield (words := process.stdout.readline().split()[2:])
        finally:
            process.send_signal(signal.SIGTERM)
            try:
                words[:] = [process.communicate(timeout=60)[1], process.returncode]
            finally:
                process.kill()


def test_a_client_joins_with_a_token_and_both_recordings_verify(jounce, tmp_path):
    with serving("derby", "--token", "--record", tmp_path / "server.mcap") as words:
        status, _, err = jounce("join", words[0], "--seconds", 1)
        assert status == 1 and "needs a join token" in err
        bad_link = "--delay", 0.1, "--loss", 0.05
        status, out, _ = jounce("join", *words, *bad_link, "--seconds", 3, "--record", "own.mcap")
        assert status == 0 and "kbit/s" in out
    assert "has joined" in words[0] and "Traceback" not in words[0] and words[1] == 0
    assert jounce("verify", "own.mcap")[0] == jounce("verify", "server.mcap")[0] == 0


def test_a_joined_run_drives_asks_for_resets_and_can_go_on_alone():
    with serving("derby", "--set", "vehicles.*.script=[]") as (address,):
        channel, welcome = quic.join(port=int(address.split(":")[1]))
        run = Run(document_from(welcome.greeting, address))
        with contextlib.closing(source := Joined(run, channel, welcome)):

            def heard_z():
                heard = source.latest.table("server_bodies")
                return heard["position"][heard["id"] == source.player.id, 2].sum()

            source.start()
            source.hold({"forward"})
            assert soon(lambda: -13 < heard_z() < 0)
            source.hold(set())
            source.reset(everything=False)
            assert soon(lambda: heard_z() < -15.5)
            assert source.submit(RemoveActor(2)) is None and "server owns" in source.notices[-1]
            take_over(source, 30)
            assert soon(lambda: channel.closed) and source.submit(RemoveActor(2))


@pytest.mark.parametrize(
    ("arguments", "word"),
    [
        (("serve", "pyramid"), "no vehicle"),
        (("join", "127.0.0.1:none"), "HOST:PORT"),
        (("join", "127.0.0.1", "--loss", 5), "--loss"),
        (("join", "127.0.0.1", "--token", "abc"), "40 digits"),
    ],
)
def test_mistakes_are_told_in_words(jounce, arguments, word):
    status, _, err = jounce(*arguments)
    assert status == 1 and word in err


def test_a_port_that_is_taken_is_told_in_words(jounce):
    with quic.Listener(port=0) as other:
        status, _, err = jounce("serve", "derby", "--port", other.port)
    assert status == 1 and "cannot listen" in err


@pytest.mark.parametrize("name", bundled_names(SCENES))
def test_a_scene_comes_whole_through_a_greeting(name):
    if (document := load_scene(name)).vehicles:
        document = networked(document, name)
        assert document_from(greeting_of(document, name), "server") == document
    else:
        with pytest.raises(InputError, match="no vehicle"):
            networked(document, name)


@pytest.mark.parametrize(
    "data", [b"", b"\xc1", {"rate": -1}, {"vehicles": [{"vehicle": "a.toml"}]}]
)
def test_a_bad_greeting_is_refused(data):
    packed = data if isinstance(data, bytes) else msgspec.msgpack.encode(data)
    for greeting in packed, zstandard.compress(packed):
        with pytest.raises(InputError, match=r"^server: "):
            document_from(greeting, "server")
