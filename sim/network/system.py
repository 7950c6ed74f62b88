"""Keeps what a client last reported and heard, for frames to show. It has no stages."""

from typing import Annotated, Any, ClassVar

import numpy as np
import numpy.typing as npt

from sim.jit import Record, Table
from sim.maths.rotation import Quat, Transform
from sim.maths.vector import Vec3
from sim.network import shifting as shifting  # So that ``precompile`` includes its kernel.
from sim.network.edits import AddNetwork, NoteNetwork, Report
from sim.network.params import NetworkParams
from sim.parameters.channels import channels_of, read_floats
from sim.parameters.declare import about
from sim.scene.core import Core
from sim.scene.members import MemberSystem


class _Standing(Record):
    id: Annotated[int, about("", "Its id.")]
    report: Report


class _Heard(Record):
    id: Annotated[int, about("", "The id of an actor that is synchronised.")]
    position: Annotated[Vec3, about("m", "The origin of its frame, as the server last told.")]
    rotation: Annotated[Quat, about("", "The rotation of its frame, likewise.")]
    step: Annotated[int, about("", "The step at which that was heard.")]
    claimed: Annotated[bool, about("", "Whether the client has authority over it.")]


class _Notes(Record):
    networks: Table[_Standing]  # One or none.
    bodies: Table[_Heard]


class NetworkSystem(MemberSystem):
    """Its parameters are for a server and a client to read."""

    TABLES: ClassVar = {"networks": channels_of(_Standing), "server_bodies": channels_of(_Heard)}
    root: _Notes

    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self.root = _Notes()

    def readings(self) -> dict[str, npt.NDArray[Any]]:
        return {
            "networks": read_floats(self.root.networks, _Standing),
            "server_bodies": read_floats(self.root.bodies, _Heard),
        }

    def build(self, member: int, making: AddNetwork) -> None:
        self.root.networks[self.root.networks.add()].id = member

    def retune(self, member: int, params: NetworkParams) -> None:
        pass

    def restart(self, member: int) -> None:
        self.root.networks[0].report = Report()
        self.root.bodies.assign(b"")

    def remove(self, member: int) -> None:
        self.restart(member)
        self.root.networks.delete(0)

    def forget_actor(self, actor: int) -> None:
        for row in np.flatnonzero(self.root.bodies.array["id"] == actor).tolist():
            self.root.bodies.delete(row)

    def note(self, note: NoteNetwork) -> None:
        """Take a client's report."""
        world, bodies = self.core.world, self.root.bodies
        self.root.networks[0].report = note.report
        rows = {actor: row for row, actor in enumerate(bodies.array["id"].tolist())}
        for it in (it for it in note.sightings if it.actor in self.core.rows):
            if it.actor not in rows:
                rows[it.actor] = bodies.add()
            pose = Transform(Vec3(*it.position), Quat(*it.rotation))
            heard = bodies[rows[it.actor]]
            heard.position, heard.rotation = (
                pose * world.bodies[self.core.rows[it.actor]].actor_frame
            )
            heard.id, heard.step = it.actor, world.steps
        bodies.array["claimed"] = np.isin(bodies.array["id"], note.claimed)
