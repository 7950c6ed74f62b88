"""Adding, placing and deleting actors, as steps that can be undone."""

from typing import Annotated, Any

from msgspec.structs import replace

from sandbox.documents.changes import dressed
from sandbox.documents.scene_file import Prop
from sandbox.timeline.handwork import Bearing, Bring, Discard, Put
from sandbox.ui.desk import Desk
from sandbox.ui.tuner import Step
from sim import RemoveActor
from sim.parameters.declare import Params, Rotation, Vector, about, require_unit_length
from sim.parameters.validation import changed


class Placing(Params, frozen=True):
    """A bearing as the user types it."""

    position: Annotated[Vector, about("m", "The origin of its frame.")]
    rotation: Annotated[Rotation, about("", "The rotation of its frame.")]
    velocity: Annotated[Vector, about("m/s", "That of its centre of mass.")]
    spin: Annotated[Vector, about("rad/s", "Its angular velocity, in the world.")]

    def __post_init__(self) -> None:
        require_unit_length("rotation", self.rotation)


def bearing_of(row: Any) -> Bearing:
    """Return the pose and the motion in one row of a frame's actors."""
    position, rotation, velocity, spin = (
        tuple(row[it].tolist()) for it in ("position", "rotation", "velocity", "spin")
    )
    return Bearing((position, rotation), velocity, spin)


def placing_of(desk: Desk, actor: int) -> Placing:
    """Return an actor's in the frame on show."""
    now = bearing_of(desk.frame.actors[desk.frame.rows(actor)])
    return Placing(*now.pose, now.velocity, now.spin)


def place(desk: Desk, actor: int, path: str, value: Any) -> None:
    """Change one part of an actor's ``Placing``, or raise ParameterError."""
    before = placing_of(desk, actor)
    do, undo = (
        Put(((actor, Bearing((it.position, it.rotation), it.velocity, it.spin)),))
        for it in (changed(before, path, value), before)
    )
    desk.tuner.perform(Step(actor, f"its {path}", do, undo))


def bring(desk: Desk, prop: Prop, kind: str) -> None:
    """Add an actor. Its id is not one that a step still to be undone could name."""
    actor = desk.tuner.last_id = max(desk.stage.next_id, desk.tuner.last_id + 1)
    named = replace(prop, name=f"{kind}_{actor}")
    desk.tuner.perform(Step(actor, "the actors", Bring(named, actor), Discard(actor)))


def delete_selection(desk: Desk) -> None:
    """Remove the selected actor with its joints. Undoing it puts all back as it now is."""
    stage, frame, actor = desk.stage, desk.frame, desk.selected
    if not (placed := stage.actor(actor)):
        desk.source.submit(RemoveActor(actor))  # It is a vehicle, and the refusal says why.
        return
    ties = tuple(
        (it, stage.tie(it), bool(frame.joints["broken"][frame.rows(it, "joints")]))
        for it in stage.joints_of(actor)
    )
    bearing = bearing_of(frame.actors[frame.rows(actor)])
    back = Bring(dressed(placed.spec, placed.prop), actor, bearing, ties)
    desk.tuner.last_id = max(desk.tuner.last_id, stage.next_id - 1)
    desk.tuner.perform(Step(actor, "the actors", Discard(actor), back))
    desk.selected = 0


def joined_to(desk: Desk, actor: int) -> list[int]:
    """Return an actor with all that whole joints link it to, or alone if any is not dynamic."""
    stage, neighbours = desk.stage, dict[int, list[int]]()
    whole = desk.frame.joints["broken"][: len(stage.joints)] == 0.0
    for first, second in stage.joint_ends[whole].tolist():
        neighbours.setdefault(first, []).append(second)
        neighbours.setdefault(second, []).append(first)
    found, waiting = {actor}, [actor]
    while waiting:
        if not (member := waiting.pop()) or stage.motions[stage.rows(member)] != "dynamic":
            return [actor]
        waiting += (new := set(neighbours.get(member, ())) - found)
        found |= new
    return sorted(found)
