"""What every server and every client of the sandbox has."""

from sandbox.documents.cast import PlacedMember, train_of
from sandbox.documents.toml_files import as_base
from sandbox.timeline.run import Run
from sim.network import Client, NoteNetwork, Server, SyncParams
from sim.network.server import Door
from sim.vehicle import Restart, vehicle_of


def network_of(run: Run) -> PlacedMember:
    """Return the one network of a run's cast."""
    return run.cast.members_of("networks")[0]


def sync_params(run: Run) -> SyncParams:
    """Return its parameters as they are now tuned, without the link."""
    return as_base(run.tuning.member_params(network_of(run)), SyncParams)


def note(run: Run, client: Client) -> None:
    """Put what a client has just heard where frames and recordings have it."""
    if len(client.heard):
        edit = NoteNetwork(network_of(run).id, client.report, client.sightings, (*client.claimed,))
        run.scene.apply(edit)


def server_for(run: Run, door: Door | None = None, greeting: bytes = b"") -> Server:
    """Return a server whose seats are the vehicles that are not towed, in their order."""
    leaders = {it.id: it for it in run.cast.vehicles if not it.leader}

    def restart(vehicle: int) -> None:
        for unit in train_of(run.cast, leaders[vehicle]):
            run.scene.apply(Restart(unit.id, unit.start))

    seats = [vehicle_of(run.scene, it) for it in leaders]
    rate = run.document.rate
    return Server(
        run.scene,
        seats,
        sync_params(run),
        rate=rate,
        door=door,
        greeting=greeting,
        on_restart=restart,
    )


def step_served(run: Run, server: Server) -> None:
    """Take a step after an exchange. A vehicle that a client has had loses its script."""
    for vehicle in server.players:
        run.end_script(vehicle)
    run.advance()
