"""``Examination``: every check of parameters, on a scene as it is tuned."""

import math
import pkgutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from msgspec.structs import replace

from sandbox.analysis.doctor import blunders, controls, geometry, masses, steadiness, units
from sandbox.analysis.doctor.bodies import on_bodies
from sandbox.analysis.doctor.finding import Evidence, Finding
from sandbox.analysis.doctor.patient import Patient, is_held
from sandbox.analysis.doctor.solving import Loads
from sandbox.analysis.figures.sheet import Figure, figures_of
from sandbox.analysis.figures.statics import G, standing_of
from sandbox.documents.cast import Cast, PlacedVehicle, train_of
from sandbox.documents.changes import Roster
from sandbox.documents.game_notices import notices_on
from sandbox.documents.scene_file import SceneDocument
from sandbox.timeline.frame import Tuning
from sandbox.timeline.what_if.changes import step_rate
from sim import Vec3

SEVERITIES = "error", "warning", "note"

Check = Callable[[Patient], Iterator[Finding]]
# These go by how it stands, which means nothing while it falls over or has a unit wrong.
_ON_ITS_WHEELS: tuple[Check, ...] = (
    masses.on_sprung_masses,
    geometry.on_force_points,
    geometry.on_ackermann,
    geometry.on_tipping,
    controls.on_brakes,
    blunders.on_weak_brakes,
    blunders.on_damping,
    blunders.on_steering,
    blunders.on_clearance,
    steadiness.on_springs,
    steadiness.on_eased_dampers,
    steadiness.on_chatter,
    steadiness.on_creep,
)


class Examination:
    """With ``exportable``, a vehicle's fixes change only what PhysX's JSON holds."""

    def __init__(
        self,
        scene: SceneDocument,
        cast: Cast,
        tuning: Tuning | None = None,
        exportable: bool = False,
    ) -> None:
        self.scene, self.cast, self.exportable = scene, cast, exportable
        self.tuning = tuning or Tuning(scene.settings, {})
        self.roster = Roster(cast, self.tuning.changes)
        self.step = 1.0 / step_rate(self.tuning.settings.timing, scene.rate)

    @cached_property
    def _roads(self) -> dict[str, float]:
        roads: dict[str, float] = {}
        fixed = {id(it.prop): it.spec for it in self.roster.actors if it.spec.motion != "dynamic"}
        for shape in (it for spec in fixed.values() for it in spec.shapes if not it.trigger):
            for it in getattr(shape.geometry, "materials", ()) or (shape.material,):
                roads[it.surface] = max(it.tire_friction, roads.get(it.surface, 0.0))
        return roads or {"": 1.0}

    @cached_property
    def patients(self) -> list[Patient]:
        """Each unit of each train. Of copies that are tuned alike, only the first is seen."""
        tuned = self.tuning.vehicles
        trains: dict[object, list[PlacedVehicle]] = {}
        for leader in (it for it in self.cast.vehicles if not it.leader):
            train = train_of(self.cast, leader)
            trains.setdefault((id(leader.entrant), *(tuned.get(it.id) for it in train)), train)
        return [it for train in trains.values() for it in self.patients_of(train)]

    def patients_of(self, train: Sequence[PlacedVehicle]) -> list[Patient]:
        """Return the units of one train."""
        given = [*map(self.tuning.params_of, train)]
        joins = [(Vec3(*it.hitch), Vec3(*it.eye)) for it in train[0].entrant.document.trailers]
        gravity = math.hypot(*self.tuning.settings.gravity) or G  # With none, nothing stands.
        standing = standing_of(given, joins, gravity)
        return [
            Patient(it, given[i], standing[i:], self.step, self._roads, self.exportable)
            for i, it in enumerate(train)
        ]

    @property
    def loads(self) -> Loads:
        """What its actors ask of the solver."""
        return Loads(self.roster, self.tuning.settings, self.step)

    def findings(self) -> list[Finding]:
        """Return all that there is to say, the gravest first."""
        return in_order([*self.on_vehicles(), *self.on_scene()])

    def on_vehicles(self) -> Iterator[Finding]:
        """Question each vehicle's parameters."""
        for patient in self.patients:
            yield from (mistakes := [*units.on_units(patient)])
            checks: list[Check] = [controls.on_driving, self.on_game, controls.on_autobox]
            if not mistakes:
                checks += [geometry.on_stance, masses.on_inertia, blunders.on_gears]
                checks += _ON_ITS_WHEELS if patient.unit.stands else ()
            for check in checks:
                yield from check(patient)

    def on_game(self, patient: Patient) -> Iterator[Finding]:
        """Tell if a vehicle is used otherwise than its game has it."""
        for notice in notices_on(patient.placed.entrant, self.tuning.settings):
            yield patient.finding("unlike_its_game", "", notice)
        own, rate = patient.placed.entrant.document.game.rate, self.scene.rate
        if own and own != rate:
            message = f"its game steps at {own:g} Hz, and this scene at {rate:g}; set rate to match"
            evidence = Evidence("game", own, "Hz"), Evidence("scene", rate, "Hz")
            yield patient.finding("other_rate", "", message, *evidence)

    def on_scene(self) -> Iterator[Finding]:
        """Question the actors, the joints, the solver, and cloths and the like."""
        loads = self.loads
        found = *loads.on_mass_ratios(), *loads.on_iterations(), *on_bodies(self.roster, self.step)
        for member in (it for it in self.cast.members if it.system.checks):
            found += (*pkgutil.resolve_name(member.system.checks)(self, member),)
        return map(self.restricted, found)

    def restricted(self, finding: Finding) -> Finding:
        """Return a finding without its fix, if that is not allowed."""
        if not (self.exportable and finding.fix):
            return finding
        vehicle = self.roster.vehicle(finding.fix.owner)
        is_allowed = vehicle and is_held(self.tuning.params_of(vehicle), finding.fix.values)
        return finding if is_allowed else replace(finding, fix=None)

    def subject_of(self, finding: Finding) -> str:
        """Return the name of the vehicle that a finding is about, or else the scene's."""
        vehicle = self.roster.vehicle(finding.owner)
        return vehicle.entrant.document.name if vehicle else self.scene.name


def figures_for(patient: Patient) -> list[Figure]:
    """Return what follows from a vehicle's parameters, in its scene."""
    return figures_of(patient.train, patient.step, patient.roads)


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """Put the gravest first."""
    return sorted(findings, key=lambda it: SEVERITIES.index(it.severity))
