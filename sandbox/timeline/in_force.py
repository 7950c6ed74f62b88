"""The document that a run would now be saved as, and the edits that take a run to another."""

from msgspec.structs import asdict, replace

from sandbox.documents.cast import PlacedMember, PlacedVehicle, train_of
from sandbox.documents.changes import UNCHANGED, Pose, Roster
from sandbox.documents.recasting import recast_document
from sandbox.documents.scene_file import SceneDocument
from sandbox.documents.seats import seated, split_alike, with_seated
from sandbox.documents.toml_files import as_base
from sandbox.documents.vehicle_file import VehicleDocument
from sandbox.timeline.frame import Frame, Tuning
from sandbox.timeline.source import Source
from sim import Configure, Edit
from sim.parameters.declare import Params
from sim.parameters.validation import plain
from sim.scene.members import TuneMember
from sim.vehicle import Start, Tune, VehicleParams


def latest_frame(source: Source) -> Frame:
    """Return the frame that has every edit, whichever is on show."""
    return source.frame(source.steps[-1])


def leaders_of(source: Source) -> list[PlacedVehicle]:
    """Return the vehicle in each seat."""
    return [it for it in source.cast.vehicles if not it.leader]


def player_seat(source: Source) -> int:
    """Return the seat of the user's vehicle."""
    assert source.player
    return [it.id for it in leaders_of(source)].index(source.player.id)


class InForce:
    """Gives a source's document with the edits of a tuning. Nothing in it has moved."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._recast = (UNCHANGED, dict[int, Pose]()), source.document  # It is slow to make.

    def scene(self, tuning: Tuning) -> SceneDocument:
        source, key = self._source, (tuning.changes, tuning.places)
        if key != self._recast[0]:
            roster = Roster(source.cast, tuning.changes)
            self._recast = key, recast_document(source.document, roster, tuning.places)
        scene, vehicles = self._recast[1], {}
        for seat, (leader, document) in enumerate(
            zip(leaders_of(source), seated(scene), strict=True)
        ):
            train = train_of(source.cast, leader)
            if any(it.id in tuning.vehicles for it in train):
                vehicles[seat] = _tuned(document, [*map(tuning.params_of, train)])
        for member in source.cast.members:
            scene = _with_params(scene, member, tuning.member_params(member))
        return replace(with_seated(scene, vehicles), settings=tuning.settings)


def _with_params(scene: SceneDocument, member: PlacedMember, params: Params) -> SceneDocument:
    entries = list(getattr(scene, member.system.section))
    entries[member.place] = replace(entries[member.place], **asdict(params))
    return replace(scene, **{member.system.section: tuple(entries)})


def _tuned(vehicle: VehicleDocument, train: list[VehicleParams]) -> VehicleDocument:
    trailer = vehicle.trailer
    if trailer and train[1:]:
        trailer = replace(trailer, vehicle=_tuned(trailer.document, train[1:]))
    return replace(vehicle, **asdict(train[0]), trailer=trailer)


def edits_between(source: Source, now: SceneDocument, wanted: SceneDocument) -> list[Edit] | None:
    """Return the edits that put ``wanted`` in force, or None if that takes a new run."""
    edits: list[Edit] = []
    if wanted.settings != now.settings:
        edits.append(Configure("", plain(wanted.settings)))
    leaders, vehicles = leaders_of(source), {}
    if len(leaders) != len(afters := seated(wanted)):
        return None
    for seat, (leader, before, after) in enumerate(zip(leaders, seated(now), afters, strict=True)):
        if before == after:
            continue
        olds, news = ([it, *(t.document for t in it.trailers)] for it in (before, after))
        if [len(it.wheels) for it in olds] != [len(it.wheels) for it in news]:
            return None
        vehicles[seat] = _tuned(before, [it.params for it in news])
        edits += [
            Tune(placed.id, "", plain(new.params))
            for placed, old, new in zip(train_of(source.cast, leader), olds, news, strict=True)
            if old.params != new.params
        ]
    for member in source.cast.members:
        entries, kind = getattr(wanted, member.system.section), member.system.params
        if member.place >= len(entries):
            return None
        params = as_base(entries[member.place], kind)
        if params != as_base(getattr(now, member.system.section)[member.place], kind):
            edits.append(TuneMember(member.id, "", plain(params)))
            now = _with_params(now, member, params)
    reached = replace(with_seated(now, vehicles), settings=wanted.settings)
    reached, wanted = split_alike(reached, wanted)
    return edits if reached == wanted else None


def motion_of(frame: Frame, vehicle: PlacedVehicle, row: int, params: VehicleParams) -> Start:
    """Return a start that goes on from a frame, for a vehicle that may have other parameters."""
    (actor,), car = frame.actors[frame.actors["id"] == vehicle.id], frame.vehicles[row]
    spins, gearbox = frame.wheels["spin"][vehicle.wheels].tolist(), params.gearbox
    return Start(
        tuple(car["position"].tolist()),
        tuple(actor["rotation"].tolist()),
        tuple(actor["velocity"].tolist()),
        tuple(actor["spin"].tolist()),
        wheel_spins=tuple(spins) if len(spins) == len(params.wheels) else (),
        gear=max(-len(gearbox.reverse), min(int(car["gear"]), len(gearbox.forward))),
        engine_speed=max(float(car["engine_speed"]), 0.0),
    )
