"""``jounce serve``."""

import contextlib
import signal
import time
from collections.abc import Iterator
from signal import SIGTERM
from typing import TYPE_CHECKING, Annotated

import typer

from sandbox.cli import options
from sandbox.errors import InputError

if TYPE_CHECKING:
    from sandbox.timeline.run import Run
    from sim.network import Server

_MOST_BEHIND = 1.0  # s; time that is lost beyond this is not made up.


def serve(
    scene: options.Scene,
    host: Annotated[
        str,
        typer.Option(
            metavar="ADDRESS", help="Where to listen. Off loopback, clients need a token."
        ),
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The UDP port; 0 is any.")] = 47810,
    token: Annotated[bool, typer.Option("--token", help="Need a token on loopback too.")] = False,
    seconds: Annotated[float | None, typer.Option(help="Stop after so long.")] = None,
    overrides: options.Overrides = None,
    record: options.Record = None,
    force: options.Force = False,
    _: options.Plugins = None,
) -> None:
    """Run a scene with no window, for others to join. Each client drives one of its vehicles."""
    from sandbox.cli.prepare import compile_engine, prepare_scene, tell
    from sandbox.cli.sockets import quic
    from sandbox.timeline.network.greeting import greeting_of, networked
    from sandbox.timeline.network.sides import server_for
    from sandbox.timeline.recorder import Recorder
    from sandbox.timeline.run import Run

    options.refuse_overwriting([record], [scene], force)
    document = networked(prepare_scene(scene, None, None, overrides), scene)
    steps = (
        options.MAX_STEPS
        if seconds is None
        else options.steps_in(seconds, document.rate, "--seconds")
    )
    greeting = greeting_of(document, scene)
    try:
        listener = quic().Listener(host, port, token)
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error}") from None
    with listener, contextlib.ExitStack() as stack:
        compile_engine()
        run = Run(document)
        recorder = (
            stack.enter_context(contextlib.closing(Recorder(record, run))) if record else None
        )
        server = stack.enter_context(contextlib.closing(server_for(run, listener, greeting)))
        shown = {"0.0.0.0": "THIS-HOST", "::": "THIS-HOST"}.get(listener.host, listener.host)
        address = f"[{shown}]:{listener.port}" if ":" in shown else f"{shown}:{listener.port}"
        print(
            f"jounce join {address}" + f" --token {listener.token}" * bool(listener.token),
            flush=True,
        )
        tell(f"Serving {document.name}. Others join with the command above. Ctrl+C stops.")
        stack.callback(signal.signal, SIGTERM, signal.signal(SIGTERM, signal.default_int_handler))
        with contextlib.suppress(KeyboardInterrupt):
            for _step in _served(run, server, steps):
                if recorder:
                    recorder.add_frame(run.frame())
    dropped = ", ".join(f"{count:,} {why}" for why, count in server.dropped.items())
    tell(f"Stopped after {run.scene.time:.1f} s." + f" Packets dropped: {dropped}." * bool(dropped))


def _served(run: "Run", server: "Server", steps: int) -> Iterator[None]:
    """Take steps in real time, yield after each, and tell who comes and goes."""
    from sandbox.cli.prepare import tell
    from sandbox.timeline.network.sides import step_served

    due, players = time.perf_counter(), set[int]()
    for _ in range(steps):
        server.exchange()
        step_served(run, server)
        yield
        for vehicle in sorted(players.symmetric_difference(server.players)):
            tell(
                f"The client of vehicle {vehicle} has {'left' if vehicle in players else 'joined'}."
            )
        players, now = {*server.players}, time.perf_counter()
        due = max(due + run.dt, now - _MOST_BEHIND)
        time.sleep(max(due - now, 0.0))
