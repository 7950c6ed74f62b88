"""``Patient``: a vehicle as the doctor's checks see it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

from sandbox.analysis.doctor.finding import Evidence, Finding, Fix, Kind, Severity
from sandbox.analysis.figures.cornering import Roads
from sandbox.analysis.figures.statics import Standing
from sandbox.documents.cast import PlacedVehicle
from sim import ParameterError
from sim.parameters.paths import with_value
from sim.parameters.validation import plain, validated
from sim.vehicle import VehicleParams


@dataclass(frozen=True)
class Patient:
    """One unit of a train, in a scene."""

    placed: PlacedVehicle
    given: VehicleParams  # As it is tuned.
    train: Sequence[Standing]  # Itself, then what it tows.
    step: float  # s
    roads: Roads
    exportable: bool  # Whether a fix may change only what PhysX's JSON holds.

    @property
    def unit(self) -> Standing:
        """How it stands."""
        return self.train[0]

    @property
    def params(self) -> VehicleParams:
        """Its parameters, as driven."""
        return self.unit.params

    @property
    def is_trailer(self) -> bool:
        """Whether it is towed, or else has neither drive nor steering."""
        params = self.params
        idle = params.drive == "direct" and not params.direct_drive.torque
        return bool(self.placed.leader) or (idle and not any(params.steer.wheels))

    def fix(self, label: str, values: Mapping[str, Any]) -> Fix | None:
        """Return a fix, if its values are valid and allowed."""
        try:
            with_values(self.given, values)
        except ParameterError:
            return None
        if self.exportable and not is_held(self.given, values):
            return None
        return Fix(label, self.placed.id, dict(values))

    def for_wheels(self, path: str, values: Mapping[int, Any]) -> dict[str, Any]:
        """Return some wheels' values by path: as one, if all the wheels get the same."""
        first, *others = values.values()
        if len(values) == len(self.params.wheels) and all(it == first for it in others):
            return {f"wheels.*.{path}": first}
        return {f"wheels.{i}.{path}": it for i, it in values.items()}

    def finding(
        self,
        kind: Kind,
        parameter: str,
        message: str,
        *evidence: Evidence,
        fix: Fix | None = None,
        severity: Severity = "warning",
    ) -> Finding:
        """Return a finding about it."""
        return Finding(
            kind=kind,
            severity=severity,
            message=message,
            evidence=evidence,
            owner=self.placed.id,
            parameter=parameter,
            fix=fix,
        )


def is_held(params: VehicleParams, values: Mapping[str, Any]) -> bool:
    """Tell whether PhysX's JSON holds all of some parameters."""
    from sandbox.documents.physx.exportable import is_exportable

    return all(is_exportable(params, it) for it in values)


def with_values(params: Any, values: Mapping[str, Any]) -> Any:
    """Return a checked copy of some parameters, with values by path."""
    data = reduce(lambda it, path: with_value(it, path, values[path]), values, plain(params))
    return validated(data, type(params))
