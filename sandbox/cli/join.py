"""``jounce join``."""

import contextlib
import time
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urlsplit

import typer

from sandbox.cli import options
from sandbox.errors import InputError

if TYPE_CHECKING:
    from sandbox.timeline.network.joined import Joined


def join(
    address: Annotated[
        str, typer.Argument(metavar="ADDRESS", help="HOST or HOST:PORT, as jounce serve prints it.")
    ],
    token: Annotated[
        str, typer.Option(envvar="JOUNCE_TOKEN", help="The server's join token, if it has one.")
    ] = "",
    delay: Annotated[float, typer.Option(metavar="S", help="Add a delay, each way.")] = 0.0,
    jitter: Annotated[float, typer.Option(metavar="S", help="Let that vary by so much.")] = 0.0,
    loss: Annotated[float, typer.Option(metavar="SHARE", help="Lose packets, from 0 to 1.")] = 0.0,
    seconds: Annotated[
        float | None,
        typer.Option(help="Open no window: drive the vehicle's script for so long, and report."),
    ] = None,
    record: options.Record = None,
    size: options.Size = None,
    force: options.Force = False,
    _: options.Plugins = None,
) -> None:
    """Drive in the scene of a server, which sends it."""
    import sim
    from sandbox.cli.prepare import compile_engine, tell
    from sandbox.cli.screens import open_window
    from sandbox.cli.sockets import quic
    from sandbox.documents.checks import check_names
    from sandbox.documents.files import blaming
    from sandbox.timeline.network.greeting import document_from
    from sandbox.timeline.network.joined import Joined
    from sandbox.timeline.recorder import Recorder
    from sandbox.timeline.run import Run
    from sim.jit.pool import Progress
    from sim.network import JoinError, LinkParams
    from sim.parameters.validation import validated

    sockets, pixels = quic(), options.parsed_size(size)
    options.refuse_overwriting([record], [], force)
    options.steps_in(seconds or 0.0, 1.0, "--seconds")
    try:
        link = validated(LinkParams(delay=delay, jitter=jitter, loss=loss), LinkParams)
    except sim.ParameterError as error:
        raise InputError(f"--{error}") from None
    host, port = _host_and_port(address, sockets.DEFAULT_PORT)
    try:
        channel, welcome = sockets.join(host, port, token, link if link != LinkParams() else None)
    except (JoinError, OSError) as error:
        raise InputError(f"{address}: {error}") from None

    with contextlib.closing(channel):
        document = document_from(welcome.greeting, address)
        with blaming(f"{address}: the server's scene"):
            check_names(document)

        def joined() -> Joined:
            run = Run(document)
            recorder = Recorder(record, run) if record else None
            return Joined(run, channel, welcome, recorder, driving=seconds is None)

        def load(progress: Progress) -> Joined:
            sim.precompile(progress)
            return joined()

        if seconds is not None:
            steps = options.steps_in(seconds, document.rate, "--seconds")
            compile_engine()
            _drive_by_script(joined(), steps, address)
        elif not open_window(pixels, load):
            raise InputError("there is no display; --seconds joins without a window")
    if record:
        tell(f"Recorded to {record}. To watch it: jounce replay {record}")


def _host_and_port(address: str, usual_port: int) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{address.strip()}")
        if parts.hostname and not parts.path:
            return parts.hostname, parts.port or usual_port
    except ValueError:
        pass
    raise InputError(f"{address}: write it as HOST, HOST:PORT or [IPV6]:PORT")


def _drive_by_script(source: "Joined", steps: int, address: str) -> None:
    client = source.client
    with contextlib.closing(source):
        source.start()
        while source.steps[-1] < steps and not (client.channel.closed or source.failure):
            time.sleep(0.01)
        problem = source.failure or client.channel.closed
    if problem:
        raise InputError(f"{address}: {problem}")
    report = client.report
    print(f"vehicle    {client.car.id}")
    print(f"snaps      {report.snaps}, of which its own {report.car_snaps}")
    print(f"error      {1e3 * report.error:.1f} mm")
    print(f"lag        {1e3 * report.lag:.0f} ms")
    print(f"bandwidth  {report.bandwidth:.0f} kbit/s, for {report.updates} states a second")
